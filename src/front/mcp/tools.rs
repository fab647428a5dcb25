//! What each tool does. `tools.json` describes them.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::phrasing;
use crate::{
    base::{code::Code, files, limits, problem::fail, syntax::word},
    engine,
    engine::{
        Action, GivenAnswer, NewChange, Request,
        notice::Notice,
        records, scenarios,
        upkeep::customise,
        views::{
            decisions::Decisions,
            history::History,
            listing::{Changes, PlanView},
            reading,
            report::Report,
            status::ChangeView,
        },
    },
    formats::questions::is_inline,
    front::{
        render::{Output, Render},
        web::link,
    },
    model::{Case, Channel, Submission},
    run::Checkout,
    store::{Change, Workspace},
};

const LOG_EVENTS: usize = 100;

/// The arguments of every tool. The server has checked that a call uses only its own tool's.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Arguments {
    change: Option<String>,
    name: Option<String>,
    flow: Option<String>,
    goal: Option<String>,
    from: Option<String>,
    plan: Option<String>,
    needs: Vec<String>,
    stage: Option<String>,
    step: Option<String>,
    done: bool,
    output: Option<String>,
    verdict: Option<String>,
    no_change: Option<String>,
    skip: bool,
    blocked: Option<String>,
    back: Option<String>,
    reset: bool,
    task: Option<String>,
    id: Value,
    value: Value,
    note: Option<String>,
    note_file: Option<String>,
    input: Value,
    wait: bool,
    action: String,
    description: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    manual: Option<String>,
    reason: Option<String>,
    kind: Option<String>,
    text: String,
    what: String,
    key: String,
}

fn shown(value: &impl Render) -> Output {
    Output::of(value, phrasing::FORMAT)
}

pub fn call(workspace: &mut Workspace, folder: &Path, tool: &str, given: Arguments) -> Result<Output> {
    let (change, name) = (given.change.as_deref(), given.name.as_deref());
    let action = match tool {
        "start" => Action::Start(NewChange {
            name: given.name.unwrap_or_default(),
            flow: given.flow,
            goal: given.goal.unwrap_or_default(),
            from: given.from,
            plan: given.plan.map(|plan| inside(workspace, folder, &plan)).transpose()?,
            needs: given.needs,
        }),
        "run" => run_action(&given)?,
        "answer" => {
            let from_file =
                given.note_file.map(|file| read_inside(workspace, folder, &file, limits::SUMMARY)).transpose()?;
            let note = from_file.or(given.note).unwrap_or_default();
            Action::Answer(GivenAnswer {
                question: word(&given.id),
                value: word(&given.value),
                note,
                channel: Channel::Relayed,
            })
        }
        "decide" => match word(&given.input) {
            input if input == "result" => {
                let change = Change::open(workspace, change)?;
                return Ok(shown(&if given.wait {
                    Decisions::awaited(workspace, &change.name)?
                } else {
                    Decisions::of(&change)
                }));
            }
            input if is_inline(&input) => Action::Decide(input),
            file => Action::Decide(read_inside(workspace, folder, &file, limits::QUESTIONS)?),
        },
        "scenario" => return scenario(workspace, given),
        "note" if given.kind.as_deref() == Some("memory") => {
            return Ok(shown(&records::remember(workspace, change, &given.text)?));
        }
        "note" => {
            return Ok(shown(&records::note(workspace, change, given.kind.as_deref().unwrap_or("info"), &given.text)?));
        }
        "config" if given.value.is_null() => return Ok(shown(&customise::get(&workspace.project, Some(&given.key))?)),
        "config" => return Ok(shown(&customise::set(&workspace.project, &given.key, &word(&given.value))?)),
        _ if given.what == "check" => Action::Check,
        _ => return show(workspace, &given.what, change, name),
    };
    let asks = matches!(action, Action::Decide(_));
    let outcome =
        engine::transition(workspace, &Request { change: given.change, stage: given.stage, step: given.step, action })?;
    Ok(shown(&if asks { link::offer(workspace, outcome) } else { outcome }))
}

/// A host's file permissions do not cover this server, so it reads no file outside the project.
fn read_inside(workspace: &Workspace, folder: &Path, file: &str, limit: limits::Limit) -> Result<String> {
    files::read_required(&inside(workspace, folder, file)?, limit)
}

fn inside(workspace: &Workspace, folder: &Path, file: &str) -> Result<std::path::PathBuf> {
    let found = workspace.project.contained(folder.join(file));
    found.map_or_else(|| fail(Code::NoFile, format!("{file} is no file inside the project"), "Check the path."), Ok)
}

fn run_action(given: &Arguments) -> Result<Action> {
    let (output, no_change) = (given.output.clone(), given.no_change.clone());
    let mut actions = [
        given
            .done
            .then(|| Action::Done(Submission { output: output.clone(), verdict: given.verdict.clone(), no_change })),
        given.skip.then(|| Action::Skip(output.clone())),
        given.blocked.clone().map(Action::Blocked),
        given.back.clone().map(|step| Action::Back { step, reason: output.clone().unwrap_or_default() }),
        given.reset.then_some(Action::Reset),
        given.task.clone().map(Action::Focus),
    ]
    .into_iter()
    .flatten();
    match (actions.next(), actions.next()) {
        (Some(action), None) => Ok(action),
        (None, _) if output.is_none() && given.verdict.is_none() && given.no_change.is_none() => Ok(Action::Show),
        _ => fail(
            Code::Usage,
            "a report needs exactly one of done, skip, blocked, back, reset and task",
            "Send the call that the step ended with.",
        ),
    }
}

fn scenario(workspace: &Workspace, given: Arguments) -> Result<Output> {
    let (change, name) = (given.change.as_deref(), given.name.as_deref().unwrap_or_default());
    Ok(match given.action.as_str() {
        "add" => {
            let case = given.manual.map_or(
                Case::Command { name: given.command.unwrap_or_else(|| "test".to_owned()), args: given.args },
                Case::Manual,
            );
            shown(&scenarios::add(workspace, change, name, &given.description.unwrap_or_default(), case)?)
        }
        "run" => shown(&scenarios::run(workspace, change, given.name.as_slice())?),
        "waive" => shown(&scenarios::waive(workspace, change, name, &given.reason.unwrap_or_default())?),
        _ => shown(&reading::scenarios(&Change::open(workspace, change)?)),
    })
}

fn show(workspace: &Workspace, what: &str, change: Option<&str>, name: Option<&str>) -> Result<Output> {
    let change = || Change::open(workspace, change);
    Ok(match what {
        "knowledge" => shown(&reading::knowledge(&workspace.project, name)?),
        "changes" => shown(&Changes::of(workspace, false)?),
        "brief" => shown(&reading::brief(&change()?)?),
        "tasks" => shown(&PlanView::of(&change()?)?),
        "log" => shown(&History::of(&change()?, Some(LOG_EVENTS))?),
        "report" => shown(&Report::of(&change()?, &mut Checkout::new(workspace))?),
        "memory" => shown(&Notice::new(change()?.state.memory)),
        _ => shown(&ChangeView::of(&change()?)),
    })
}
