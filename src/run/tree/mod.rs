//! Work trees: what is in one, what changed, and who changed it. Nothing here writes into `.git`.

mod commits;
mod content;
mod hashes;
mod ignored;
mod members;
mod noise;
mod outputs;
mod remembered;
mod rewritten;
mod scan;
mod status;
mod upstream;
pub mod version;
mod work;
mod written;

pub use self::{
    commits::{Commits, walk},
    content::{is_prose, line_changes, unified},
    ignored::{Windows, is_cache},
    outputs::{Span, is_authored, is_by_tool, is_source},
    scan::{Scan, is_linked_worktree},
    work::{FileChange, WorkTree, counts},
    written::Written,
};
