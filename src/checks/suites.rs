//! Running a command's suites for a check.

use anyhow::Result;

use super::kind::Runs;
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::Problem,
        words::{refusals, tell},
    },
    formats::config::{Command, detect},
    model::Tree,
    proof::{SuiteRun, edits},
    run::{Checkout, Job, Reuse},
    store::Workspace,
};

/// The result of each suite that the work affects, or of every suite where there is no old tree to tell that by.
/// `None` if one is not known, and may not be run.
pub fn run(
    (name, suites): (&str, &[Command]),
    old: Option<&Tree>,
    (runs, reuse): (Runs, Reuse),
    checkout: &mut Checkout,
) -> Result<Option<Vec<SuiteRun>>> {
    let mut all = Vec::new();
    for command in suites {
        let job = Job { name, command, args: &[], reuse: if runs == Runs::Always { Reuse::Never } else { reuse } };
        let ran = match runs {
            Runs::AsNeeded | Runs::Never if !is_affected(command, old, checkout) => continue,
            Runs::Never => checkout.recall(job)?,
            _ => Some(checkout.run(job)?),
        };
        all.push(ran.map(|ran| SuiteRun::of(command, suites.len(), ran)));
    }
    Ok(all.into_iter().collect())
}

fn is_affected(command: &Command, old: Option<&Tree>, checkout: &mut Checkout) -> bool {
    let (Some(old), Some(_), Ok((work, now))) = (old, &command.paths, checkout.tree()) else { return true };
    edits::between(work, old, now).map_or(true, |edits| edits.iter().any(|edit| command.depends_on(&edit.path)))
}

pub fn not_run(name: &str) -> Problem {
    let fix = say!(refusals().send_to_run, Invocation::flagged("done"));
    Problem::new(Code::NotRun, tell!(not_run, name), fix)
}

pub fn setting(name: &str) -> Invocation {
    Invocation::set(&format!("commands.{name}"))
}

pub fn not_configured(workspace: &Workspace, name: &str) -> Problem {
    let detected = detect::commands(&workspace.project.root).into_iter().find(|(detected, _)| *detected == name);
    let set = setting(name);
    let set = detected.map_or_else(|| set.clone().blank("command"), |(_, run)| set.clone().word(&run));
    let fix = say!(refusals().set_command, set);
    Problem::new(Code::NoCommand, tell!(no_command, name), fix)
}
