//! The one rule for names that become folders and words of printed commands.

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use super::code::Code;
use crate::base::{problem::fail, text};

pub const RULE: &str = "A name has 1 to 64 letters or digits of any script, with `-`, `_` or `.` between them, \
                        and is not a Windows device name such as CON.";

pub fn is_valid(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let device = matches!(stem.as_bytes(), b"CON" | b"PRN" | b"AUX" | b"NUL")
        || matches!(stem.as_bytes(), [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']);
    // After an ASCII letter, a joiner would only make two names that look alike.
    let joins_ascii = name.chars().zip(name.chars().skip(1)).any(|(c, next)| c.is_ascii() && text::is_joiner(next));
    name.starts_with(char::is_alphanumeric)
        && name.ends_with(text::is_in_word)
        && name.chars().count() <= 64
        && name.chars().all(may_hold)
        && !device
        && !joins_ascii
}

pub fn may_hold(c: char) -> bool {
    text::is_in_word(c) || "-_.".contains(c)
}

/// Keyboards and file systems differ in whether `é` is one character or two.
pub fn is_same(one: &str, other: &str) -> bool {
    one.nfc().eq(other.nfc())
}

/// The known name that a typed one means, or else the form that it would have as a new one.
pub fn among(typed: &str, known: impl FnOnce() -> Vec<String>) -> String {
    if typed.is_ascii() {
        return typed.to_owned();
    }
    let same = known().into_iter().filter(|name| is_same(name, typed)).max_by_key(|name| name == typed);
    same.unwrap_or_else(|| typed.nfc().collect())
}

pub fn require(kind: &str, name: &str) -> Result<()> {
    if is_valid(name) {
        return Ok(());
    }
    fail(Code::BadName, format!("\"{}\" cannot name a {kind}", text::line(name, 80)), RULE)
}
