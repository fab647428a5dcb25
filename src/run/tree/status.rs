//! Asking git what differs from the last commit.

use std::path::Path;

use anyhow::Result;

use super::version::ID_DIGITS;
use crate::base::git;

const ARGUMENTS: [&str; 7] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=dirty",
];

/// The start of an id, and a mode, which is 0 where there is no file.
pub type Stored = (u64, u32);

#[derive(Clone, Copy)]
pub enum Standing {
    /// `indexed` is given where the file is as the index has it.
    Tracked {
        committed: Stored,
        indexed: Option<u64>,
        mode: u32,
    },
    Untracked,
    Ignored,
}

pub struct Status(Vec<u8>);

impl Status {
    pub fn of(top: &Path) -> Result<Self> {
        git::run(git::program(top).args(ARGUMENTS), b"").map(Self)
    }

    /// A folder's path ends in a slash. The only untracked folders are other repositories.
    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Standing)> {
        self.0.split(|&byte| byte == 0).filter_map(|line| match line {
            [b'?', b' ', path @ ..] => Some((path, Standing::Untracked)),
            [b'!', b' ', path @ ..] => Some((path, Standing::Ignored)),
            _ => tracked(line),
        })
    }
}

fn tracked(line: &[u8]) -> Option<(&[u8], Standing)> {
    let is_unmerged = line.starts_with(b"u ");
    let fields: Vec<_> = line.splitn(if is_unmerged { 11 } else { 9 }, |&byte| byte == b' ').collect();
    let mode = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 8).ok();
    let id = |digits: &[u8]| u64::from_str_radix(str::from_utf8(digits.get(..ID_DIGITS)?).ok()?, 16).ok();
    let (path, committed, indexed, now) = match fields[..] {
        [b"1", [_, b'.'], _, old_mode, mode, _, old, indexed, path] => (path, (old, old_mode), id(indexed), mode),
        [b"1", _, _, old_mode, _, mode, old, _, path] | [b"u", _, _, _, old_mode, _, mode, _, old, _, path] => {
            (path, (old, old_mode), None, mode)
        }
        _ => return None,
    };
    Some((path, Standing::Tracked { committed: (id(committed.0)?, mode(committed.1)?), indexed, mode: mode(now)? }))
}
