//! Keeping users' text from acting on a terminal, in YAML or in a shell.

use std::borrow::Cow;

use super::fold::is_in_word;

/// Whether a character would act on a terminal, or reorder what it shows.
#[inline]
fn active(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Printable ASCII is passed over without decoding it.
fn has_active(text: &str) -> bool {
    let mut others = text.bytes().enumerate().filter(|(_, byte)| !matches!(byte, b' '..=b'~'));
    others.any(|(at, _)| text.get(at..).is_some_and(|rest| rest.starts_with(active)))
}

/// JSON text with the active characters that JSON allows escaped as well.
pub fn inert_json(json: String) -> String {
    if !has_active(&json) {
        return json;
    }
    json.chars().map(|c| if active(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() }).collect()
}

/// A YAML scalar that reads back as this string, in YAML 1.1 and 1.2.
pub fn yaml(value: &str) -> String {
    let keyword = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word));
    let plain = value.starts_with(char::is_alphabetic)
        && !value.ends_with(' ')
        && value.chars().all(|c| is_in_word(c) || " -_./()".contains(c));
    if plain && !keyword { value.to_owned() } else { inert_json(serde_json::Value::from(value).to_string()) }
}

/// The text with its active characters spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !has_active(text) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if active(c) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| is_in_word(c) || "-_./".contains(c)) {
        return word.to_owned();
    }
    shlex::try_quote(word).map_or_else(|_| "''".to_owned(), Cow::into_owned)
}
