//! The checks that apply at a step. The prompt and the gate both start from these.

use anyhow::Result;

use super::{Kind, document, kind::Occasion, old_tests::OldTests};
use crate::{
    base::phrase::{Phrase, say},
    formats::stage::{Rule, check::Expect},
    store::Step,
};

fn kind_of(rule: &Rule) -> &dyn Kind {
    match rule {
        Rule::Acceptance(rule) => rule,
        Rule::Approved(rule) => rule,
        Rule::Changed(rule) => rule,
        Rule::Command(rule) => rule,
        Rule::Dependencies(rule) => rule,
        Rule::Document(rule) => rule,
        Rule::Knowledge(rule) => rule,
        Rule::Plan(rule) => rule,
        Rule::Requirements(rule) => rule,
        Rule::Scenarios(rule) => rule,
        Rule::TaskFiles(rule) => rule,
        Rule::Unchanged(rule) => rule,
        Rule::Verdict(rule) => rule,
    }
}

#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub kind: &'a dyn Kind,
    pub advisory: bool,
    pub occasion: Occasion<'a>,
}

pub fn of(step: Step<'_>) -> impl Iterator<Item = Applied<'_>> {
    let all = step.definition.checks.iter().map(move |check| Applied {
        kind: kind_of(&check.rule),
        advisory: check.advisory,
        occasion: Occasion { change: step.change, if_exists: check.if_exists },
    });
    let occasion = Occasion { change: step.change, if_exists: false };
    let has_tests =
        step.definition.expects_of_tests() == Some(Expect::Pass) && !step.change.workspace.config.has_no_tests();
    all.filter(|check| check.kind.applies(check.occasion)).chain(has_tests.then_some(Applied {
        kind: &OldTests,
        advisory: false,
        occasion,
    }))
}

/// Whether the step cannot be done without leaving evidence, whatever files and commands the project has.
pub fn need_evidence(step: Step) -> bool {
    step.definition.checks.iter().any(|check| !check.if_exists && !kind_of(&check.rule).is_about_document())
}

/// Whether the step has a check that `audit` repeats, even if this project lacks its command.
pub fn close_change(step: Step) -> bool {
    step.definition.rules().any(|rule| kind_of(rule).closes_change())
}

/// The step's checks in words, for its prompt.
pub fn describe(step: Step) -> Option<Phrase> {
    let (words, config) = (step.change.words(), &step.change.workspace.config);
    let phrase = |check: Applied| {
        let phrase = check.kind.describe(check.occasion);
        if check.advisory { say!(words.check_advisory, phrase) } else { phrase }
    };
    let all = Phrase::join(
        of(step).filter(|check| !check.kind.is_off(config)).map(phrase).filter(|phrase| !phrase.is_empty()),
        words.semicolon,
    );
    (!all.is_empty()).then(|| say!(if config.advises() { words.advised } else { words.checked }, all))
}

/// Writes the skeleton of each document that the step needs and that is absent.
pub fn write_skeletons(step: Step) -> Result<()> {
    let mut skeletons = of(step).filter_map(|check| check.kind.skeleton());
    skeletons.try_for_each(|(file, sections)| document::write_skeleton(step.change, file, sections))
}
