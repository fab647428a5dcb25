//! Everything that let a change through other than a check that held.

use serde::Serialize;

use crate::{
    base::{text, words::fill},
    model::{Answer, AnswerEffect, Channel, CheckResult},
    store::Change,
};

#[derive(Debug, Serialize)]
pub struct Exception {
    pub kind: &'static str,
    pub message: String,
}

pub fn of(change: &Change, answers: &[Answer]) -> Vec<Exception> {
    let (words, config) = (change.words(), &change.workspace.config);
    let mut all = Vec::new();
    let mut add = |kind, message: String| all.push(Exception { kind, message: text::line(&message, 600) });
    if config.advises() || change.state.start.pins.contains_key("checks") {
        add("advise", words.only_advised.to_owned());
    }
    if config.has_no_tests() {
        add("noTests", words.no_tests.to_owned());
    }
    if change.state.started_twice {
        add("startedTwice", words.started_twice.to_owned());
    }
    if !change.state.flaky.is_empty() {
        add("flaky", fill(words.flaky, &[&text::listed(&Vec::from_iter(&change.state.flaky), 10)]));
    }
    let passed_over = &change.state.start.stages[..change.state.start.passed_over.min(change.stages.len())];
    if !passed_over.is_empty() {
        add("passedOver", fill(words.stages_passed_over, &[&passed_over.join(words.comma)]));
    }
    let records = || change.steps().filter_map(|step| Some((step, step.record()?)));
    let counts = [
        ("imported", words.imported, records().filter(|(_, record)| record.imported).count()),
        ("adopted", words.adopted, change.state.start.adopted.len()),
    ];
    for (kind, phrase, count) in counts.into_iter().filter(|(.., count)| *count > 0) {
        add(kind, fill(phrase, &[&count.to_string()]));
    }
    for (step, record) in records() {
        for evidence in &record.evidence {
            match evidence.result {
                CheckResult::Excused => add(
                    "noChange",
                    fill(
                        words.excused,
                        &[step.key.as_str(), record.submission.no_change.as_deref().unwrap_or_default()],
                    ),
                ),
                CheckResult::Advised | CheckResult::Warned => {
                    add("warned", fill(words.warned, &[step.key.as_str(), words.check(&evidence.check)]));
                }
                _ => {}
            }
        }
    }
    for answer in answers {
        let (kind, what) = match &answer.effect {
            Some(AnswerEffect::Waive { step, checks }) => {
                ("waiver", fill(words.waived_check, &[&words.checks(checks, ", "), step.as_str()]))
            }
            Some(AnswerEffect::WaiveScenario(scenario)) => ("waiver", fill(words.waived_scenario, &[scenario])),
            Some(AnswerEffect::Pin(settings)) => {
                let changed = settings
                    .iter()
                    .map(|(key, value)| format!("{key} = {}", value.as_deref().unwrap_or(words.not_set)));
                ("settings", fill(words.changed_settings, &[&changed.collect::<Vec<_>>().join(", ")]))
            }
            _ if answer.channel == Channel::Relayed => ("relayed", format!("{} {}", answer.title, answer.value)),
            _ => continue,
        };
        let note =
            if answer.note.is_empty() { String::new() } else { format!(": \"{}\"", text::clip(&answer.note, 200)) };
        add(kind, format!("{what} ({}{note})", words.channel(answer.channel)));
    }
    all
}
