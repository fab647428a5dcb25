//! A change's account of itself, for a pull request.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::{exceptions, status::ChangeView};
use crate::{
    base::text,
    checks::scenarios::statuses,
    model::{Case, Event, Fingerprint, NoteKind, QuestionKind, Scenario, ScenarioStatus},
    run::Checkout,
    store::{Change, journal},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub status: ChangeView,
    /// The fingerprint that fresh evidence has.
    pub tree: Option<Fingerprint>,
    pub files: Vec<String>,
    pub decisions: Vec<String>,
    pub scenarios: Vec<ScenarioView>,
    /// Issues, errors, adverse reviews and blocked steps that were put on record.
    pub issues: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ScenarioView {
    pub name: String,
    pub description: String,
    pub status: ScenarioStatus,
    pub cases: Vec<String>,
}

pub fn scenarios(change: &Change, checkout: &mut Checkout) -> Vec<ScenarioView> {
    let case = |case: &Case| match case {
        Case::Command { name, args } => {
            args.iter().fold(name.clone(), |line, arg| format!("{line} {}", text::quoted(arg)))
        }
        Case::Manual(steps) => format!("{}: {steps}", change.words().manual),
    };
    let line = |(name, scenario, status): (&String, &Scenario, _)| ScenarioView {
        name: name.clone(),
        description: scenario.description.clone(),
        status,
        cases: scenario.cases.iter().map(case).collect(),
    };
    statuses(change, checkout).into_iter().map(line).collect()
}

impl Report {
    pub fn of(change: &Change, checkout: &mut Checkout) -> Result<Self> {
        let (mut answers, mut issues, mut obstacles) = (Vec::new(), Vec::<String>::new(), HashMap::<_, usize>::new());
        journal::replay(&change.journal(), |entry| match entry.event {
            Event::Answered(answer) => {
                if let Some(&at) = obstacles.get(&answer.question.to_string()) {
                    issues[at] = format!("{} → {}", issues[at], answer.value);
                }
                answers.push(answer);
            }
            Event::Noted { kind: NoteKind::Issue | NoteKind::Error, text } => issues.push(text),
            Event::Reviewed { step, submission } => issues.push(format!(
                "{step} ({}): {}",
                submission.verdict.unwrap_or_default(),
                submission.output.unwrap_or_default()
            )),
            Event::Asked { question } if question.kind == QuestionKind::Obstacle => {
                obstacles.insert(question.id.to_string(), issues.len());
                issues.push(format!("{} {}", question.title, question.context));
            }
            _ => {}
        })?;
        let decided =
            answers.iter().filter(|answer| matches!(answer.kind, QuestionKind::Decision | QuestionKind::Packages));
        Ok(Self {
            status: ChangeView { exceptions: exceptions::of(change, &answers), ..ChangeView::of(change) },
            tree: checkout.fingerprint().ok(),
            files: files(change, checkout).unwrap_or_default(),
            decisions: decided
                .map(|answer| format!("{} → {} {}", answer.title, answer.label, answer.note).trim_end().to_owned())
                .collect(),
            scenarios: scenarios(change, checkout),
            issues,
        })
    }
}

/// What the change edited: up to now, or up to its end once it is finished.
fn files(change: &Change, checkout: &mut Checkout) -> Result<Vec<String>> {
    let (work, now) = checkout.tree()?;
    let Some(base) = &change.state.base else { return Ok(Vec::new()) };
    let last = change.steps().rev().find_map(|step| step.state().spans.last()).filter(|_| change.state.finished);
    let end = last
        .filter(|(_, ended)| work.has_commit_of(ended))
        .map(|(_, ended)| work.recall(ended, &change.journal()))
        .transpose()?;
    Ok(work
        .edits(&work.recall(base, &change.journal())?, end.as_ref().unwrap_or(now))?
        .into_iter()
        .map(|edit| edit.path)
        .collect())
}
