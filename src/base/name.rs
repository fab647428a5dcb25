//! The one rule for names that become folders and words of printed commands.

use anyhow::Result;

use super::code::Code;
use crate::base::{problem::fail, text};

pub const RULE: &str = "A name has 1 to 64 letters or digits of any script, with `-`, `_` or `.` between them, \
                        and is not a Windows device name such as CON.";

pub fn is_valid(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let device = matches!(stem.as_bytes(), b"CON" | b"PRN" | b"AUX" | b"NUL")
        || matches!(stem.as_bytes(), [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']);
    name.starts_with(char::is_alphanumeric)
        && name.ends_with(char::is_alphanumeric)
        && name.chars().count() <= 64
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !device
}

pub fn require(kind: &str, name: &str) -> Result<()> {
    if is_valid(name) {
        return Ok(());
    }
    fail(Code::BadName, format!("\"{}\" cannot name a {kind}", text::line(name, 80)), RULE)
}
