//! The sizes past which input is refused.

use anyhow::Result;

use super::code::Code;
use crate::base::problem::fail;

#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes: usize,
    label: &'static str,
}

pub const SUMMARY: Limit = Limit { bytes: 64 << 10, label: "64 KB" };
pub const QUESTIONS: Limit = Limit { bytes: 1 << 20, label: "1 MB" };
pub const SETTINGS: Limit = Limit { bytes: 1 << 20, label: "1 MB" };
pub const DOCUMENT: Limit = Limit { bytes: 8 << 20, label: "8 MB" };
pub const LINES: usize = 500_000;
pub const TASKS: usize = 10_000;
pub const DEPENDENCIES: usize = 1_000_000;
pub const MEMORY_CHARACTERS: usize = 10_000;

impl Limit {
    pub fn admit(self, what: impl std::fmt::Display, bytes: usize) -> Result<()> {
        if bytes <= self.bytes {
            return Ok(());
        }
        let fix = "Shorten it: keep the long part in a file of its own, and name that file.";
        fail(Code::TooLarge, format!("{what} is over the limit of {}", self.label), fix)
    }
}
