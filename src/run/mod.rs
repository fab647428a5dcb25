//! Running a configured command on a tree, as a job, with its result kept under the tree's fingerprint.

mod checkout;
pub mod copy;
pub mod job;
pub mod lane;
pub mod log;
mod obtain;
pub mod process;
mod ran;
pub mod results;
pub mod runners;
pub mod signals;
mod ticker;
pub mod tree;

pub use self::{
    checkout::Checkout,
    obtain::{Job, Reuse},
    ran::{Ran, RunResult},
    ticker::Ticker,
};
