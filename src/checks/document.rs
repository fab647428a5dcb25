//! The `document` check: one of the change's files has content, under each heading that is asked for.

use anyhow::Result;
use chrono::Utc;

use super::{
    Inspection, Kind,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        files, git, limits,
        phrase::{Phrase, say},
        problem::fail,
        text,
        words::{Language, refusals, tell},
    },
    formats::{
        markdown::{self, has_content},
        stage::check::DocumentRule,
    },
    model::CheckId,
    run::Checkout,
    store::Change,
};

/// The heading that a skeleton or a prompt shows for a section.
pub fn heading(section: &str, language: Language) -> &str {
    let names = markdown::section_names(section);
    names.iter().find(|name| language == Language::Zh && !name.is_ascii()).unwrap_or(&names[0])
}

impl Kind for DocumentRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::new("document", &[&self.file])
    }

    fn applies(&self, Occasion { change, if_exists }: Occasion) -> bool {
        !change.passed_over_writing(&self.file) && (!if_exists || change.document(&self.file).exists())
    }

    fn describe(&self, Occasion { change, .. }: Occasion) -> Phrase {
        let (words, language) = (change.words(), change.workspace.config.language);
        let headings = Phrase::join(self.sections.iter().map(|section| heading(section, language)), words.comma);
        say!(if headings.is_empty() { words.check_written } else { words.check_sections }, &self.file, headings)
    }

    fn judge(&self, occasion: Occasion, _: Inspection, _: &mut Checkout) -> Result<Finding> {
        require_content(occasion.change, self).map(|()| Finding::holds())
    }

    fn binds_reviewer(&self) -> bool {
        true
    }

    fn is_about_document(&self) -> bool {
        true
    }

    fn skeleton(&self) -> Option<(&str, &[String])> {
        Some((&self.file, &self.sections))
    }
}

fn require_content(change: &Change, rule: &DocumentRule) -> Result<()> {
    let path = change.shown(&rule.file);
    let heading = |section| heading(section, change.workspace.config.language);
    let Some(source) = files::read(&change.document(&rule.file), limits::DOCUMENT)? else {
        let headings: Vec<_> = rule.sections.iter().map(|section| heading(section)).collect();
        let fix = if headings.is_empty() {
            refusals().write_it.to_owned()
        } else {
            tell!(write_headings, headings.join(", "))
        };
        return fail(Code::NoDocument, tell!(absent, path), fix);
    };
    let lines = markdown::outline(&source).lines;
    let (mut missing, mut empty) = (Vec::new(), Vec::new());
    for section in &rule.sections {
        match markdown::section(&lines, &markdown::section_names(section)) {
            None => missing.push(heading(section)),
            Some(lines) if !has_content(lines) => empty.push(heading(section)),
            Some(_) => {}
        }
    }
    let lists = [(refusals().no_heading, missing), (refusals().empty_section, empty)];
    let faults: Vec<_> = lists
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(fault, list)| format!("{fault}: {}", list.join(", ")))
        .collect();
    if !faults.is_empty() {
        let fix = refusals().write_sections;
        return fail(Code::IncompleteDocument, tell!(document_has, path, faults.join("; and ")), fix);
    }
    if has_content(&lines) { Ok(()) } else { fail(Code::IncompleteDocument, tell!(empty, path), refusals().write_it) }
}

pub(super) fn write_skeleton(change: &Change, file: &str, sections: &[String]) -> Result<()> {
    let (path, workspace) = (change.document(file), change.workspace);
    if path.exists() {
        return Ok(());
    }
    let (author, now) = (text::yaml(&git::user(&workspace.project.root)), text::time(Utc::now()));
    let headings = sections.iter().map(|section| ["\n## ", heading(section, workspace.config.language), "\n"].concat());
    let skeleton = format!("---\nauthor: {author}\ncreated_at: {now}\n---\n{}", headings.collect::<String>());
    files::replace(&path, skeleton.as_bytes())
}
