//! A job: one command on one tree, in a process of its own that outlives the call which started it.

pub mod board;
mod execute;
mod execution;
mod supervisor;
mod waiting;

pub use self::{
    execute::{last_mark, mark},
    supervisor::{Ended, supervise},
    waiting::{start, wait_for},
};
