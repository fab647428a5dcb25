//! Texts, lists and times in a short form.

use std::borrow::Cow;

use chrono::{DateTime, SecondsFormat, Utc};

use super::inert;

/// At most `bytes` of the text, with an ellipsis where it was cut.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))].trim_end()).into()
}

/// The text as one inert line, so that it cannot pass for a heading or a command of ours.
pub fn line(text: &str, bytes: usize) -> String {
    let is_plain = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    if text.len() <= bytes && text.as_bytes().split(|&byte| byte == b' ').all(is_plain) {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(bytes.saturating_mul(4))];
    clip(&inert(&head.split_whitespace().collect::<Vec<_>>().join(" ")), bytes).into_owned()
}

/// The first `most` items, and a count of the rest.
pub fn listed<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let shown = items.iter().take(most).map(|item| line(item.as_ref(), 200)).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        rest => format!("{shown} (+{rest})"),
    }
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..9_950 => format!("{}.{}s", (milliseconds + 50) / 1000, (milliseconds + 50) % 1000 / 100),
        9_950..120_000 => format!("{}s", (milliseconds + 500) / 1000),
        _ => format!("{}m", (milliseconds + 30_000) / 60_000),
    }
}

pub fn time(at: DateTime<Utc>) -> String {
    at.to_rfc3339_opts(SecondsFormat::Secs, true)
}
