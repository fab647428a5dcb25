//! Small operations on text.

mod fold;
mod inert;
mod short;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use xxhash_rust::xxh3::xxh3_64;

pub use self::{fold::*, inert::*, short::*};

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxh3_64(bytes.as_ref()))
}

/// An edited text with the line endings of its source.
pub fn with_endings_of(source: &str, edited: String) -> String {
    if source.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited }
}

/// An edited text in the encoding that it was saved in, with any byte order mark.
pub fn encoded_like(saved: &[u8], edited: &str) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(saved).unwrap_or((UTF_8, 0));
    let mut bytes = saved[..mark_length].to_vec();
    if encoding == UTF_8 {
        bytes.extend(edited.bytes());
    } else {
        let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(edited.encode_utf16().flat_map(order));
    }
    bytes
}
