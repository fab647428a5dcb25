//! Where a change stands.

use chrono::Utc;
use serde::Serialize;

use super::{
    exceptions::{self, Exception},
    proof::ProofView,
};
use crate::{
    base::{
        invocation::Invocation,
        phrase::Phrase,
        project::Project,
        text,
        words::{Language, Words, fill},
    },
    model::{ChangeStatus, Evidence, QuestionView, StageStatus, StepStatus, Time},
    prompt::waiting,
    run::job::board,
    store::{Change, Step, schedule},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeView {
    pub change: String,
    pub id: String,
    pub flow: String,
    pub goal: String,
    pub status: ChangeStatus,
    pub current_stage: Option<String>,
    pub stages: Vec<StageView>,
    pub proof: ProofView,
    pub exceptions: Vec<Exception>,
    pub questions: Vec<QuestionView>,
    pub blocked_by: Vec<String>,
    pub claimed_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running: Option<Running>,
    pub next: Option<Invocation>,
    /// The open questions, with the commands that answer them.
    #[serde(skip)]
    pub waiting: Phrase,
    #[serde(skip)]
    pub language: Language,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StageView {
    pub stage: String,
    pub title: String,
    pub status: StageStatus,
    pub passed_over: bool,
    pub done: usize,
    pub total: usize,
    pub steps: Vec<StepView>,
    #[serde(skip)]
    pub language: Language,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StepView {
    pub id: String,
    pub name: String,
    pub status: StepStatus,
    pub current: bool,
    pub optional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// It was imported, so nothing was checked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unproved: bool,
}

/// A run that is under way.
#[derive(Debug, Serialize)]
pub struct Running {
    pub name: String,
    pub command: String,
    pub since: Time,
}

impl Running {
    pub fn of(project: &Project) -> Option<Self> {
        board::under_way(project).map(|order| Self {
            command: order.command.shown(),
            name: order.name,
            since: order.given_at.into(),
        })
    }

    pub fn line(&self, words: &Words) -> String {
        let seconds = (Utc::now() - self.since).num_seconds();
        fill(words.running, &[&text::line(&self.name, 80), &format!("{seconds}s")])
    }
}

impl StageView {
    pub fn of(change: &Change, stage: usize) -> Self {
        let current = change.current().map(|step| step.key);
        let line = |step: Step| {
            let record = step.record();
            StepView {
                id: step.id().to_owned(),
                name: step.name(),
                status: step.status(),
                current: current == Some(step.key),
                optional: step.definition.optional,
                at: record.map(|record| record.at),
                output: record.and_then(|record| record.submission.output.clone()),
                verdict: record.and_then(|record| record.submission.verdict.clone()),
                evidence: record.map_or_default(|record| record.evidence.clone()),
                unproved: record.is_some_and(|record| record.imported),
            }
        };
        let steps: Vec<_> = change.steps_of(stage).map(line).collect();
        Self {
            stage: change.stages[stage].name.clone(),
            title: change.stages[stage].title.clone(),
            status: change.stage_status(stage),
            passed_over: change.is_passed_over(stage) && steps.iter().all(|step| step.at.is_none()),
            done: change.progress(stage).0,
            total: steps.len(),
            steps,
            language: change.workspace.config.language,
        }
    }
}

impl ChangeView {
    pub fn of(change: &Change) -> Self {
        let (state, questions, proof) = (&change.state, change.questions(), ProofView::of(change));
        let current_stage =
            change.current_stage().filter(|_| !state.abandoned).map(|stage| change.stages[stage].name.clone());
        Self {
            change: change.name.clone(),
            id: change.id().to_owned(),
            flow: state.start.flow.clone(),
            goal: state.start.goal.clone(),
            status: change.status(),
            next: current_stage.as_ref().map(|stage| Invocation::run(stage).on(&change.name)),
            current_stage,
            stages: (0..change.stages.len()).map(|stage| StageView::of(change, stage)).collect(),
            exceptions: exceptions::of(change, &proof, &state.proof.edits, &state.answers),
            proof,
            waiting: if questions.is_empty() { Phrase::default() } else { waiting::all(change, &questions) },
            questions: questions.iter().map(QuestionView::from).collect(),
            blocked_by: schedule::blockers(change).into_iter().map(|(name, _)| name.to_owned()).collect(),
            running: Running::of(&change.workspace.project),
            claimed_by: state.claim.as_ref().map(|claim| claim.name.clone()),
            language: change.workspace.config.language,
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = (&StageView, &StepView)> {
        self.stages.iter().flat_map(|stage| stage.steps.iter().map(move |step| (stage, step)))
    }
}
