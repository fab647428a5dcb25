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

/// Rewrites each steprail command in a text: one that fills its line, or stands between backticks.
pub fn map_commands(text: &str, rewrite: impl Fn(&str) -> String) -> String {
    let is_command = |part: &str| part.starts_with("steprail ");
    let map_line = |line: &str| {
        let content = line.trim_start();
        if is_command(content) {
            return format!("{}{}", &line[..line.len() - content.len()], rewrite(content));
        }
        let parts = line.split('`').enumerate();
        let parts = parts.map(|(at, part)| if at > 0 && is_command(part) { rewrite(part) } else { part.to_owned() });
        parts.collect::<Vec<_>>().join("`")
    };
    text.split('\n').map(map_line).collect::<Vec<_>>().join("\n")
}
