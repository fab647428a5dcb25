//! Comparing each test across the tree before a change and the tree now.

pub mod base;
mod compare;
mod difference;
pub mod findings;
mod lab;
pub mod rust_tests;
mod study;

pub use self::compare::{Proof, prove};
