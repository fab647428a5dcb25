//! Telling somebody, through `drive.notify`, how a run has ended.

use std::io::{Seek, Write};

use anyhow::{Result, bail};
use serde_json::json;

use crate::{
    base::problem::Problem,
    engine::{Outcome, OutcomeKind},
    run::{
        log,
        process::{self, Ending, Launch},
    },
    store::Workspace,
};

const SECONDS: u64 = 60;

pub fn send(workspace: &Workspace, command: &str, change: &str, ended: Result<&Outcome, &Problem>) -> Result<()> {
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
        "message": outcome.map(|outcome| outcome.message.to_string()).unwrap_or_default(),
        "questions": outcome.map_or(&[][..], |outcome| &outcome.questions),
        "failures": failures,
    });
    let (mut input, (_, path, output)) = (tempfile::tempfile_in(project.runtime(""))?, log::create(project, "notify")?);
    writeln!(input, "{said}").and_then(|()| input.rewind())?;
    let errors = output.try_clone()?;
    let launch =
        Launch { line: command, args: &[], variables: &[], folder: &project.root, input: Some(input), output, errors };
    match process::run(workspace, "drive.notify", SECONDS, launch)? {
        Ending::Exited(0) => Ok(()),
        _ => bail!("see {}", project.shown(&path)),
    }
}
