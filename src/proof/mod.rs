//! Comparing each test across the tree before a change and the tree now.

pub mod analysis;
pub mod base;
mod branch;
mod compare;
mod difference;
pub mod edits;
pub mod examples;
pub mod findings;
mod lab;
mod memo;
pub mod naming;
pub mod old_tree;
pub mod rust_tests;
mod study;
mod suite;
mod suite_run;
mod tested;
pub mod ties;
mod trees;
pub mod undone;

pub use self::{
    branch::{BranchProof, prove},
    compare::{compared, recalled},
    suite_run::SuiteRun,
    tested::{Proof, Tested},
};
