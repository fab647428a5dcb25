//! One line, as it reads without regard to those around it.

use std::ops::Range;

use crate::base::text::{folded, narrow};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Heading(usize),
    Item,
    HeaderRow,
    Row,
    Text,
    /// Fenced code or a quotation: content, but never structure.
    Sample,
    /// An empty line, a comment, a rule or front matter.
    Blank,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkbox {
    /// Where the mark between the brackets lies in the source.
    pub mark: Range<usize>,
    pub ticked: bool,
    /// Written `[ ]*`.
    pub optional: bool,
}

#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub number: usize,
    pub kind: LineKind,
    pub indent: usize,
    pub raw: &'a str,
    /// What follows the line's hashes, bullet and box.
    pub text: &'a str,
    /// The number of an item in an ordered list.
    pub ordinal: Option<&'a str>,
    pub checkbox: Option<Checkbox>,
}

impl<'a> Line<'a> {
    pub fn cells(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.trim_matches('|').split('|').map(str::trim)
    }

    pub fn level(&self) -> Option<usize> {
        if let LineKind::Heading(level) = self.kind { Some(level) } else { None }
    }
}

/// Nesting is read from indentation alone, as authors mean it, whatever the width of the bullet above.
fn read_line(raw: &str, offset: usize, number: usize) -> Line<'_> {
    let content = raw.trim_start();
    let width = |c| if c == '\t' { 4 } else { 1 + usize::from(c == '\u{3000}') };
    let indent = raw[..raw.len() - content.len()].chars().map(width).sum();
    let mut line = Line { number, kind: LineKind::Text, indent, raw, text: content, ordinal: None, checkbox: None };
    let after_hashes = content.trim_start_matches(['#', '＃']);
    let hashes = content[..content.len() - after_hashes.len()].chars().count();
    let after_digits = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &content[..content.len() - after_digits.len()];
    let bullets: &[char] =
        if digits.is_empty() { &['-', '*', '+', '－', '•'] } else { &['.', ')', '．', '）', '、'] };
    let spaced = |rest: &str| rest.starts_with(char::is_whitespace);
    if content.is_empty() {
        line.kind = LineKind::Blank;
    } else if content.starts_with('>') {
        line.kind = LineKind::Sample;
    } else if indent < 4 && (1..=6).contains(&hashes) && (hashes > 1 || spaced(after_hashes)) {
        (line.kind, line.text) = (LineKind::Heading(hashes), after_hashes.trim_end_matches(" #").trim());
    } else if let Some(rest) =
        after_digits.strip_prefix(bullets).filter(|rest| spaced(rest) || split_box(rest).is_some())
    {
        (line.kind, line.text) = (LineKind::Item, rest.trim_start());
        line.ordinal = Some(digits).filter(|digits| !digits.is_empty());
    } else if split_box(content).is_some_and(|(_, rest)| spaced(rest)) {
        line.kind = LineKind::Item;
    }
    if matches!(line.kind, LineKind::Item | LineKind::Heading(_))
        && let Some((mark, rest)) = split_box(line.text)
    {
        let start = offset + raw.substr_range(line.text).map_or_default(|part| part.start);
        let unstarred =
            rest.strip_prefix("\\*").or_else(|| rest.strip_prefix('*').filter(|rest| !rest.starts_with('*')));
        let optional = unstarred.is_some();
        let ticked = folded(line.text[mark.clone()].trim()) == "x";
        line.checkbox = Some(Checkbox { mark: start + mark.start..start + mark.end, ticked, optional });
        line.text = unstarred.unwrap_or(rest).trim_start();
    }
    line
}

/// Splits `[x] rest`, also as mdformat escapes it. A link is no box, and nor is a tag such as `[P]` or `[1]`.
fn split_box(text: &str) -> Option<(Range<usize>, &str)> {
    let escape = usize::from(text.starts_with('\\'));
    let start = escape + text[escape..].chars().next().filter(|&c| narrow(c) == '[')?.len_utf8();
    let (end, closing) = text.char_indices().take(5 + escape).find(|&(_, c)| narrow(c) == ']')?;
    let rest = &text[end + closing.len_utf8()..];
    let end = end - usize::from(escape == 1 && text[..end].ends_with('\\'));
    let mark = text[start..end].trim().trim_end_matches('\u{fe0f}');
    let is_tag = mark.starts_with(|c: char| c.is_ascii_digit() || (c.is_ascii_uppercase() && c != 'X'));
    (mark.chars().count() <= 1 && !is_tag && !rest.starts_with('(')).then_some((start..end, rest))
}

pub(super) fn line_ending(source: &str) -> char {
    if source.contains('\n') { '\n' } else { '\r' }
}

/// Each line with its offset, as it reads without regard to those around it.
pub fn lines(source: &str) -> impl Iterator<Item = (usize, Line<'_>)> {
    source.split_inclusive(line_ending(source)).zip(1..).map(move |(raw, number)| {
        let offset = source.substr_range(raw).map_or_default(|part| part.start);
        (offset, read_line(raw.trim_end(), offset, number))
    })
}
