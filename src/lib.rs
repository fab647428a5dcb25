//! steprail walks an AI coding agent through a workflow, and advances only on work that it has checked.
//!
//! Each module is a layer, and imports only those below it: `front`, `engine`, `prompt`, `checks`, `specs`, `proof`,
//! `run`, `store`, `model`, `formats`, `base`.

pub mod base;
pub mod checks;
pub mod engine;
pub mod formats;
pub mod front;
pub mod model;
pub mod prompt;
pub mod proof;
pub mod run;
pub mod specs;
pub mod store;
