//! Markdown as a list of classified lines, for reading plans and documents.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::text::{folded, narrow};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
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
    pub kind: Kind,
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
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }
}

pub struct Outline<'a> {
    pub lines: Vec<Line<'a>>,
    /// The index of a line that opens a code fence which nothing closes.
    pub unclosed_fence: Option<usize>,
}

fn line_ending(source: &str) -> char {
    if source.contains('\n') { '\n' } else { '\r' }
}

/// Each line with its offset, as it reads without regard to those around it.
pub fn lines(source: &str) -> impl Iterator<Item = (usize, Line<'_>)> {
    source.split_inclusive(line_ending(source)).zip(1..).map(move |(raw, number)| {
        let offset = raw.as_ptr().addr() - source.as_ptr().addr();
        (offset, read_line(raw.trim_end(), offset, number))
    })
}

pub fn outline(source: &str) -> Outline<'_> {
    let (starts, mut lines): (Vec<_>, Vec<_>) = lines(source).unzip();
    let (fences, unclosed_fence) = match fences(&lines, true) {
        (_, Some(_)) => fences(&lines, false),
        balanced => balanced,
    };
    // The parser sees fenced lines as blanks, so that it agrees with `fences` on where a sample ends.
    let mut visible = source.replace(line_ending(source), "\n").into_bytes();
    for index in fences.into_iter().flatten() {
        visible[starts[index]..][..lines[index].raw.len()].fill(b' ');
        lines[index].kind = Kind::Sample;
    }
    let visible = String::from_utf8_lossy(&visible);
    let front_matter = front_matter(&lines);
    let skipped = starts.get(front_matter).copied().unwrap_or(source.len());
    lines[..front_matter].iter_mut().for_each(|line| line.kind = Kind::Blank);
    let line_at = |offset: usize| starts.partition_point(|&start| start <= offset + skipped) - 1;
    for (event, range) in Parser::new_ext(&visible[skipped..], Options::ENABLE_TABLES).into_offset_iter() {
        let covered = || line_at(range.start)..=line_at(range.end.max(range.start + 1) - 1);
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                if let [title, underline] = &mut lines[covered()]
                    && title.kind == Kind::Text
                {
                    (title.kind, underline.kind) = (Kind::Heading(level as usize), Kind::Blank);
                }
            }
            Event::Start(Tag::TableHead) => {
                let header = line_at(range.start);
                lines[header].kind = Kind::HeaderRow;
                lines.iter_mut().skip(header + 1).take(1).for_each(|divider| divider.kind = Kind::Blank);
            }
            Event::Start(Tag::TableRow) => {
                let row = &mut lines[line_at(range.start)];
                if row.kind == Kind::Text && row.text.contains('|') {
                    row.kind = Kind::Row;
                }
            }
            Event::Start(Tag::HtmlBlock) if visible[skipped..][range.clone()].trim_start().starts_with("<!--") => {
                let comment = lines[covered()].iter_mut();
                let is_shared = |line: &Line| line.text.rsplit_once("-->").is_some_and(|(_, after)| !after.is_empty());
                comment.filter(|line| !is_shared(line)).for_each(|line| line.kind = Kind::Blank);
            }
            Event::Rule => lines[line_at(range.start)].kind = Kind::Blank,
            _ => {}
        }
    }
    for line in &mut lines {
        if matches!(line.kind, Kind::Sample | Kind::Blank) {
            (line.checkbox, line.text) = (None, line.raw.trim_start());
        }
    }
    Outline { lines, unclosed_fence }
}

/// How many lines the YAML front matter takes.
fn front_matter(lines: &[Line]) -> usize {
    let opens = matches!(lines, [first, second, ..] if first.raw == "---" && second.kind == Kind::Text);
    let closing = || lines.iter().skip(1).position(|line| line.raw == "---");
    opens.then(closing).flatten().map_or(0, |at| at + 2)
}

/// The `key: value` pairs of the front matter.
pub fn properties(source: &str) -> Vec<(String, String)> {
    let lines: Vec<_> = lines(source).map(|(_, line)| line).collect();
    let pair = |line: &Line| {
        let (key, value) = line.raw.split_once([':', '：'])?;
        Some((folded(key.trim()), value.split(" #").next()?.trim().trim_matches(['"', '\'']).to_owned()))
    };
    lines[..front_matter(&lines)].iter().filter_map(pair).collect()
}

/// The text after the front matter.
pub fn body(source: &str) -> &str {
    let (starts, lines): (Vec<_>, Vec<_>) = lines(source).unzip();
    starts.get(front_matter(&lines)).map_or("", |&start| source[start..].trim())
}

/// The fenced line ranges. Authors nest fences of one length, which `CommonMark` forbids: with `nesting`, a fence
/// that names a language opens an inner sample where the standard would ignore it.
fn fences(lines: &[Line], nesting: bool) -> (Vec<Range<usize>>, Option<usize>) {
    let mut found = Vec::new();
    let mut open: Option<(usize, char, usize)> = None;
    let mut depth = 0;
    let margin = |line: &Line| line.indent + line.raw.trim_start().len() - line.text.len();
    for (index, line) in lines.iter().enumerate() {
        let may_open = line.kind == Kind::Text || (line.kind == Kind::Item && open.is_none());
        let Some(symbol) = line.text.chars().next().filter(|c| may_open && matches!(c, '`' | '~')) else { continue };
        let info = line.text.trim_start_matches(symbol);
        let length = line.text.len() - info.len();
        match open {
            _ if length < 3 || info.contains(symbol) => {}
            None => (open, depth) = (Some((index, symbol, length)), 1),
            Some((start, opening, least)) if symbol == opening && length >= least => {
                if !info.is_empty() {
                    depth += usize::from(nesting);
                } else if depth > 1 || line.indent < margin(&lines[start]) + 4 {
                    depth -= 1;
                }
                if depth == 0 {
                    found.push(start..index + 1);
                    open = None;
                }
            }
            Some(_) => {}
        }
    }
    let unclosed = open.map(|(start, ..)| start);
    found.extend(unclosed.map(|start| start..lines.len()));
    (found, unclosed)
}

