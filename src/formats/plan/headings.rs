//! What a plan's headings and bold labels say about the lines under them.

use super::{ids, vocabulary};
use crate::{
    base::text::{folded, is_chinese_numeral, mentions, narrow},
    formats::markdown::{Line, LineKind, heading_name},
};

/// A line such as `**Wave 1**` or `Acceptance:` ranks below every real heading.
pub const LABEL: usize = 7;

/// These mean criteria only when they are the whole heading: "Acceptance tests" is work.
const BARE_CRITERIA: [&str; 5] = ["acceptance", "验收", "dod", "status", "状态"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeadingRole {
    Wave,
    Phase,
    Numbered,
    Task,
    Criteria,
    Other,
}

pub struct Heading {
    pub line: usize,
    pub level: usize,
    pub role: HeadingRole,
    parent: Option<usize>,
}

pub struct Headings {
    pub all: Vec<Heading>,
    /// For each line, the nearest heading above it.
    enclosing: Vec<Option<usize>>,
}

impl Headings {
    pub fn of(lines: &[Line]) -> Self {
        let (mut all, mut enclosing, mut current) = (Vec::<Heading>::new(), Vec::new(), None);
        let only_title = lines.iter().filter(|line| line.level() == Some(1)).count() == 1;
        for (at, line) in lines.iter().enumerate() {
            let heading = rank(line).map(|(level, role)| {
                let is_title = level == 1 && only_title && all.is_empty();
                (level, if is_title { HeadingRole::Other } else { role })
            });
            while let (Some((level, _)), Some(open)) = (heading, current.map(|open: usize| &all[open])) {
                if open.level < level {
                    break;
                }
                current = open.parent;
            }
            enclosing.push(current);
            if let Some((level, role)) = heading {
                all.push(Heading { line: at, level, role, parent: current });
                current = Some(all.len() - 1);
            }
        }
        Self { all, enclosing }
    }

    /// The headings that a line lies under, nearest first.
    pub fn above(&self, line: usize) -> impl Iterator<Item = &Heading> {
        std::iter::successors(self.enclosing[line].map(|at| &self.all[at]), |heading| Some(&self.all[heading.parent?]))
    }

    pub fn is_under(&self, line: usize, roles: &[HeadingRole]) -> bool {
        self.above(line).any(|heading| roles.contains(&heading.role))
    }
}

/// Labels that group tasks outrank those that describe one.
fn rank(line: &Line) -> Option<(usize, HeadingRole)> {
    if let Some(level) = line.level() {
        return Some((level, role(line.text)));
    }
    let bold = line.text.starts_with("**");
    if line.kind != LineKind::Text || line.indent > 0 || !(bold || line.text.ends_with([':', '：'])) {
        return None;
    }
    let label = if bold { line.text[2..].split("**").next().unwrap_or_default() } else { line.text };
    // "**Criteria**: it works" is a sentence; only a label with nothing after it heads a list.
    let stands_alone = line.text.ends_with([':', '：', '*']);
    Some(match role(label) {
        role @ (HeadingRole::Wave | HeadingRole::Phase) => (LABEL, role),
        HeadingRole::Task if bold => (LABEL + 1, HeadingRole::Task),
        HeadingRole::Criteria if stands_alone => (LABEL + 2, HeadingRole::Criteria),
        _ => (LABEL + 2, HeadingRole::Other),
    })
}

fn role(heading: &str) -> HeadingRole {
    let id = ids::leading(heading);
    let text = folded(heading);
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let name = heading_name(heading);
    if id.as_ref().is_some_and(|id| id.named) {
        HeadingRole::Task
    } else if wave_number(text).is_some() || name.split(" (").next().is_some_and(|name| name.ends_with(" wave")) {
        HeadingRole::Wave
    } else if [text, &name].iter().any(|text| counted(text, &vocabulary::all(|words| words.phase)).is_some()) {
        HeadingRole::Phase
    } else if vocabulary::all(|words| words.criteria).any(|phrase| mentions(&name, phrase))
        || BARE_CRITERIA.contains(&name.as_str())
    {
        HeadingRole::Criteria
    } else if id.is_some() || has_counter(heading) {
        HeadingRole::Numbered
    } else {
        HeadingRole::Other
    }
}

/// Whether a heading opens with a short label that counts, as in "Round 1:", "Module A -" or "一、".
fn has_counter(heading: &str) -> bool {
    let narrowed: String = heading.chars().map(narrow).collect();
    let label = narrowed.split([':', ',', '(', '-', '.']).next().unwrap_or_default();
    let words: Vec<_> = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let counts = |word: &&str| {
        let ends_in_numeral = !word.is_ascii() && word.split_inclusive(|_| true).next_back().is_some_and(is_numeral);
        is_numeral(word) || ends_in_numeral || (word.len() == 1 && word.starts_with(|c: char| c.is_ascii_uppercase()))
    };
    words.len() <= 2 && words.iter().any(counts)
}

fn is_numeral(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || is_chinese_numeral(c))
}

/// The number in a folded "Wave 2" or "第二波", and the text after it.
pub fn wave_number(text: &str) -> Option<(&str, &str)> {
    counted(text, &vocabulary::all(|words| words.wave)).or_else(|| ordinal(text, ["波", "批"].into_iter()))
}

/// The number in a heading such as "Phase 2: Print" or "Step 2", and the title after it.
pub fn numbered_part(heading: &str) -> Option<(String, &str)> {
    let text = folded(heading);
    let words = vocabulary::all(|words| words.phase)
        .chain(vocabulary::all(|words| words.step))
        .chain(vocabulary::all(|words| words.wave));
    let (number, rest) = counted(text.trim_start_matches(|c: char| !c.is_alphanumeric()), &words)?;
    let decimals = rest.len() - rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit()).len();
    let title = rest[decimals..].trim_start_matches(|c| " .:),-".contains(c));
    let start = heading
        .char_indices()
        .map(|(at, _)| at)
        .find(|&at| heading.len() - at < 400 && folded(&heading[at..]) == title);
    Some(([number, rest[..decimals].trim_end_matches('.')].concat(), start.map_or(heading, |at| &heading[at..])))
}

/// As in "第二阶段" or "2단계".
fn ordinal<'a>(text: &str, mut words: impl Iterator<Item = &'a str>) -> Option<(&str, &str)> {
    let (is_marked, text) = text.strip_prefix('第').map_or((false, text), |rest| (true, rest));
    let is_number = |(number, _): &(&str, &str)| is_numeral(number.trim());
    words.find_map(|word| {
        text.split_once(word).filter(is_number).filter(|_| is_marked || !word.is_ascii() && word.chars().count() > 1)
    })
}

fn counted<'a>(text: &'a str, words: &(impl Iterator<Item = &'static str> + Clone)) -> Option<(&'a str, &'a str)> {
    let Some(after) = words.clone().find_map(|word| text.strip_prefix(word)) else {
        return ordinal(text, words.clone());
    };
    let number = after.trim_start_matches([' ', '-', '#']);
    let end = number.find(|c: char| !c.is_ascii_alphanumeric() && !is_numeral(c.encode_utf8(&mut [0; 4])));
    let (number, rest) = number.split_at(end.unwrap_or(number.len()));
    let lettered = after.starts_with(' ') && (number.len() == 1 || number.chars().all(|c| "ivx".contains(c)));
    let first = number.chars().next()?;
    (lettered || is_numeral(first.encode_utf8(&mut [0; 4]))).then_some((number, rest))
}

pub fn wave_column(header: &Line) -> Option<usize> {
    header.cells().position(|cell| vocabulary::all(|words| words.wave).any(|word| word == folded(cell)))
}
