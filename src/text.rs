//! Keeping users' text short and inert.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

/// Whether a character would act on a terminal, or reorder what it shows.
fn active(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// JSON text with the active characters that JSON allows escaped as well.
pub fn inert_json(json: String) -> String {
    if !json.contains(active) {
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
        && value.chars().all(|c| c.is_alphanumeric() || " -_./()".contains(c));
    if plain && !keyword { value.to_owned() } else { inert_json(serde_json::Value::from(value).to_string()) }
}

/// The text with its active characters spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(active) {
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

/// At most `bytes` of the text, with an ellipsis where it was cut.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))].trim_end()).into()
}

/// The text as one inert line, so that it cannot pass for a heading or a command of ours.
pub fn line(text: &str, bytes: usize) -> String {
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

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxh3_64(bytes.as_ref()))
}

/// The ASCII character that a full-width or typographic one stands for.
pub fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        '\u{3000}' | '\u{a0}' => ' ',
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '【' => '[',
        '】' => ']',
        '、' => ',',
        '。' => '.',
        '–' | '—' => '-',
        _ => c,
    }
}

/// The form in which headings, labels and titles are compared.
pub fn folded(text: &str) -> String {
    text.chars().filter(|c| !matches!(c, '*' | '`')).map(narrow).flat_map(char::to_lowercase).collect()
}

/// Whether a folded text holds the phrase as whole words. Chinese has no word breaks, so any match counts there.
pub fn mentions(text: &str, phrase: &str) -> bool {
    let joined = |c: Option<char>| phrase.is_ascii() && c.is_some_and(|c| c.is_ascii_alphanumeric());
    text.match_indices(phrase)
        .any(|(at, _)| !joined(text[..at].chars().next_back()) && !joined(text[at + phrase.len()..].chars().next()))
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        return word.to_owned();
    }
    shlex::try_quote(word).map_or_else(|_| "''".to_owned(), Cow::into_owned)
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..9_950 => format!("{}.{}s", (milliseconds + 50) / 1000, (milliseconds + 50) % 1000 / 100),
        9_950..120_000 => format!("{}s", (milliseconds + 500) / 1000),
        _ => format!("{}m", (milliseconds + 30_000) / 60_000),
    }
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
