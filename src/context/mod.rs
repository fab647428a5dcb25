//! What a step is allowed to see, as a prompt, a brief or a resume note.

pub mod brief;
mod facts;
mod fit;
pub mod knowledge;
pub mod prompt;
pub mod resume;
mod sources;
pub mod waiting;
