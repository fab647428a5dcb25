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
    content::{is_prose, line_changes, unified},
    ignored::{Windows, is_cache},
    outputs::{Span, is_authored, is_by_tool, is_source},
    scan::{SUBMODULE, is_linked_worktree, version},
    upstream::shift,
    work::{FileChange, Scan, WorkTree, counts, version_in},
    written::Written,
};
