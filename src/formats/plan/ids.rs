//! Task ids: `Task 3`, `任务 3`, `T003`, `task-03`, `T0-1`, `2.1`, and references to them.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::vocabulary;
use crate::base::text::{folded, is_chinese_numeral, mentions, narrow};

/// Words between two references that are longer than this do not join them.
const LONGEST_JOINT: usize = 16;

/// Splits a folded text around its "depends on".
pub fn split_at_phrase(text: &str) -> Option<(&str, &str)> {
    vocabulary::all(|words| words.depends_on)
        .filter(|phrase| mentions(text, phrase))
        .find_map(|phrase| text.split_once(phrase))
}

/// What a folded text has in brackets ahead of a "depends on" that comes last.
pub fn before_closing_phrase(text: &str) -> Option<&str> {
    vocabulary::all(|words| words.depended_on).find_map(|phrase| Some(text.split_once(phrase)?.0.rsplit_once('(')?.1))
}

pub struct Leading<'a> {
    /// As the author wrote it, less a separate word such as "Task".
    pub id: &'a str,
    /// Whether it says that it is a task's, which a bare number does not.
    pub named: bool,
    pub rest: &'a str,
}

fn strip_word(text: &str) -> Option<&str> {
    let after = |word: &str| {
        let mut letters = text.chars();
        word.chars()
            .all(|wanted| letters.next().is_some_and(|c| c == wanted || c.to_lowercase().eq([wanted])))
            .then_some(letters.as_str())
    };
    vocabulary::all(|words| words.task).chain(["t"]).find_map(after)
}

/// The length of a number such as `3`, `2.1`, `0-1` or `006a` at the start of the text.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let mut end = 0;
    while digit(end) || (end > 0 && matches!(bytes.get(end), Some(b'.' | b'-')) && digit(end + 1)) {
        end += 1;
    }
    let letters = bytes[end..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    match letters {
        _ if end == 0 => 0,
        0 | 1 => end + letters,
        _ => 0,
    }
}

/// The id that a title starts with.
pub fn leading(title: &str) -> Option<Leading<'_>> {
    let text = title.trim_start_matches(|c: char| !c.is_alphanumeric());
    let after_word = strip_word(text);
    let number = after_word.map_or(text, |rest| rest.trim_start_matches([' ', '\u{3000}', '-', '_', '#', '№']));
    let numerals = number.len() - number.trim_start_matches(is_chinese_numeral).len();
    let lettered =
        number.starts_with(|c: char| c.is_ascii_uppercase()) && text[..text.len() - number.len()].ends_with(' ');
    let length = match number_length(number) {
        // `一覧` is a word, and no number.
        0 if after_word.is_some() && numerals > 0 && !number[numerals..].starts_with(char::is_alphabetic) => numerals,
        0 if lettered && number_length(&number[1..]) > 0 => 1 + number_length(&number[1..]),
        0 if lettered && number[1..].starts_with([':', '：']) => 1,
        0 => return None,
        length => length,
    };
    let (written, rest) = text.split_at(text.len() - number.len() + length);
    // "3 retries are enough" starts with a quantity, not an id.
    let punctuated = number[..length].contains('.') || rest.starts_with(|c| ".):,*".contains(narrow(c)));
    if after_word.is_none() && !(punctuated && number[..length].ends_with(|c: char| c.is_ascii_alphanumeric())) {
        return None;
    }
    let id = if written.is_ascii() && !written.contains(' ') { written } else { &number[..length] };
    let separator = |c: char| " \t*.:)],-".contains(narrow(c));
    Some(Leading { id, named: after_word.is_some(), rest: rest.trim_start_matches(separator) })
}

/// The form in which `T003`, `task-03` and `3` are one id.
fn canonical(id: &str) -> String {
    let number = strip_word(id).unwrap_or(id).trim_start_matches([' ', '-', '_', '#']).to_lowercase();
    number.split(['.', '-']).map(|part| part.trim_start_matches('0')).collect::<Vec<_>>().join(".")
}

/// Finds tasks by id. Where an id is repeated, it means the first task that has it.
pub struct TaskIndex(HashMap<String, usize>);

#[derive(Default)]
pub struct References {
    pub tasks: Vec<usize>,
    pub unknown: Vec<String>,
}

impl TaskIndex {
    /// In a plan without ids, tasks go by their position.
    pub fn of<'a>(ids: impl Iterator<Item = Option<&'a str>> + Clone) -> Self {
        let unnumbered = ids.clone().all(|id| id.is_none());
        let mut index = HashMap::new();
        for (at, id) in ids.enumerate() {
            if let Some(id) = id.map(canonical).or_else(|| unnumbered.then(|| (at + 1).to_string())) {
                index.entry(id).or_insert(at);
            }
        }
        Self(index)
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.0.get(&canonical(id)).copied()
    }

    /// The tasks that a text names, ranges included. A bare number counts where it continues a list of references,
    /// which the text's start does if `bare` is set.
    pub fn references(&self, text: &str, bare: bool) -> References {
        let text = folded(text);
        let mut found = References::default();
        let (mut rest, mut gap, mut listing) = (text.as_str(), String::new(), bare);
        while let Some(first) = rest.chars().next() {
            let word = strip_word(rest).map(|after| after.trim_start_matches([' ', '-', '_', '#']));
            let named = word.filter(|number| number_length(number) > 0);
            let joint = gap.trim();
            let is_range = matches!(joint, "-" | "~" | "〜" | ".." | "..." | "to" | "through" | "至" | "到");
            let continues = listing
                && (is_range
                    || matches!(joint, "" | "," | "+" | "&" | "/" | "#")
                    || vocabulary::all(|words| words.and).any(|and| and == joint));
            let number = named.unwrap_or(rest);
            let length = number_length(number);
            if length == 0 || !(named.is_some() || continues) {
                let skipped = rest
                    .find(|c: char| !c.is_ascii_alphanumeric())
                    .unwrap_or(rest.len())
                    .max(length)
                    .max(first.len_utf8());
                gap.extend(rest[..skipped].chars().filter(|c| !"[]\"':".contains(*c)));
                gap.truncate(gap.floor_char_boundary(LONGEST_JOINT));
                rest = &rest[skipped..];
                continue;
            }
            let id = &number[..length];
            let span = id.split_once('-').and_then(|(from, to)| self.find(from).zip(self.find(to)));
            match (self.find(id), span, found.tasks.last().copied()) {
                (Some(to), _, Some(from)) if is_range && from < to => found.tasks.extend(from + 1..=to),
                (Some(task), ..) => found.tasks.push(task),
                (None, Some((from, to)), _) => found.tasks.extend(from..=to),
                (None, ..) => found.unknown.push(rest[..rest.len() - number.len() + length].to_owned()),
            }
            (rest, listing) = (&number[length..], true);
            gap.clear();
            if found.tasks.len() > 2 * self.0.len() {
                found.tasks = found.tasks.iter().copied().collect::<IndexSet<_>>().into_iter().collect();
            }
        }
        found
    }
}
