//! A change's account of itself, for a pull request.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::{exceptions, files, proof::ProofView, status::ChangeView};
use crate::{
    base::text,
    checks::scenarios::statuses,
    model::{Case, Event, Fingerprint, NoteKind, QuestionKind, Scenario, ScenarioStatus},
    run::Checkout,
    store::{Change, Step},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub status: ChangeView,
    /// The fingerprint that fresh evidence has.
    pub tree: Option<Fingerprint>,
    pub files: Vec<String>,
    /// The lines that each of those gained and lost, and how many files are not listed.
    pub lines: Vec<(usize, usize)>,
    pub more_files: usize,
    #[serde(skip)]
    pub flaky: Vec<String>,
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
        change.replay(|entry| match entry.event {
            Event::Answered(answer) => {
                if let Some(&at) = obstacles.get(&answer.question.to_string()) {
                    issues[at] = format!("{} → {}", issues[at], answer.label);
                }
                answers.push(answer);
            }
            Event::Noted { kind: NoteKind::Issue | NoteKind::Error, text } => issues.push(text),
            Event::Reviewed { step, submission } => issues.push(format!(
                "{} ({}): {}",
                change.step(&step).map_or_else(|| step.stage().to_owned(), Step::name),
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
        let (mut status, edits) = (ChangeView::of(change), files::edited(change, checkout).unwrap_or_default());
        status.proof = ProofView::whole(change);
        status.exceptions = exceptions::of(change, &status.proof, &edits, &answers);
        status.exceptions.extend(exceptions::edited_since(change, checkout));
        Ok(Self {
            status,
            tree: checkout.fingerprint().ok(),
            lines: edits.files.iter().map(|file| (file.added, file.removed)).collect(),
            more_files: edits.count - edits.files.len(),
            files: edits.files.into_iter().map(|file| file.path).collect(),
            flaky: change.state.flaky.iter().cloned().collect(),
            decisions: decided
                .map(|answer| {
                    format!("{} → {} ({})", answer.title, answer.label, answer.note).trim_end_matches(" ()").to_owned()
                })
                .collect(),
            scenarios: scenarios(change, checkout),
            issues,
        })
    }
}
