//! The one door: every front end acts on a change through `perform`, and gets a value back.

mod actions;
mod adoption;
mod assess;
pub mod audit;
mod call;
pub mod claims;
mod complete;
mod effects;
mod elsewhere;
mod escalate;
pub mod lanes;
mod merging;
pub mod notice;
mod outcome;
mod present;
pub mod prove;
mod recovery;
mod reopening;
mod request;
mod settle;
pub mod testing;
pub mod turns;
pub mod upkeep;
pub mod views;

use anyhow::Result;

pub use self::{
    actions::start::preview,
    outcome::{Outcome, OutcomeKind, Response},
    recovery::recover,
    request::{Action, GivenAnswer, NewChange, Request},
};
use self::{
    actions::{advance, answer, changes, import, inspect, records, reopen, scenarios, show, start},
    call::{Call, Held},
};
use crate::{
    base::{
        code::Code,
        credentials, limits,
        problem::{Problem, has_code},
    },
    store::Workspace,
};

pub fn perform(workspace: &mut Workspace, request: &Request) -> Result<Response> {
    let request = &request.spelled_for(&workspace.project);
    for text in request.action.summaries() {
        limits::SUMMARY.admit("the text", text.len())?;
    }
    request.action.texts().into_iter().try_for_each(|text| credentials::refuse(text))?;
    // What can be refused without a project is, before one is made for it.
    match &request.action {
        Action::Start(new) => start::validate(workspace, new).and_then(|()| workspace.create())?,
        Action::Import(path) => {
            import::validate(workspace, request, path.as_deref()).and_then(|()| workspace.create())?;
        }
        _ => {}
    }
    match attempt(workspace, request) {
        Err(error) if elsewhere::is_misdirected(request, &error) => {
            Err(elsewhere::redirect(workspace, request, error.into()).into())
        }
        Err(error) if has_code(&error, Code::NoChange) => start_first(workspace, request)?.ok_or(error),
        response => response,
    }
}

/// `run STAGE` where there is no change yet starts one.
fn start_first(workspace: &mut Workspace, request: &Request) -> Result<Option<Response>> {
    let Some(new) = start::implied(workspace, request)? else { return Ok(None) };
    workspace.create()?;
    let notice = start::first(&mut Call::new(workspace, request), &new)?;
    let outcome = attempt(workspace, request)?.into_outcome();
    Ok(Some(Outcome { notices: vec![notice], ..outcome }.into()))
}

/// Imports where the project has sillyspec's state and no change of its own. Returns a line of notice.
pub fn import_on_first_use(workspace: &mut Workspace) -> Option<String> {
    import::is_due(&workspace.project).then(|| match perform(workspace, &Action::Import(None).into()) {
        Ok(response) => response.into_outcome().message.to_string(),
        Err(error) => format!("⚠ sillyspec's state was not imported: {}", Problem::from(error)),
    })
}

/// Every command that comes of it names the change.
fn attempt(workspace: &Workspace, request: &Request) -> Result<Response> {
    let call = &mut Call::new(workspace, request);
    let result = act(call).or_else(|error| error.downcast().map(|Held(outcome)| outcome.into()));
    let result = result.map(|response| match response {
        Response::Outcome(outcome) => outcome.warning(call.warnings.drain(..)).into(),
        Response::Notice(mut notice) => {
            notice.warnings.extend(call.warnings.drain(..).map(Into::into));
            notice.into()
        }
    });
    let Some(change) = &call.change else { return result };
    result.map(|response| response.addressed(change)).map_err(|error| {
        let mut problem = Problem::from(error);
        problem.address(change);
        problem.into()
    })
}

fn act(call: &mut Call) -> Result<Response> {
    Ok(match &call.request.action {
        Action::Show => show::show(call)?.into(),
        Action::Brief => show::brief(call)?.into(),
        Action::Start(new) => start::start(call, new)?.into(),
        Action::Import(path) => import::import(call, path.as_deref())?.into(),
        Action::Done(submission) => advance::submit(call, submission)?.into(),
        Action::Blocked(reason) => advance::block(call, reason)?.into(),
        Action::Skip(output) => advance::skip(call, output.clone())?.into(),
        Action::Reset => reopen::reset(call)?.into(),
        Action::Back { step, reason } => reopen::back(call, step, reason)?.into(),
        Action::Focus(task) => reopen::focus(call, task)?.into(),
        Action::Check => inspect::check(call)?.into(),
        Action::CompleteStage => inspect::complete_stage(call)?.into(),
        Action::Decide(json) => answer::decide(call, json)?.into(),
        Action::Answer(given) => answer::answer(call, given)?.into(),
        Action::Note { kind, text } => records::note(call, *kind, text)?.into(),
        Action::Remember(text) => records::remember(call, text)?.into(),
        Action::AddScenario { name, description, case } => {
            scenarios::add(call, name, description, case.clone())?.into()
        }
        Action::RunScenarios(names) => scenarios::run(call, names)?.into(),
        Action::WaiveScenario { name, reason } => scenarios::waive(call, name, reason)?.into(),
        Action::Switch => changes::switch(call)?.into(),
        Action::Claim { .. } => changes::claim(call)?.into(),
        Action::Release => changes::release(call)?.into(),
        Action::AddNeeds(others) => changes::add_needs(call, others)?.into(),
        Action::DropNeeds(others) => changes::drop_needs(call, others)?.into(),
        Action::Rename(name) => changes::rename(call, name)?.into(),
        Action::Remove => changes::remove(call)?.into(),
        Action::Abandon(reason) => changes::abandon(call, reason)?.into(),
    })
}
