//! The labelled parts of a task: its rules, files, verification and the rest.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use super::{ids, vocabulary};
use crate::{
    base::{
        text::{folded, narrow},
        words::Words,
    },
    formats::markdown::{self, Line, LineKind},
};

const NARROWEST_PAGE: usize = 72;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Section {
    Rules,
    Verification,
    Files,
    Functions,
    Artifacts,
    Collaboration,
    Dependencies,
    Needs,
    ChangedTests,
}

/// Each section's labels, besides those in the vocabulary. The first is its name in stage files.
const LABELS: [(Section, &[&str]); 9] = [
    (Section::Rules, &["rules", "rule", "business rules", "规则", "业务规则"]),
    (Section::Verification, &["verification", "verify", "run", "expected", "验证", "验证方式", "验证方法", "预期"]),
    (Section::Files, &["files"]),
    (Section::Functions, &["functions", "function", "函数", "函数清单"]),
    (Section::Artifacts, &["artifacts", "given artifacts", "给定产物", "给定工件"]),
    (Section::Collaboration, &["collaboration", "协作", "协作关系"]),
    (
        Section::Dependencies,
        &["dependencies", "new dependencies", "new dependency", "packages", "依赖", "新增依赖", "新依赖"],
    ),
    (Section::Needs, &["needs"]),
    (Section::ChangedTests, &["changed tests", "changed test", "tests changed", "改动的测试", "变更的测试"]),
];

impl Section {
    pub fn named(name: &str) -> Option<Self> {
        LABELS.iter().find(|(_, labels)| labels[0] == name).map(|(section, _)| *section)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        LABELS.iter().map(|(_, labels)| labels[0])
    }

    pub(super) fn labelled(label: &str) -> Option<Self> {
        let label = folded(label);
        let label = label.split('(').next().unwrap_or_default().trim_matches(|c: char| !c.is_alphabetic());
        let is_among = |kind| vocabulary::all(kind).any(|word| word == label);
        let own = LABELS.iter().find(|(_, labels)| labels.contains(&label)).map(|(section, _)| *section);
        own.or_else(|| is_among(|words| words.files).then_some(Self::Files)).or_else(|| {
            (is_among(|words| words.depends_on) || is_among(|words| words.prerequisites)).then_some(Self::Needs)
        })
    }
}

/// The section that a line opens, and what follows the label on that line.
fn label<'a>(line: &Line<'a>) -> Option<(Section, &'a str)> {
    if !matches!(line.kind, LineKind::Heading(_) | LineKind::Item | LineKind::Text) {
        return None;
    }
    let colon = line.text.char_indices().take(48).find(|&(_, c)| narrow(c) == ':');
    let (name, rest) = match colon {
        Some((at, colon)) => (&line.text[..at], &line.text[at + colon.len_utf8()..]),
        None if line.level().is_some() || line.text.ends_with("**") => (line.text, ""),
        None => return None,
    };
    Some((Section::labelled(name)?, rest.trim_start_matches(['*', '_']).trim()))
}

pub fn is_label(line: &Line) -> bool {
    label(line).is_some()
}

pub fn continues_title(line: &Line) -> bool {
    line.kind == LineKind::Text && !line.text.starts_with(['*', '_']) && !line.text.contains([':', '：'])
}

/// Whether a formatter broke the line above here, for want of room, even though this one has emphasis or a colon.
pub fn is_wrapped(above: &Line, line: &Line) -> bool {
    let first = line.text.split_whitespace().next().unwrap_or_default();
    let label = line.text.split_once([':', '：']).map(|(label, _)| label.trim_start_matches(['*', '_']));
    let is_labelled = label.is_some_and(|label| {
        !label.starts_with(|c: char| c.is_lowercase() || c == '`')
            && label.split_whitespace().count() <= 3
            && label.width() <= 24
    });
    line.kind == LineKind::Text && above.raw.width() + first.width() >= NARROWEST_PAGE && !is_labelled
}

/// A title up to a section's label, which a formatter that fills paragraphs pulls up from the line below.
pub fn before_label(title: &str) -> &str {
    let opens_section = |&at: &usize| {
        let rest = &title[at + 1..];
        let Some((name, _)) = rest[..rest.floor_char_boundary(32)].split_once([':', '：']) else { return false };
        let bare = name.trim_start_matches(['*', '_']);
        bare.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
            && (Section::labelled(name).is_some() || (bare != name && !bare.contains(' ')))
    };
    // A label as the second word is more likely the title's own, as in "Update Rules: add a limit".
    let mut spaces = title
        .match_indices(' ')
        .map(|(at, _)| at)
        .filter(|&at| title[..at].contains(|c: char| c == ' ' || !c.is_ascii()));
    &title[..spaces.find(opens_section).unwrap_or(title.len())]
}

