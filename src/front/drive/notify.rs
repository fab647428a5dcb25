//! Telling somebody, through `drive.notify`, that they are needed or that a run has ended.

use std::io::{Seek, Write};

use anyhow::{Result, bail};
use serde_json::json;

use super::{driver::Watcher, orders::Orders};
use crate::{
    base::{code::Code, problem::Problem},
    engine::{Outcome, OutcomeKind},
    run::{
        log,
        process::{self, Ending, Launch},
    },
    store::Workspace,
};

const SECONDS: u64 = 60;

/// A command that fails is only a warning.
pub fn tell(
    workspace: &Workspace,
    orders: &Orders,
    change: Option<&str>,
    news: Result<&Outcome, &Problem>,
    watcher: &dyn Watcher,
) {
    // Whoever interrupts a run knows of it.
    let is_news = !orders.notify.is_empty() && !news.is_err_and(|problem| problem.code == Code::Interrupted);
    if is_news && let Err(error) = send(workspace, &orders.notify, change, news) {
        watcher.line(&format!("⚠ drive.notify failed: {error:#}"));
    }
}

fn send(workspace: &Workspace, command: &str, change: Option<&str>, ended: Result<&Outcome, &Problem>) -> Result<()> {
    let (event, failures) = match ended {
        Ok(outcome) if outcome.outcome == OutcomeKind::Complete => ("finished", &[][..]),
        Ok(outcome) if outcome.questions.is_empty() && outcome.failures.is_empty() => ("stopped", &[][..]),
        Ok(outcome) => ("waiting", &outcome.failures[..]),
        Err(problem) => ("error", std::slice::from_ref(problem)),
    };
    let (project, outcome) = (&workspace.project, ended.ok());
    let said = json!({
        "event": event,
        "project": project.name(),
        "change": change,
        "message": outcome.map_or_default(|outcome| outcome.message.to_string()),
        "questions": outcome.map_or(&[][..], |outcome| &outcome.questions),
        "failures": failures,
    });
    let (mut input, (_, path, output)) = (tempfile::tempfile_in(project.runtime(""))?, log::create(project, "notify")?);
    writeln!(input, "{said}").and_then(|()| input.rewind())?;
    let errors = output.try_clone()?;
    let launch =
        Launch { line: command, args: &[], variables: &[], folder: &project.root, input: Some(input), output, errors };
    match process::run(workspace, "drive.notify", SECONDS, launch, drop)? {
        Ending::Exited(0) => Ok(()),
        _ => bail!("see {}", project.shown(&path)),
    }
}
