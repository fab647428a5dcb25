//! A file's version: the start of the id that its content has in git, and whether it is executable.

use git2::Oid;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const ID_DIGITS: usize = 16;
pub const PLAIN: u32 = 0o100_644;
pub const EXECUTABLE: u32 = 0o100_755;
pub const LINK: u32 = 0o120_000;
pub const SUBMODULE: u32 = 0o160_000;

pub fn short(id: Oid) -> u64 {
    id.as_bytes().first_chunk().copied().map_or(0, u64::from_be_bytes)
}

pub fn of(id: Oid, mode: u32) -> String {
    of_short(short(id), mode)
}

/// It is empty where there is no file.
pub fn of_short(id: u64, mode: u32) -> String {
    match mode {
        0 => String::new(),
        EXECUTABLE => format!("{id:016x}x"),
        _ => format!("{id:016x}"),
    }
}

pub fn mode(version: &str) -> u32 {
    if version.ends_with('x') { EXECUTABLE } else { PLAIN }
}

/// A file's share of the fingerprint. That is a sum over files, so it is the same before and after a commit.
pub fn term(path: &str, version: &str) -> u64 {
    if version.is_empty() { 0 } else { xxh3_64_with_seed(version.as_bytes(), xxh3_64_with_seed(path.as_bytes(), 0)) }
}
