//! The living spec: merging a change into it, and what its tests say of it.

pub mod amendment;
pub mod backing;
pub mod finding;
pub mod following;
pub mod merge;
pub mod proposal;
pub mod results;
pub mod saving;
mod scenarios;
pub mod standing;
