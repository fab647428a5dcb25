//! TOML and JSON as people type them, with errors that name the place.

use std::borrow::Cow;

use anyhow::Result;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::{Serialize, de::DeserializeOwned};

use super::code::Code;
use crate::base::{
    problem::{Problem, suggest},
    text::narrow,
};

/// Turns full-width punctuation and curly quotes into ASCII where they are syntax, never inside a string or comment.
pub fn straighten(source: &str) -> Cow<'_, str> {
    if source.is_ascii() {
        return source.into();
    }
    let mut straight = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(typed) = rest.chars().next() {
        let c = narrow(typed);
        let triple = ["\"\"\"", "'''"].into_iter().find(|quotes| rest.starts_with(quotes));
        let (opening, body) = rest.split_at(triple.map_or(typed.len_utf8(), str::len));
        straight.extend(opening.chars().map(narrow));
        let mut escaped = false;
        let mut closes = |(at, next): &(usize, char)| {
            let literal = std::mem::replace(&mut escaped, false);
            escaped = !literal && c == '"' && *next == '\\';
            !literal && if typed == c { body[*at..].starts_with(opening) } else { narrow(*next) == c }
        };
        let (inside, closing) = match c {
            '/' if body.starts_with('*') => (body.find("*/").map_or(body.len(), |end| end + 2), 0),
            '#' | '/' => (body.find('\n').unwrap_or(body.len()), 0),
            '"' | '\'' => body
                .char_indices()
                .find(&mut closes)
                .map_or((body.len(), 0), |(at, next)| (at, triple.map_or(next.len_utf8(), str::len))),
            _ => (0, 0),
        };
        straight.push_str(&body[..inside]);
        straight.extend(body[inside..inside + closing].chars().map(narrow));
        rest = &body[inside + closing..];
    }
    straight.into()
}

/// JSON that may have comments and trailing commas. The error says what is wrong, and where.
pub fn loose_json(source: &str) -> Result<jsonc_parser::ast::Value<'_>, String> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &options);
    parsed.map_err(|error| error.to_string())?.value.ok_or_else(|| "it is empty".to_owned())
}

pub fn line_at(source: &str, offset: usize) -> usize {
    source[..source.floor_char_boundary(offset)].matches('\n').count() + 1
}

pub fn toml<T: DeserializeOwned>(source: &str, file: &str) -> Result<T> {
    let source = straighten(source);
    toml::from_str(&source).map_err(|error| {
        let line = line_at(&source, error.span().map_or(0, |span| span.start));
        explain(Code::BadFile, &format!("{file}:{line}"), error.message()).into()
    })
}

/// Rewords a serde error, with a suggestion where a key or value was mistyped.
pub fn explain(code: Code, place: &str, message: &str) -> Problem {
    let mut names = message.split('`').skip(1).step_by(2);
    match (message.starts_with("unknown "), names.next()) {
        (true, Some(typed)) => {
            let kind = if message.starts_with("unknown field") { "key" } else { "value" };
            Problem::new(code, format!("{place}: unknown {kind} `{typed}`"), suggest(typed, names))
        }
        _ => {
            Problem::new(code, format!("{place}: {}", message.trim()), "Correct it there, then run the command again.")
        }
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// For leaving a field out of what is stored.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A value as text, such as the stored name of a variant. Models send `1` for `"1"`, and an object for its JSON.
pub fn word(value: &impl Serialize) -> String {
    match serde_json::to_value(value).unwrap_or_default() {
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    }
}
