//! The `document` and `approved` checks, and the skeletons that documents start from.

use anyhow::Result;
use chrono::Utc;

use crate::{
    base::{
        code::Code,
        files, git,
        invocation::Invocation,
        limits,
        phrase::say,
        problem::fail,
        text,
        words::{HEADINGS, Language},
    },
    formats::{
        markdown,
        markdown::{Line, LineKind},
        stage::{Rule, check::DocumentRule},
    },
    store::{Change, Step},
};

const PLACEHOLDERS: [&str; 11] =
    ["", "todo", "tbd", "tba", "fixme", "xxx", "placeholder", "tobedone", "待定", "待补充", "待填写"];

/// A section's names: the alternatives that the stage gives as `A|B`, and their translations.
pub fn names(section: &str) -> Vec<&str> {
    let given = section.split('|').map(str::trim);
    let translated =
        |name| HEADINGS.iter().filter(move |pair| pair.0 == name || pair.1 == name).flat_map(|pair| [pair.0, pair.1]);
    given.clone().chain(given.flat_map(translated)).collect()
}

/// The heading that a skeleton or a prompt shows for a section.
pub fn heading(section: &str, language: Language) -> &str {
    let names = names(section);
    names.iter().find(|name| language == Language::Zh && !name.is_ascii()).unwrap_or(&names[0])
}

/// Only a line that is nothing but a placeholder counts as one.
fn has_content(lines: &[Line]) -> bool {
    lines.iter().filter(|line| !matches!(line.kind, LineKind::Blank | LineKind::Heading(_) | LineKind::HeaderRow)).any(
        |line| {
            let text = text::folded(line.text);
            let bracketed = [('<', '>'), ('[', ']')].iter().any(|&(open, close)| {
                text.strip_prefix(open)
                    .and_then(|inner| inner.strip_suffix(close))
                    .is_some_and(|inner| !inner.contains(close))
            });
            let word: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
            (!bracketed || line.kind == LineKind::Sample) && !PLACEHOLDERS.contains(&word.as_str())
        },
    )
}

pub(super) fn check(change: &Change, rule: &DocumentRule) -> Result<()> {
    let path = change.shown(&rule.file);
    let heading = |section| heading(section, change.workspace.config.language);
    let Some(source) = files::read(&change.document(&rule.file), limits::DOCUMENT)? else {
        let headings: Vec<_> = rule.sections.iter().map(|section| heading(section)).collect();
        let fix = if headings.is_empty() {
            "Write it.".to_owned()
        } else {
            format!("Write it, with the headings: {}.", headings.join(", "))
        };
        return fail(Code::NoDocument, format!("{path} does not exist"), fix);
    };
    let lines = markdown::outline(&source).lines;
    let (mut missing, mut empty) = (Vec::new(), Vec::new());
    for section in &rule.sections {
        match markdown::section(&lines, &names(section)) {
            None => missing.push(heading(section)),
            Some(lines) if !has_content(lines) => empty.push(heading(section)),
            Some(_) => {}
        }
    }
    let lists = [("no heading", missing), ("nothing written under", empty)];
    let faults: Vec<_> = lists
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(fault, list)| format!("{fault}: {}", list.join(", ")))
        .collect();
    if !faults.is_empty() {
        let fix = "Write each under a heading of that name. Where one does not apply, say why in a line.";
        return fail(Code::IncompleteDocument, format!("{path} has {}", faults.join("; and ")), fix);
    }
    if has_content(&lines) { Ok(()) } else { fail(Code::IncompleteDocument, format!("{path} is empty"), "Write it.") }
}

pub(super) fn approved(change: &Change, files: &[String]) -> Result<()> {
    match files.iter().find(|file| !change.is_approved(file)) {
        None => Ok(()),
        Some(file) if change.document(file).exists() => fail(
            Code::NotApproved,
            format!("{} is not approved as it stands", change.shown(file)),
            say!("Ask the user; `{0}` shows how.", Invocation::resume()),
        ),
        Some(file) => fail(
            Code::NoDocument,
            format!("{} does not exist", change.shown(file)),
            "Write it, for the user to approve.",
        ),
    }
}

/// Writes the skeleton of each document that the step needs and that is absent.
pub fn write_skeletons(change: &Change, slot: &Step) -> Result<()> {
    for check in change.checks(slot) {
        let (file, sections) = match &check.rule {
            Rule::Document(rule) => (&rule.file, rule.sections.as_slice()),
            Rule::Plan(crate::formats::stage::check::PlanRule { file: Some(file), .. }) => (file, &[][..]),
            _ => continue,
        };
        let path = change.document(file);
        if !path.exists() {
            let author = text::yaml(&git::user(&change.workspace.project.root));
            let now = text::time(Utc::now());
            let headings = sections
                .iter()
                .map(|section| ["\n## ", heading(section, change.workspace.config.language), "\n"].concat());
            let skeleton = format!("---\nauthor: {author}\ncreated_at: {now}\n---\n{}", headings.collect::<String>());
            files::replace(&path, skeleton.as_bytes())?;
        }
    }
    Ok(())
}
