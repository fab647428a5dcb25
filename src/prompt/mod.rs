//! What a step is allowed to see, as a prompt, a brief or a resume note.

pub mod brief;
mod facts;
mod fit;
mod related;
pub mod resume;
pub mod sources;
mod step;
mod topic;
pub mod waiting;

pub use self::step::{Closing, compose, done_command, number};
