//! Stages, plans, settings and questions as users write them.

pub mod acceptance;
pub mod config;
pub mod knowledge;
pub mod markdown;
pub mod plan;
pub mod questions;
pub mod spec;
pub mod stage;