pub fn of(lines: &[Line]) -> Vec<(Section, String)> {
    let mut sections = Vec::new();
    let mut at = 0;
    while let Some(opening) = lines.get(at) {
        at += 1;
        let Some((section, inline)) = label(opening) else { continue };
        let length =
            (at..lines.len()).take_while(|&next| !ends(opening, inline, &lines[next - 1], &lines[next])).count();
        let under = lines[at..at + length].iter().filter(|line| line.kind != LineKind::Blank).map(|line| line.raw);
        let text = std::iter::once(inline).chain(under).collect::<Vec<_>>().join("\n");
        sections.push((section, text.trim_matches('\n').to_owned()));
        at += length;
    }
    sections
}

fn ends(opening: &Line, inline: &str, previous: &Line, line: &Line) -> bool {
    match (opening.kind, line.kind) {
        (LineKind::Heading(level), LineKind::Heading(next)) => next <= level,
        (LineKind::Heading(_), _) | (_, LineKind::Blank | LineKind::Sample) => false,
        (_, LineKind::Heading(_)) => true,
        _ if line.indent != opening.indent => line.indent < opening.indent,
        (LineKind::Item, _) => true,
        (_, LineKind::Item) if line.checkbox.is_some() => {
            previous.kind == LineKind::Blank && previous.number > opening.number + 1
        }
        (_, LineKind::Item) => !inline.is_empty() && is_label(line),
        _ => is_label(line) || line.text.starts_with("**") || (!inline.is_empty() && previous.kind == LineKind::Blank),
    }
}

/// Everything that the plan lists under that label, for a task or for the whole.
pub fn gathered(lines: &[Line], wanted: Section) -> String {
    let openings =
        lines.iter().enumerate().filter(|(_, line)| label(line).is_some_and(|(section, _)| section == wanted));
    let listed = openings.flat_map(|(at, opening)| {
        let inline = label(opening).map_or("", |(_, inline)| inline);
        let under = lines[at..].windows(2).take_while(move |pair| !ends(opening, inline, &pair[0], &pair[1]));
        std::iter::once(inline).chain(under.filter(|pair| pair[1].kind != LineKind::Blank).map(|pair| pair[1].text))
    });
    listed.fold(String::new(), |all, line| all + line + "\n")
}

/// The paths in the task's files section, or else those in its title.
pub fn files(title: &str, sections: &[(Section, String)]) -> Vec<String> {
    let mut paths = Vec::new();
    for (_, listed) in sections.iter().filter(|(section, _)| *section == Section::Files) {
        let before_samples =
            markdown::lines(listed).map(|(_, line)| line.text).take_while(|text| !text.starts_with("```"));
        paths.extend(before_samples.flat_map(|text| paths_in(text, true)));
    }
    if paths.is_empty() {
        paths = paths_in(title, false);
    }
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}

fn paths_in(text: &str, expected: bool) -> Vec<String> {
    let mut paths = Vec::new();
    for (at, part) in text.split('`').enumerate() {
        let in_code = at % 2 == 1;
        let separates = |c: char| c.is_whitespace() || (!in_code && "(),;:|\"".contains(narrow(c)));
        for word in part.split(separates) {
            let path =
                word.split(':').next().unwrap_or_default().trim_end_matches(['.', '。']).trim_start_matches("./");
            let suffix = path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(_, suffix)| suffix);
            let has_suffix = suffix.is_some_and(|suffix| {
                suffix.starts_with(|c: char| c.is_ascii_lowercase())
                    && suffix.chars().all(|c| c.is_ascii_alphanumeric())
            });
            let plain = path == text.trim().trim_matches('`') && path.ends_with("file");
            let is_path = (has_suffix && (expected || in_code || path.contains('/'))) || path.ends_with('/') || plain;
            if is_path && path.len() > 1 && !path.starts_with(['/', '@']) && !path.contains("...") {
                paths.push(path.replace("\\_", "_"));
            }
        }
    }
    paths
}

pub fn model(text: &str) -> Option<String> {
    let (name, _) = text.split_once("[model:")?.1.split_once(']')?;
    Some(name.trim().to_owned())
}

/// A title without what changes while the task stays the same: tags, commit ids, and notes on what it needs.
pub fn without_annotations(title: &str) -> String {
    let mut kept = String::new();
    let narrowed: String = title.chars().map(narrow).collect();
    for part in narrowed.split_inclusive([']', ')']) {
        let opening = if part.ends_with(']') { part.rfind('[') } else { part.rfind('(') };
        let is_note = |&at: &usize| part.ends_with(']') || ids::split_at_phrase(&folded(&part[at..])).is_some();
        kept.push_str(&part[..opening.filter(is_note).unwrap_or(part.len())]);
    }
    kept.trim().trim_end_matches(['✅', '✓']).to_owned()
}

impl Words {
    pub fn task_section(&self, section: Section) -> &'static str {
        match section {
            Section::Rules => self.section_rules,
            Section::Verification => self.section_verification,
            Section::Files => self.title_files,
            Section::Functions => self.section_functions,
            Section::Artifacts => self.section_artifacts,
            Section::Collaboration => self.section_collaboration,
            Section::Dependencies => self.section_dependencies,
            Section::Needs => self.section_needs,
            Section::ChangedTests => self.section_changed_tests,
        }
    }
}
