//! What a step is allowed to see, as a prompt, a brief or a resume note.

pub mod brief;
mod facts;
mod fit;
pub mod knowledge;
pub mod resume;
pub mod sources;
mod step;
pub mod waiting;

pub use self::step::{Closing, compose, done_command, number};
