//! Work trees: what is in one, what changed, and who changed it. Nothing here writes into `.git`.

mod content;
mod ignored;
mod noise;
mod outputs;
mod scan;
mod upstream;
mod work;
mod written;

pub use self::{
    content::unified,
    ignored::{Windows, is_cache},
    outputs::{Span, is_authored},
    scan::{SUBMODULE, is_linked_worktree},
    work::{FileChange, Scan, WorkTree, counts},
    written::Written,
};
