//! Running a configured command on a tree, as a job, with its result kept under the tree's fingerprint.

mod checkout;
pub mod job;
pub mod log;
pub mod process;
mod ran;
pub mod results;
pub mod runners;
pub mod signals;
mod ticker;
pub mod tree;

pub use self::{
    checkout::{Checkout, Job, Reuse},
    ran::{Ran, RunResult, failure_lines},
    ticker::Ticker,
};