/// Nesting is read from indentation alone, as authors mean it, whatever the width of the bullet above.
fn read_line(raw: &str, offset: usize, number: usize) -> Line<'_> {
    let content = raw.trim_start();
    let width = |c| if c == '\t' { 4 } else { 1 + usize::from(c == '\u{3000}') };
    let indent = raw[..raw.len() - content.len()].chars().map(width).sum();
    let mut line = Line { number, kind: Kind::Text, indent, raw, text: content, ordinal: None, checkbox: None };
    let after_hashes = content.trim_start_matches(['#', '＃']);
    let hashes = content[..content.len() - after_hashes.len()].chars().count();
    let after_digits = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &content[..content.len() - after_digits.len()];
    let bullets: &[char] =
        if digits.is_empty() { &['-', '*', '+', '－', '•'] } else { &['.', ')', '．', '）', '、'] };
    let spaced = |rest: &str| rest.starts_with(char::is_whitespace);
    if content.is_empty() {
        line.kind = Kind::Blank;
    } else if content.starts_with('>') {
        line.kind = Kind::Sample;
    } else if indent < 4 && (1..=6).contains(&hashes) && (hashes > 1 || spaced(after_hashes)) {
        (line.kind, line.text) = (Kind::Heading(hashes), after_hashes.trim_end_matches(" #").trim());
    } else if let Some(rest) =
        after_digits.strip_prefix(bullets).filter(|rest| spaced(rest) || split_box(rest).is_some())
    {
        (line.kind, line.text) = (Kind::Item, rest.trim_start());
        line.ordinal = Some(digits).filter(|digits| !digits.is_empty());
    } else if split_box(content).is_some_and(|(_, rest)| spaced(rest)) {
        line.kind = Kind::Item;
    }
    if matches!(line.kind, Kind::Item | Kind::Heading(_))
        && let Some((mark, rest)) = split_box(line.text)
    {
        let start = offset + (line.text.as_ptr().addr() - raw.as_ptr().addr());
        let optional = rest.starts_with('*') && !rest.starts_with("**");
        let ticked = folded(line.text[mark.clone()].trim()) == "x";
        line.checkbox = Some(Checkbox { mark: start + mark.start..start + mark.end, ticked, optional });
        line.text = rest[usize::from(optional)..].trim_start();
    }
    line
}

/// Splits `[x] rest`. A link is no box, and nor is a tag such as `[P]` or `[1]`.
fn split_box(text: &str) -> Option<(Range<usize>, &str)> {
    let start = text.chars().next().filter(|&c| narrow(c) == '[')?.len_utf8();
    let (end, closing) = text.char_indices().take(5).find(|&(_, c)| narrow(c) == ']')?;
    let (mark, rest) = (text[start..end].trim().trim_end_matches('\u{fe0f}'), &text[end + closing.len_utf8()..]);
    let is_tag = mark.starts_with(|c: char| c.is_ascii_digit() || (c.is_ascii_uppercase() && c != 'X'));
    (mark.chars().count() <= 1 && !is_tag && !rest.starts_with('(')).then_some((start..end, rest))
}

/// A heading without its number, emphasis or symbols, in lower case.
pub fn heading_name(heading: &str) -> String {
    let name = folded(heading);
    let numeral = |c: char| "一二三四五六七八九十".contains(c);
    let name = name.trim_start_matches(|c: char| !c.is_alphabetic());
    let unnumbered = name.trim_start_matches(|c| numeral(c) || "ivx".contains(c)).strip_prefix([',', '.', ')']);
    unnumbered.unwrap_or(name).trim_matches(|c: char| !c.is_alphanumeric()).replace('-', " ").replace('&', "and")
}

/// The lines under the heading that best matches one of the names: exactly, else by its first words.
pub fn section<'a, 'b>(lines: &'a [Line<'b>], names: &[&str]) -> Option<&'a [Line<'b>]> {
    let names: Vec<_> = names.iter().map(|name| heading_name(name)).collect();
    let closeness = |line: &Line| {
        let heading = heading_name(line.text);
        let rests = names.iter().filter_map(|name| heading.strip_prefix(name.as_str()));
        rests.filter(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric())).map(|rest| !rest.is_empty()).min()
    };
    let headings = lines.iter().enumerate().filter_map(|(at, line)| Some((line.level()?, closeness(line)?, at)));
    let (level, _, at) = headings.min_by_key(|&(level, loose, at)| (loose, level == 1, at))?;
    let under = &lines[at + 1..];
    Some(&under[..under.iter().position(|line| line.level().is_some_and(|next| next <= level)).unwrap_or(under.len())])
}

pub fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| line.raw).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}
