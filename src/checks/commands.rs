//! The `command` check.

use anyhow::Result;

use super::{Finding, Inspection};
use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::Problem},
    formats::{
        config::detect,
        stage::check::{CommandRule, Expect},
    },
    run::{Checkout, Job, RunResult},
    store::Workspace,
};

pub(super) fn check(inspection: &Inspection, rule: &CommandRule, checkout: &mut Checkout) -> Result<Finding> {
    let workspace = inspection.change.workspace;
    let (config, project, name) = (&workspace.config, &workspace.project, rule.name.as_str());
    let Some(command) = config.command(name) else {
        return Ok(Finding { problem: Some(not_configured(workspace, name)), run: None });
    };
    let job = Job { name, command, args: &[], reuse: inspection.reuse && !rule.fresh };
    let outcome = checkout.run(job)?;
    let problem = match (rule.expect, outcome.result) {
        (Expect::Pass, RunResult::Passed) => None,
        (Expect::Fail, RunResult::Failed) => {
            let build = config.command("build").filter(|_| name != "build");
            let built = build.map(|command| checkout.run(Job { name: "build", command, ..job })).transpose()?;
            built.filter(|built| built.result != RunResult::Passed).map(|built| Problem {
                code: Code::BuildFailed,
                fix: "A broken build is no failing test. Make the project build, so that only the new test fails."
                    .into(),
                ..built.problem(project, "build")
            })
        }
        _ => Some(outcome.problem(project, name)),
    };
    Ok(Finding { problem, run: Some(outcome.run) })
}

pub fn not_configured(workspace: &Workspace, name: &str) -> Problem {
    let detected = detect::commands(&workspace.project.root).into_iter().find(|(detected, _)| *detected == name);
    let set = Invocation::set(&format!("commands.{name}"));
    let set = detected.map_or_else(|| set.clone().blank("command"), |(_, run)| set.clone().word(&run));
    let fix = say!("Set it with `{0}`, or to `false` if the project has none. The user is then asked to confirm.", set);
    Problem::new(Code::NoCommand, format!("no `{name}` command is configured"), fix)
}
