//! A task as each of these formats gives it.

use std::ops::Range;

use crate::base::syntax;

/// A status, and where it is written.
pub type WrittenStatus = (String, Range<usize>);

#[derive(Default)]
pub struct Todo {
    /// Where it begins in the source.
    pub at: usize,
    pub id: String,
    pub title: String,
    pub text: String,
    pub files: String,
    pub verification: String,
    pub needs: Vec<String>,
    pub status: Option<WrittenStatus>,
    /// Those of its subtasks, which are ticked along with it.
    pub parts: Vec<WrittenStatus>,
}

/// The items of a list, or a single one.
pub fn words(value: &serde_json::Value) -> Vec<String> {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    all.iter().filter(|it| !it.is_null()).map(syntax::word).collect()
}
