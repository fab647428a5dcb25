//! Keeping well-known kinds of credentials out of a record that is shared and never erased.

mod kinds;
mod placeholder;

use std::{borrow::Cow, ops::Range, sync::OnceLock};

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};

use self::kinds::{CredentialKind, KINDS};
use super::{code::Code, problem::fail};

const MASK: &str = "<masked>";
/// What may come before a token: no part of a word, unless that ends an escape such as `\n` or `%20`.
const BOUNDARY: &str = r"(?:^|[^[:alnum:]]|\\[nrt]|%[[:xdigit:]]{2})";

pub fn refuse(text: &str) -> Result<()> {
    let Some((kind, _)) = found_in(text).next() else { return Ok(()) };
    let message = format!("the text holds what looks like {kind}, so nothing was recorded");
    fail(Code::Credential, message, "Send it again without the secret: the journal is committed, and never erased.")
}

/// A quick look for prefixes, which also works on text that is quoted as JSON.
pub fn may_be_in(text: &str) -> bool {
    KINDS.iter().any(|kind| has_prefix(kind, text))
}

/// The text without the secret part of each credential. Masking it again changes nothing.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut secrets: Vec<_> = found_in(text).map(|(_, secret)| secret).collect();
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for secret in secrets {
        if secret.start >= copied {
            masked.extend([&text[copied..secret.start], MASK]);
        }
        copied = copied.max(secret.end);
    }
    (masked + &text[copied..]).into()
}

/// Each credential's kind, and where its secret lies. A kind's pattern is compiled only once a text has its prefix.
fn found_in(text: &str) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    static PATTERNS: [OnceLock<Regex>; KINDS.len()] = [const { OnceLock::new() }; KINDS.len()];
    let suspected = KINDS.iter().zip(&PATTERNS).filter(|(kind, _)| has_prefix(kind, text));
    suspected.flat_map(move |(kind, pattern)| {
        let all = pattern.get_or_init(|| compile(kind)).captures_iter(text.as_bytes());
        all.filter_map(move |found| {
            let secret = found.name("secret")?.range();
            let is_placeholder = match found.name("user") {
                Some(user) => placeholder::is_password(&text[secret.clone()], &text[user.range()]),
                None => placeholder::is_token(&text[secret.clone()]),
            };
            (!is_placeholder).then_some((kind.name, secret))
        })
    })
}

fn has_prefix(kind: &CredentialKind, text: &str) -> bool {
    let is_in_word = |before: &str, prefix: &str| {
        let may_end_escape = before.bytes().rev().take(3).any(|byte| b"\\%".contains(&byte));
        prefix.starts_with(char::is_alphanumeric)
            && before.ends_with(|c: char| c.is_ascii_alphanumeric())
            && !may_end_escape
    };
    kind.prefixes.iter().any(|prefix| text.match_indices(prefix).any(|(at, _)| !is_in_word(&text[..at], prefix)))
}

fn compile(kind: &CredentialKind) -> Regex {
    let prefixes: Vec<_> = kind.prefixes.iter().map(|prefix| regex::escape(prefix)).collect();
    let boundary = if kind.prefixes[0].starts_with(char::is_alphanumeric) { BOUNDARY } else { "" };
    let pattern = format!("{boundary}(?:{}){}", prefixes.join("|"), kind.rest);
    RegexBuilder::new(&pattern).unicode(false).build().expect("each kind's pattern is valid")
}
