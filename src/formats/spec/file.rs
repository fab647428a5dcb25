//! One capability's file. Its structure is read as `OpenSpec` reads it, and it prints back byte for byte.

use std::fmt;

use super::passage::{Passage, Requirement, is_same_name, unmarked};

const REQUIREMENTS: &str = "Requirements";
/// `OpenSpec`'s strict validation wants this many characters.
const LEAST_PURPOSE: usize = 50;

#[derive(Debug, Clone)]
pub enum Piece {
    /// A `##` section up to its first requirement, or what comes before the first section.
    Prose(Passage),
    Requirement(Requirement),
}

#[derive(Debug, Clone, Default)]
pub struct SpecFile {
    pub pieces: Vec<Piece>,
    tail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Opening {
    Section,
    Requirement,
    Scenario,
}

/// What follows `label:` at the start of a text.
pub(super) fn labelled<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(label.len())?;
    rest.strip_prefix([':', '：']).filter(|_| start.eq_ignore_ascii_case(label)).map(str::trim)
}

fn unclosed(title: &str) -> &str {
    let open = title.trim_end_matches('#');
    if open.ends_with([' ', '\t']) { open.trim() } else { title }
}

fn opening(line: &str) -> Option<(Opening, &str)> {
    let rest = line.trim_start_matches(['#', '＃']);
    let (title, is_spaced) = (rest.trim(), rest.starts_with([' ', '\t', '\u{a0}', '\u{3000}']));
    match line[..line.len() - rest.len()].chars().count() {
        2 if is_spaced => Some((Opening::Section, unclosed(title))),
        3 => Some((Opening::Requirement, unclosed(labelled(title, "Requirement").filter(|name| !name.is_empty())?))),
        4 if is_spaced => {
            let name = labelled(title, "Scenario").or_else(|| labelled(title, "场景"));
            Some((Opening::Scenario, unclosed(name.unwrap_or(title))))
        }
        _ => None,
    }
}

pub(super) fn requirement_name(heading: &str) -> Option<&str> {
    opening(heading).filter(|(kind, _)| *kind == Opening::Requirement).map(|(_, name)| name)
}

/// Each line outside fenced code, with its offset and number.
pub(super) fn unfenced(source: &str) -> impl Iterator<Item = (usize, usize, &str)> {
    let (ending, mut fence) = (if source.contains('\n') { '\n' } else { '\r' }, None::<(char, usize)>);
    source.split_inclusive(ending).zip(1..).filter_map(move |(line, number)| {
        let content = line.trim();
        let run = content.chars().next().filter(|c| matches!(c, '`' | '~'));
        let run = run.map(|symbol| (symbol, content.len() - content.trim_start_matches(symbol).len()));
        match (fence, run.filter(|(_, length)| *length >= 3)) {
            (None, None) => return Some((source.substr_range(line)?.start, number, line)),
            (None, opened) => fence = opened,
            (Some((symbol, least)), Some((closing, length))) => {
                fence.take_if(|_| symbol == closing && length >= least && length == content.len());
            }
            (Some(_), None) => {}
        }
        None
    })
}

impl Piece {
    fn opening(&mut self) -> &mut Passage {
        let (Self::Prose(opening) | Self::Requirement(Requirement { head: opening, .. })) = self;
        opening
    }
}

impl SpecFile {
    /// A capability that has no requirement yet. `usual` makes up for a purpose that is missing, brief or put off.
    pub fn new(capability: &str, purpose: &str, usual: &str) -> Self {
        let purpose = if ["TBD", "TODO"].iter().any(|mark| purpose.to_ascii_uppercase().starts_with(mark)) {
            &format!("{usual}\n{purpose}")
        } else if purpose.chars().count() < LEAST_PURPOSE {
            &format!("{purpose}\n{usual}")
        } else {
            purpose
        };
        Self::parse(&format!("# {capability} Specification\n\n## Purpose\n{}\n\n## {REQUIREMENTS}\n", purpose.trim()))
    }

