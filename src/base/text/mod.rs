//! Small operations on text.

mod fold;
mod inert;
mod short;

use xxhash_rust::xxh3::xxh3_64;

pub use self::{fold::*, inert::*, short::*};

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxh3_64(bytes.as_ref()))
}

/// An edited text with the line endings of its source.
pub fn with_endings_of(source: &str, edited: String) -> String {
    if source.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited }
}
