//! The transition: every front end moves a change through `transition`, and gets a value back.

mod advance;
mod answer;
pub mod audit;
pub mod changes;
mod commit;
mod complete;
mod escalate;
pub mod import;
mod inspect;
pub mod notice;
mod outcome;
pub mod records;
mod reopen;
pub mod scenarios;
mod settle;
mod show;
mod start;
pub mod upkeep;
pub mod views;

use anyhow::Result;

pub use self::{
    answer::GivenAnswer,
    outcome::{Outcome, OutcomeKind},
    start::{NewChange, preview},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        limits,
        phrase::say,
        problem::{Problem, fail, has_code},
    },
    model::Submission,
    store::{Change, Workspace},
};

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The current change and its current stage and step are meant where these are absent.
    pub change: Option<String>,
    pub stage: Option<String>,
    pub step: Option<String>,
    pub action: Action,
}

#[derive(Debug, Clone, Default)]
pub enum Action {
    /// Print the step. With no stage, this is resume.
    #[default]
    Show,
    Start(NewChange),
    Done(Submission),
    /// The agent cannot finish the step, for this reason.
    Blocked(String),
    Skip(Option<String>),
    Reset,
    Back {
        step: String,
        reason: String,
    },
    /// Serve this task ahead of its turn.
    Focus(String),
    Check,
    CompleteStage,
    /// Questions, as JSON.
    Decide(String),
    Answer(GivenAnswer),
}

impl Action {
    fn texts(&self) -> Vec<&String> {
        match self {
            Self::Start(new) => vec![&new.goal],
            Self::Done(submission) => submission.output.iter().chain(&submission.no_change).collect(),
            Self::Skip(output) => output.iter().collect(),
            Self::Blocked(text) | Self::Back { reason: text, .. } | Self::Answer(GivenAnswer { note: text, .. }) => {
                vec![text]
            }
            _ => Vec::new(),
        }
    }
}

pub fn transition(workspace: &mut Workspace, request: &Request) -> Result<Outcome> {
    for text in request.action.texts() {
        limits::SUMMARY.admit("the text", text.len())?;
    }
    if let Action::Start(new) = &request.action {
        return start::start(workspace, new).map(Outcome::addressed);
    }
    match (apply(workspace, request), &request.stage) {
        (Err(error), Some(stage)) if has_code(&error, Code::NoChange) => {
            let Some(notice) = start::first_run(workspace, stage, request)? else { return Err(error) };
            let mut outcome = apply(workspace, request)?;
            outcome.notices.insert(0, notice);
            Ok(outcome)
        }
        (result, _) => result,
    }
}

fn apply(workspace: &Workspace, request: &Request) -> Result<Outcome> {
    let looks = matches!(request.action, Action::Show | Action::Check);
    let name = request.change.as_deref();
    let change = if looks { Change::open(workspace, name)? } else { Change::open_locked(workspace, name)? };
    let name = change.name.clone();
    act(change, request).map(Outcome::addressed).map_err(|error| {
        let mut problem = Problem::from(error);
        problem.address(&name);
        problem.into()
    })
}

fn act(change: Change, request: &Request) -> Result<Outcome> {
    let stage = request.stage.as_deref().map(|stage| change.stage_index(stage)).transpose()?;
    if change.state.abandoned && !matches!(request.action, Action::Reset | Action::Back { .. }) {
        let stage = &change.stages[change.current_stage().unwrap_or(0)].name;
        let fix = say!("Start another, or take it up again: `{0}`", Invocation::run(stage).flag("reset"));
        return fail(Code::Abandoned, format!("change {} was abandoned", change.name), fix);
    }
    if let Some(claim) = changes::claim_of_another(&change).filter(|_| !matches!(request.action, Action::Answer(_))) {
        return Ok(Outcome::held(&change, vec![claim]));
    }
    let step = request.step.as_deref();
    match &request.action {
        Action::Show | Action::Start(_) => show::show(change, stage),
        Action::Done(submission) => advance::submit(change, stage, step, submission, false),
        Action::Blocked(reason) => advance::submit(
            change,
            stage,
            step,
            &Submission { output: Some(reason.clone()), ..Submission::default() },
            true,
        ),
        Action::Skip(output) => advance::skip(change, stage, step, output.clone()),
        Action::Check => inspect::check(change),
        Action::CompleteStage => inspect::complete_stage(change, stage),
        Action::Reset => reopen::reset(change, stage),
        Action::Back { step, reason } => reopen::back(change, stage, step, reason),
        Action::Focus(task) => reopen::focus(change, task),
        Action::Decide(json) => answer::decide(change, json),
        Action::Answer(reply) => answer::answer(change, reply),
    }
}