    pub fn parse(source: &str) -> Self {
        let mut openings = vec![(0, 1, None)];
        for (offset, number, line) in unfenced(source) {
            let is_in_requirement = !matches!(openings.last(), Some((_, _, None | Some((Opening::Section, _)))));
            let found = opening(line).filter(|(kind, _)| *kind != Opening::Scenario || is_in_requirement);
            openings.extend(found.map(|found| (offset, number, Some(found))));
        }
        let ends = openings.iter().skip(1).map(|(offset, ..)| *offset).chain([source.len()]);
        let (mut pieces, mut taken) = (Vec::new(), 0);
        for (&(start, line, found), end) in openings.iter().zip(ends) {
            let line_end = |from: usize| source[from..end].find(['\r', '\n']).map_or(end, |at| from + at);
            let written = source[start..end].trim_end().len();
            if written == 0 {
                continue;
            }
            let (heading_end, end) = (found.map_or(start, |_| line_end(start)), line_end(start + written));
            let (kind, name) = found.unwrap_or((Opening::Section, ""));
            let passage = Passage {
                before: source[taken..start].to_owned(),
                heading: source[start..heading_end].to_owned(),
                body: source[heading_end..end].to_owned(),
                name: if kind == Opening::Scenario { unmarked(name) } else { name.to_owned() },
                line,
            };
            taken = end;
            match (kind, pieces.last_mut()) {
                (Opening::Scenario, Some(Piece::Requirement(requirement))) => requirement.scenarios.push(passage),
                (Opening::Section, _) => pieces.push(Piece::Prose(passage)),
                _ => pieces.push(Piece::Requirement(Requirement { head: passage, scenarios: Vec::new() })),
            }
        }
        Self { pieces, tail: source[taken..].to_owned() }
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.pieces.iter().filter_map(|piece| if let Piece::Requirement(found) = piece { Some(found) } else { None })
    }

    /// The position among the pieces of the requirement that has this name, exactly if one does.
    pub fn position(&self, name: &str) -> Option<usize> {
        let first = |is_meant: fn(&str, &str) -> bool| {
            self.pieces.iter().position(|piece| matches!(piece, Piece::Requirement(it) if is_meant(it.name(), name)))
        };
        first(|one, other| one == other).or_else(|| first(is_same_name))
    }

    pub fn at(&self, position: usize) -> Option<&Requirement> {
        if let Piece::Requirement(found) = self.pieces.get(position)? { Some(found) } else { None }
    }

    pub fn requirement(&self, name: &str) -> Option<&Requirement> {
        self.at(self.position(name)?)
    }

    pub fn ending(&self) -> &'static str {
        let first = match self.pieces.last() {
            Some(Piece::Prose(last) | Piece::Requirement(Requirement { head: last, .. })) => &last.before,
            None => "",
        };
        let gaps = [first, &self.tail].concat();
        ["\r\n", "\n", "\r"].into_iter().find(|ending| gaps.contains(ending)).unwrap_or("\n")
    }

    /// Puts it at the end of the section of requirements.
    pub fn add(&mut self, requirement: &Requirement) {
        let ending = self.ending();
        let gap = |file: &Self| if file.pieces.is_empty() { String::new() } else { ending.repeat(2) };
        let is_section =
            |piece: &Piece| matches!(piece, Piece::Prose(it) if it.name.eq_ignore_ascii_case(REQUIREMENTS));
        let section = self.pieces.iter().position(is_section).unwrap_or_else(|| {
            let (heading, name) = (format!("## {REQUIREMENTS}"), REQUIREMENTS.to_owned());
            self.pieces.push(Piece::Prose(Passage { before: gap(self), heading, name, ..Passage::default() }));
            self.pieces.len() - 1
        });
        let held = self.pieces[section + 1..].iter().take_while(|piece| matches!(piece, Piece::Requirement(_))).count();
        let mut added = requirement.with_ending(ending);
        added.head.before = gap(self);
        self.pieces.insert(section + 1 + held, Piece::Requirement(added));
    }

    /// Takes a requirement out, with the blank lines after it.
    pub fn remove(&mut self, position: usize) {
        let gap = std::mem::take(&mut self.pieces.remove(position).opening().before);
        if let Some(next) = self.pieces.get_mut(position) {
            next.opening().before = gap;
        }
    }

    /// Whether it holds no more than a title and a purpose.
    pub fn is_spent(&self) -> bool {
        self.pieces.iter().all(|piece| match piece {
            Piece::Prose(prose) if prose.name.is_empty() => prose.body.lines().count() <= 1,
            Piece::Prose(prose) => prose.name.eq_ignore_ascii_case("Purpose") || prose.body.is_empty(),
            Piece::Requirement(_) => false,
        })
    }
}

impl fmt::Display for SpecFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for piece in &self.pieces {
            match piece {
                Piece::Prose(prose) => write!(formatter, "{}{}", prose.before, prose.text())?,
                Piece::Requirement(it) => write!(formatter, "{}{}", it.head.before, it.text())?,
            }
        }
        formatter.write_str(&self.tail)
    }
}
