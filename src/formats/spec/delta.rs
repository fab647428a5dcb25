//! What a change does to one capability: the requirements that it adds, modifies, removes and renames.

use anyhow::Result;

use super::{
    file::{Piece, SpecFile, labelled, requirement_name, unfenced},
    passage::{Passage, Requirement},
};
use crate::base::{
    code::Code,
    problem::fail,
    text,
    words::{refusals, tell},
};

#[derive(Debug, Clone, Default)]
pub struct Delta {
    /// It seeds a new capability.
    pub purpose: String,
    pub added: Vec<Requirement>,
    pub modified: Vec<Requirement>,
    pub removed: Vec<String>,
    pub renamed: Vec<(String, String)>,
    /// Requirements under none of the four headings, which do nothing.
    pub strays: Vec<Passage>,
}

/// The lines of a text, without their bullets.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    unfenced(text).map(|(.., line)| line.trim().trim_start_matches(['-', '*', '+', '－']).trim_start())
}

fn quoted_name(entry: &str) -> Option<String> {
    let heading = entry.strip_prefix('`').map_or(entry, |inside| inside.trim_suffix('`'));
    requirement_name(heading).map(str::to_owned)
}

/// `OpenSpec` would not see a heading that is typed with full-width punctuation.
fn plainly_headed(mut requirement: Requirement) -> Requirement {
    if !requirement.head.heading.split_once(':').is_some_and(|(label, _)| label.is_ascii()) {
        requirement.rename(&requirement.head.name.clone());
    }
    for scenario in requirement.scenarios.iter_mut().filter(|scenario| !scenario.heading.starts_with("####")) {
        scenario.heading = format!("#### {}", scenario.heading.trim_start_matches(['#', '＃']).trim());
    }
    requirement
}

impl Delta {
    pub fn parse(source: &str, file: &str) -> Result<Self> {
        let (mut delta, mut section, mut sides) = (Self::default(), String::new(), Vec::new());
        for piece in SpecFile::parse(&source.replace("\r\n", "\n").replace('\r', "\n")).pieces {
            let text = match &piece {
                Piece::Prose(prose) => {
                    section = prose.name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
                    prose.body.clone()
                }
                Piece::Requirement(requirement) => requirement.text(),
            };
            match (section.as_str(), piece) {
                ("added requirements", Piece::Requirement(added)) => delta.added.push(plainly_headed(added)),
                ("modified requirements", Piece::Requirement(modified)) => {
                    delta.modified.push(plainly_headed(modified));
                }
                ("removed requirements", _) => delta.removed.extend(entries(&text).filter_map(quoted_name)),
                ("renamed requirements", _) => sides.extend(entries(&text).flat_map(|entry| {
                    ["FROM", "TO"].into_iter().filter_map(|side| Some((side, quoted_name(labelled(entry, side)?)?)))
                })),
                ("purpose", Piece::Prose(_)) => text.trim().clone_into(&mut delta.purpose),
                (_, Piece::Requirement(stray)) => delta.strays.push(stray.head),
                (_, Piece::Prose(_)) => {}
            }
        }
        for pair in sides.chunks(2) {
            let [("FROM", from), ("TO", to)] = pair else {
                let message = tell!(delta_half_rename, file, text::line(&pair[0].1, 120));
                return fail(Code::BadSpec, message, refusals().delta_renames);
            };
            delta.renamed.push((from.clone(), to.clone()));
        }
        delta.require_sense(file).map(|()| delta)
    }

    fn require_sense(&self, file: &str) -> Result<()> {
        let whole = self.added.iter().chain(&self.modified).map(Requirement::name);
        let names: Vec<_> = whole.chain(self.removed.iter().map(String::as_str)).collect();
        if names.is_empty() && self.renamed.is_empty() {
            return fail(Code::BadSpec, tell!(delta_empty, file), refusals().delta_headings);
        }
        let (old, new): (Vec<_>, Vec<_>) = self.renamed.iter().map(|(from, to)| (from.as_str(), to.as_str())).unzip();
        let (added, others) = names.split_at(self.added.len());
        for names in [names.clone(), [others, &old].concat(), [added, &new].concat()] {
            if let Some((_, name)) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
                let fix = refusals().delta_once;
                return fail(Code::BadSpec, tell!(delta_twice, file, text::line(name, 120)), fix);
            }
        }
        Ok(())
    }

    /// What the requirement was called before this delta.
    pub fn former_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.renamed.iter().rev().fold(name, |name, (from, to)| if to == name { from } else { name })
    }

    /// The requirements that it expects to find.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        let names = self.modified.iter().map(Requirement::name).chain(self.removed.iter().map(String::as_str));
        names.chain(self.renamed.iter().map(|(_, to)| to.as_str())).map(|name| self.former_name(name))
    }
}
