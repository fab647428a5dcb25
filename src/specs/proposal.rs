//! The living spec as it would be with a change merged, and with that change's tests linked.

use anyhow::Result;

use super::{
    amendment::{self, Amendment},
    merge::{Merge, Merged, SpecConflict},
    results::Results,
};
use crate::{
    base::{
        code::Code,
        problem::Problem,
        text,
        words::{fill, refusals, tell},
    },
    formats::{
        acceptance::{MARKS, Need},
        spec::{Passage, Requirement, SpecFile, SpecFolder, TestLink, is_alike, strict},
    },
    model::Strength,
    store::Change,
};

/// The answers to a conflict.
pub const TAKE_CHANGE: &str = "change";
pub const KEEP_SPEC: &str = "spec";

const MOST_FILES: usize = 8;

pub struct Proposal {
    pub amendment: Amendment,
    pub merged: Merged,
    /// What would merge, and is most likely not what its author meant, or fails `OpenSpec`'s validation.
    pub slips: Vec<Problem>,
}

/// `[kept]` speaks of one change, so the living spec does without it.
fn without_kept(scenario: &mut Passage) {
    for mark in MARKS.iter().filter(|(need, _)| *need == Need::Kept).flat_map(|(_, marks)| marks) {
        for text in [&mut scenario.heading, &mut scenario.body] {
            *text = text.replace(&format!(" {mark}"), "").replace(mark, "");
        }
    }
}

pub fn slips(merge: &Merge, file: &SpecFile, folder: &SpecFolder) -> Vec<Problem> {
    let (delta, source) = (merge.delta, merge.source);
    let strays = delta.strays.iter().map(|stray| {
        let message = tell!(delta_stray, source, stray.line, text::line(&stray.name, 120));
        Problem::new(Code::BadSpec, message, refusals().delta_place)
    });
    let lacks = |requirement: &Requirement| strict::lacks(requirement, folder.is_openspecs());
    let lacking = delta.added.iter().chain(&delta.modified).filter_map(|ours| {
        let before = merge.base.requirement(delta.former_name(ours.name())).map_or_default(lacks);
        let lack = lacks(ours).into_iter().find(|lack| !before.contains(lack))?;
        let message = tell!(delta_lacks, source, text::line(ours.name(), 120), lack);
        Some(Problem::new(Code::BadSpec, message, refusals().add_that))
    });
    let unknown = delta.removed.iter().filter(|name| merge.base.position(name).or(file.position(name)).is_none());
    strays.chain(lacking).chain(unknown.map(|name| merge.unknown(name, file))).collect()
}

pub fn all(change: &Change) -> Result<Vec<Proposal>> {
    let (living, state) = (SpecFolder::living(&change.workspace.project), &change.state);
    let choice = |conflict: &SpecConflict| {
        let answers = if state.has_older_answers { change.answers().ok()? } else { state.answers.clone() };
        let answer = answers.into_iter().rfind(|answer| answer.question.to_string() == conflict.id())?;
        [TAKE_CHANGE, KEEP_SPEC].contains(&answer.value.as_str()).then(|| answer.value == TAKE_CHANGE)
    };
    let propose = |mut amendment: Amendment| {
        let written = amendment.delta.added.iter_mut().chain(&mut amendment.delta.modified);
        written.flat_map(|requirement| &mut requirement.scenarios).for_each(without_kept);
        let Amendment { capability, document, delta, base, .. } = &amendment;
        let purpose = || fill(change.words().spec_purpose, &[capability]);
        let file = living.read(capability)?.unwrap_or_else(|| SpecFile::new(capability, &delta.purpose, &purpose()));
        let merge = Merge {
            capability,
            source: &change.shown(document),
            delta,
            base,
            change: Some(&change.name),
            choice: &choice,
        };
        let (slips, merged) = (slips(&merge, &file, &living), merge.onto(file, living.links(capability)?));
        Ok(Proposal { amendment, merged, slips })
    };
    amendment::all(change)?.into_iter().map(propose).collect()
}

impl Proposal {
    pub fn is_clean(&self) -> bool {
        self.merged.faults.is_empty() && self.merged.conflicts.is_empty()
    }

    /// Credits the change with what it wrote, and gives those scenarios their items' tests.
    pub fn link(&mut self, change: &Change, results: &Results) {
        let (Amendment { delta, base, backed, .. }, Merged { file, links, .. }) = (&self.amendment, &mut self.merged);
        let proof = &change.state.proof;
        let edited = proof.edits.files.iter().take(MOST_FILES).map(|file| file.path.clone());
        let own = |link: TestLink| TestLink { change: change.name.clone(), ..link };
        for ours in delta.added.iter().chain(&delta.modified) {
            // Another change may have renamed it.
            let shares_text = |now: &&Requirement| is_alike(&now.head.body, &ours.head.body);
            let Some(now) = file.requirement(ours.name()).or_else(|| file.requirements().find(shares_text)) else {
                continue;
            };
            let old = base.requirement(delta.former_name(ours.name()));
            if shares_text(&now) && old.is_none_or(|old| !is_alike(&old.head.body, &ours.head.body)) {
                links.put(own(TestLink { files: edited.clone().collect(), ..TestLink::to(now, None) }));
            }
            for [_, name, item] in backed.iter().filter(|[requirement, ..]| requirement == ours.name()) {
                let Some(written) = ours.scenario(name) else { continue };
                // A person may have chosen the spec's text, of which these tests say nothing.
                let mut alike = now.scenario(name).into_iter().chain(&now.scenarios);
                let Some(scenario) = alike.find(|it| is_alike(&it.body, &written.body)) else { continue };
                let (tie, red) = (proof.tie(item), proof.red_tests().filter(|_| item.is_empty()).cloned());
                let tests = Some(red.collect::<Vec<_>>()).filter(|red| !red.is_empty());
                let mut tests = tests.or_else(|| Some(tie?.tests.clone())).unwrap_or_default();
                tests.retain(|test| !proof.waived.contains(test));
                let manual = tie.is_some_and(|tie| tie.strength == Strength::Manual);
                let namesakes = results.namesakes(&tests);
                links.put(own(TestLink { tests, manual, namesakes, ..TestLink::to(now, Some(scenario)) }));
            }
        }
    }
}
