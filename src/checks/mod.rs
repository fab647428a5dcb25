//! Evaluating a step's checks. A check that cannot run has not passed.
//!
//! Each kind has a file here that implements [`Kind`], and an arm in `applied::kind_of`.

mod acceptance;
mod applied;
mod approved;
mod assessment;
mod changed;
pub mod claims;
mod command;
pub mod comparison;
mod dependencies;
pub mod document;
mod green;
mod kind;
mod knowledge;
mod manifests;
pub mod old_tests;
pub mod outlook;
pub mod picking;
mod plan;
mod red;
mod requirements;
pub mod scenarios;
mod suites;
mod task_files;
mod testing;
mod tying;
pub mod unchanged;
pub mod verdict;
mod witnessed;

pub use self::{
    applied::{close_change, describe, need_evidence, of, write_skeletons},
    assessment::{Assessment, Waiver},
    kind::{Inspection, Kind, Runs, Weighing},
    suites::not_configured,
};
