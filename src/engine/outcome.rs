//! What the engine returns.

use serde::Serialize;

use super::notice::Notice;
use crate::{
    base::{invocation::Invocation, phrase::Phrase, problem::Problem},
    engine::{notice::Exit, views::report::Report},
    model::{Question, QuestionView},
    prompt::{self, waiting},
    store::{Change, Step},
};

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Response {
    /// Where the change now stands.
    Outcome(Box<Outcome>),
    /// From an action that does not move it.
    Notice(Notice),
}

impl From<Outcome> for Response {
    fn from(outcome: Outcome) -> Self {
        Self::Outcome(Box::new(outcome))
    }
}

impl From<Notice> for Response {
    fn from(notice: Notice) -> Self {
        Self::Notice(notice)
    }
}

impl Response {
    pub fn into_outcome(self) -> Outcome {
        match self {
            Self::Outcome(outcome) => *outcome,
            Self::Notice(Notice { message, failures, exit, .. }) => {
                Outcome { message, failures, exit, ..Outcome::default() }
            }
        }
    }

    pub(super) fn addressed(self, change: &str) -> Self {
        match self {
            Self::Notice(notice) => {
                Notice { message: notice.message.addressed(change), ..notice }.with("change", change).into()
            }
            Self::Outcome(mut outcome) => {
                let Outcome { message, closing, prompt, next, failures, .. } = &mut *outcome;
                [message, closing].into_iter().chain(prompt).for_each(|phrase| phrase.address(change));
                if let Some(next) = next {
                    next.address(change);
                }
                for problem in failures {
                    problem.address(change);
                }
                Self::Outcome(outcome)
            }
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OutcomeKind {
    #[default]
    Step,
    Complete,
    Refused,
    Waiting,
    Error,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub outcome: OutcomeKind,
    pub change: Option<String>,
    pub stage: Option<String>,
    pub step: Option<StepPosition>,
    /// What happened, ahead of any prompt.
    #[serde(skip_serializing_if = "Phrase::is_empty")]
    pub message: Phrase,
    pub prompt: Option<Phrase>,
    pub next: Option<Invocation>,
    pub failures: Vec<Problem>,
    pub questions: Vec<QuestionView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// The change's report, where the finished step asks for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Box<Report>>,
    /// Where a person can answer the questions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// What to do next, in words, where no prompt says it.
    #[serde(skip)]
    pub closing: Phrase,
    #[serde(skip)]
    pub project: String,
    #[serde(skip)]
    pub exit: Exit,
}

#[derive(Debug, Serialize)]
pub struct StepPosition {
    pub id: String,
    pub index: usize,
    pub total: usize,
    pub name: String,
    pub optional: bool,
}

impl Outcome {
    /// The same outcome as another kind, with that kind's exit code.
    pub fn ending_as(self, kind: OutcomeKind) -> Self {
        let exit = match kind {
            OutcomeKind::Step => Exit::Success,
            OutcomeKind::Complete => Exit::Complete,
            OutcomeKind::Refused => Exit::Refused,
            OutcomeKind::Waiting => Exit::Waiting,
            OutcomeKind::Error => Exit::Error,
        };
        Self { outcome: kind, exit, ..self }
    }

    pub(super) fn about(change: &Change, step: Option<Step>) -> Self {
        let position = |step: Step| {
            let (index, total) = prompt::number(step);
            StepPosition {
                id: step.id().to_owned(),
                index,
                total,
                name: step.name(),
                optional: step.definition.optional,
            }
        };
        let stage = step.map(|step| step.stage).or_else(|| change.current_stage());
        Self {
            change: Some(change.name.clone()),
            stage: stage.map(|stage| change.stages[stage].name.clone()),
            step: step.map(position),
            project: change.workspace.project.name(),
            ..Self::default()
        }
    }

    pub(super) fn refused(change: &Change, step: Option<Step>, failures: Vec<Problem>) -> Self {
        Self { failures, ..Self::about(change, step) }.ending_as(OutcomeKind::Refused)
    }

    /// Waiting for something other than an answer.
    pub(super) fn held(change: &Change, reasons: Vec<Problem>) -> Self {
        Self::refused(change, change.current(), reasons).ending_as(OutcomeKind::Waiting)
    }

    pub(super) fn waiting(change: &Change, questions: &[Question]) -> Self {
        Self::held(change, Vec::new()).asking(change, questions)
    }

    pub(super) fn asking(self, change: &Change, questions: &[Question]) -> Self {
        Self {
            next: questions.first().map(|question| waiting::next(change, question)),
            closing: if self.prompt.is_some() { Phrase::default() } else { waiting::all(change, questions) },
            questions: questions.iter().map(QuestionView::from).collect(),
            ..self
        }
    }

    pub(super) fn then(self, lead: impl Into<Phrase>, next: Invocation) -> Self {
        Self { closing: Phrase::lines([lead.into(), next.clone().into()]), next: Some(next), ..self }
    }

    /// Puts a line ahead of what is already said.
    pub(super) fn led_by(self, line: impl Into<Phrase>) -> Self {
        Self { message: Phrase::lines([line.into(), self.message]), ..self }
    }

    /// The call did what it was asked, whatever comes next.
    pub(super) fn recorded(self) -> Self {
        let outcome = if self.outcome == OutcomeKind::Waiting && self.prompt.is_some() {
            OutcomeKind::Step
        } else {
            self.outcome
        };
        Self { exit: Exit::Success, outcome, ..self }
    }

    pub(super) fn warning(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    pub fn error(problem: Problem) -> Self {
        Self { failures: vec![problem], ..Self::default() }.ending_as(OutcomeKind::Error)
    }
}
