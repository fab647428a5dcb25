//! The log, a line for each event.

use super::Render;
use crate::{
    base::{phrase::Phrase, syntax, text, words::Language},
    engine::views::history::History,
    model::{Completion, Entry, Event, Explanation, Submission},
};

impl Render for History {
    fn text(&self) -> Phrase {
        let line = |entry: &Entry| format!("{}  {}", text::time(entry.at), text::line(&describe(&entry.event), 500));
        Phrase::lines(self.events.iter().map(line))
    }
}

fn said(Submission { output, verdict, no_change, tests, tests_changed }: &Submission) -> String {
    let parts = [
        verdict.as_ref().map(|verdict| format!(" [{verdict}]")),
        no_change.as_ref().map(|reason| format!(" [no change: {reason}]")),
        (!tests.is_empty()).then(|| format!(" [tests: {}]", tests.join(", "))),
        tests_changed.as_ref().map(|reason| format!(" [tests changed: {reason}]")),
        output.as_ref().map(|output| format!(": {output}")),
    ];
    parts.into_iter().flatten().collect()
}

fn describe(event: &Event) -> String {
    match event {
        Event::Started(start) => format!("started the flow {} {}", start.flow, start.goal),
        Event::Began { step, .. } => format!("→ began {step}"),
        Event::Based { tree } => format!("based on commit {:.7}", tree.head.as_deref().unwrap_or("none")),
        Event::Explained(Explanation { reason, tests, files }) => {
            format!("⚠ changed {}: {reason}", text::listed(&[&tests[..], files].concat(), 5))
        }
        Event::Done(completion) => {
            let Completion { step, submission, evidence, imported, .. } = &**completion;
            let proof: Vec<_> = evidence.iter().map(|evidence| Language::En.words().evidence(evidence)).collect();
            let proof = if *imported {
                " (unproved)".to_owned()
            } else if proof.is_empty() {
                String::new()
            } else {
                format!(" ({})", proof.join("; "))
            };
            format!("✓ done {step}{proof}{}", said(submission))
        }
        Event::Skipped(completion) => format!("- skipped {}{}", completion.step, said(&completion.submission)),
        Event::Refused { step, checks, submission, .. } => {
            format!("✗ refused {step} ({}){}", Language::En.words().checks(checks, "; "), said(submission))
        }
        Event::Reviewed { step, submission } => format!("✗ reviewed {step}{}", said(submission)),
        Event::Reopened(reopening) => {
            format!("{} {} {}", if reopening.reset { "reset to" } else { "reopened" }, reopening.step, reopening.reason)
        }
        Event::Asked { question } => format!("asked {}: {}", question.id, question.title),
        Event::Answered(answer) => {
            format!(
                "answered {}: {} ({}) {}",
                answer.question,
                answer.value,
                syntax::word(&answer.channel),
                answer.note
            )
        }
        Event::Noted { kind, text } => format!("note {}: {text}", syntax::word(kind)),
        Event::Flaked { tests } => format!("⚠ flaky: {}", tests.join(", ")),
        Event::Remembered { text } => format!("replaced the memory ({} characters)", text.chars().count()),
        Event::ScenarioAdded { scenario, .. } => format!("added a case to scenario {scenario}"),
        Event::ScenarioRan { scenario, passed: true, .. } => format!("✓ scenario {scenario} passed"),
        Event::ScenarioRan { scenario, .. } => format!("✗ scenario {scenario} failed"),
        Event::Focused { .. } => "picked a task to run alone".to_owned(),
        Event::Assigned { .. } => "took a task to its own worktree".to_owned(),
        Event::Shifted { .. } => "took in another change's edits".to_owned(),
        Event::Needs { changes } => format!("needs [{}]", changes.join(", ")),
        Event::Claimed(worker) => format!("claimed by {}", worker.name),
        Event::Renamed { from } => format!("renamed from {from}"),
        Event::Released => "released".to_owned(),
        Event::Abandoned { reason } => format!("abandoned {reason}"),
        Event::Finished { .. } => "✓ finished".to_owned(),
    }
}
