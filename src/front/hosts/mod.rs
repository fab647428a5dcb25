//! Agent hosts: the files that `init` writes for them, and the hooks that they call.

mod artifacts;
pub mod hook;
pub mod install;
mod program;
mod reconcile;
mod settings;
pub mod table;
