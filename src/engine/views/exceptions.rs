//! Everything that a reviewer should know beside the checks that held.

use indexmap::IndexMap;
use serde::Serialize;

use super::{
    files,
    proof::{self, ProofView},
};
use crate::{
    base::{text, words::fill},
    formats::config::TEST,
    model::{Answer, AnswerEffect, Channel, CheckId, CheckResult, Edits},
    run::Checkout,
    store::{Change, Step},
};

#[derive(Debug, Serialize)]
pub struct Exception {
    pub kind: &'static str,
    pub message: String,
}

impl Exception {
    fn new(kind: &'static str, message: &str) -> Self {
        Self { kind, message: text::line(message, 600) }
    }

    /// The others are ordinary, and only on record.
    pub fn deserves_a_look(&self) -> bool {
        !["relayed", "passedOver", "alreadyFailing", "commandAlreadyFailing", "noTestProof"].contains(&self.kind)
    }

    pub fn marked(&self) -> String {
        format!("{} {}", if self.deserves_a_look() { '⚠' } else { '·' }, self.message)
    }

    /// A report gives these whole, under headings of their own.
    pub fn is_about_tests(&self) -> bool {
        ["testsChanged", "alreadyFailing", "commandAlreadyFailing", "flaky"].contains(&self.kind)
    }
}

pub fn of(change: &Change, proof: &ProofView, edits: &Edits, answers: &[Answer]) -> Vec<Exception> {
    let answered = answers.iter().filter_map(|answer| of_answer(change, answer));
    [of_change(change), of_tests(change, proof), of_edits(change, edits), of_steps(change)]
        .into_iter()
        .flatten()
        .chain(answered)
        .collect()
}

/// This one takes a scan.
pub fn edited_since(change: &Change, checkout: &mut Checkout) -> Option<Exception> {
    let paths = files::edited_since(change, checkout).filter(|paths| !paths.is_empty())?;
    Some(Exception::new("editedSince", &fill(change.words().edited_since, &[&text::listed(&paths, 10)])))
}

fn of_change(change: &Change) -> Vec<Exception> {
    let (words, config, state) = (change.words(), &change.workspace.config, &change.state);
    let passed_over = &state.start.stages[..state.start.passed_over.min(change.stages.len())];
    let imported = change.steps().filter_map(Step::record).filter(|record| record.imported).count();
    let all = [
        ("advise", config.advises() || state.start.pins.contains_key("checks"), words.only_advised, String::new()),
        ("noTests", config.has_no_tests(), words.no_tests, String::new()),
        ("noTestProof", proof::predates_comparison(change), words.no_test_proof, String::new()),
        ("startedTwice", state.started_twice, words.started_twice, String::new()),
        ("flaky", !state.flaky.is_empty(), words.flaky, text::listed(&Vec::from_iter(&state.flaky), 10)),
        ("passedOver", !passed_over.is_empty(), words.stages_passed_over, passed_over.join(words.comma)),
        ("imported", imported > 0, words.imported, imported.to_string()),
        ("adopted", !state.start.adopted.is_empty(), words.adopted, state.start.adopted.len().to_string()),
    ];
    all.into_iter()
        .filter(|(_, holds, ..)| *holds)
        .map(|(kind, _, phrase, value)| Exception::new(kind, &fill(phrase, &[&value])))
        .collect()
}

fn of_tests(change: &Change, proof: &ProofView) -> Vec<Exception> {
    let words = change.words();
    let changed = proof.changes(words, 3).into_iter().map(|line| Exception::new("testsChanged", &line));
    let doubts = proof.comparison.iter().flat_map(|comparison| &comparison.doubts);
    let doubts = doubts.map(|doubt| Exception::new("uncompared", &fill(words.doubt_noted, &[&words.doubt(doubt)])));
    changed
        .chain(doubts)
        .chain(proof.known_failures(words).map(|said| Exception::new("alreadyFailing", &said)))
        .collect()
}

fn of_edits(change: &Change, edits: &Edits) -> Vec<Exception> {
    let words = change.words();
    let lists =
        [("unplannedFiles", words.unplanned_files, &edits.unplanned), ("markers", words.markers_added, &edits.markers)];
    let found = lists.into_iter().filter(|(.., list)| !list.is_empty());
    found.map(|(kind, phrase, list)| Exception::new(kind, &fill(phrase, &[&text::listed(list, 8)]))).collect()
}

fn of_steps(change: &Change) -> Vec<Exception> {
    let (words, mut all) = (change.words(), IndexMap::new());
    for (step, record) in change.steps().filter_map(|step| Some((step, step.record()?))) {
        for evidence in record.evidence.iter().filter(|evidence| evidence.result != CheckResult::Passed) {
            let (name, check) = (step.name(), words.check(&evidence.check));
            let (kind, message) = match (evidence.result, &record.submission.no_change) {
                (CheckResult::Excused, _) if evidence.check.is_about_frozen_tests() => continue,
                (CheckResult::Excused, Some(reason)) if evidence.check == CheckId::acceptance() => {
                    ("noTest", fill(words.excused_test, &[reason]))
                }
                (CheckResult::Excused, Some(reason)) if evidence.check == CheckId::task_files() => {
                    let tasks: Vec<_> =
                        step.tasks().map(|task| format!("{} ({})", task.title, text::listed(&task.files, 4))).collect();
                    ("taskFiles", fill(words.excused_tasks, &[&text::listed(&tasks, 3), reason]))
                }
                (CheckResult::Excused, Some(reason)) => ("noChange", fill(words.excused, &[&name, reason])),
                (CheckResult::Advised | CheckResult::Warned, _) => ("warned", fill(words.warned, &[&name, &check])),
                (CheckResult::Tolerated, _) if evidence.check != CheckId::plain(TEST) => {
                    ("commandAlreadyFailing", fill(words.failed_before, &[&check]))
                }
                _ => continue,
            };
            all.insert(message, kind);
        }
    }
    all.into_iter().map(|(message, kind)| Exception::new(kind, &message)).collect()
}

fn of_answer(change: &Change, answer: &Answer) -> Option<Exception> {
    let words = change.words();
    let (kind, what) = match &answer.effect {
        Some(AnswerEffect::Waive { step, checks, tests }) => {
            let name = change.step(step).map_or_else(|| step.stage().to_owned(), Step::name);
            ("waiver", fill(words.waived_check, &[&words.waived(checks, tests), &name]))
        }
        Some(AnswerEffect::WaiveScenario(scenario)) => ("waiver", fill(words.waived_scenario, &[scenario])),
        Some(AnswerEffect::Pin(settings)) => {
            let changed =
                settings.iter().map(|(key, value)| format!("{key} = {}", value.as_deref().unwrap_or(words.not_set)));
            ("settings", fill(words.changed_settings, &[&changed.collect::<Vec<_>>().join(", ")]))
        }
        _ if answer.channel == Channel::Relayed => ("relayed", format!("{} {}", answer.title, answer.value)),
        _ => return None,
    };
    let note = if answer.note.is_empty() { String::new() } else { format!(": \"{}\"", text::clip(&answer.note, 200)) };
    Some(Exception::new(kind, &format!("{what} ({}{note})", words.channel(answer.channel))))
}
