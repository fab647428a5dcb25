//! The `command` check: a configured command passes, or fails, as the step expects.

use anyhow::Result;

use super::{
    Inspection, Kind, Runs,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        pattern,
        phrase::{Phrase, say},
        problem::Problem,
        text,
    },
    formats::{
        config::{self, Command, Config, Purpose, detect},
        stage::check::{CommandRule, Expect},
    },
    model::{CheckId, Run, Tree},
    run::{Checkout, Job, Ran, Reuse, RunResult, results},
    store::{Change, Workspace},
};

impl Kind for CommandRule {
    fn id(&self, _: Occasion) -> CheckId {
        match self.expect {
            Expect::Pass => CheckId::plain(&self.name),
            Expect::Fail => CheckId::new("failing", &[&self.name]),
        }
    }

    fn applies(&self, occasion: Occasion) -> bool {
        !occasion.if_exists || occasion.change.workspace.config.command(&self.name).is_some()
    }

    fn describe(&self, Occasion { change, .. }: Occasion) -> Phrase {
        let words = change.words();
        let Some(suites) = change.workspace.config.command(&self.name) else {
            return say!(words.check_no_command, &self.name, setting(&self.name).blank("command"));
        };
        let phrase = if self.expect == Expect::Fail { words.check_fails } else { words.check_passes };
        let took = results::last_duration(&change.workspace.project, suites);
        let took = took.map(|milliseconds| say!(words.last_took, text::duration(milliseconds)));
        say!(phrase, text::line(&config::shown(suites), 120 * suites.len().min(3))).and(took.unwrap_or_default())
    }

    fn judge(&self, occasion: Occasion, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
        let workspace = occasion.change.workspace;
        let (config, project, name) = (&workspace.config, &workspace.project, self.name.as_str());
        let Some(suites) = config.command(name) else { return Ok(not_configured(workspace, name).into()) };
        let wanted = if self.expect == Expect::Fail { RunResult::Failed } else { RunResult::Passed };
        let Some(all) = run_suites(name, suites, wanted, self.fresh, inspection, checkout)? else {
            let fix = say!("Send `{0}` to run it.", Invocation::flagged("done"));
            return Ok(Problem::new(Code::NotRun, format!("{name} has not run on this work tree"), fix).into());
        };
        let Some(run) = all.iter().map(|ran| ran.run.clone()).reduce(Run::and) else {
            let fix = "Write the test where one of them finds it, or add its folder to that suite's `paths`.";
            let unaffected = Problem::new(
                Code::CommandPassed,
                format!("no suite of {name} depends on what changed, so none fails"),
                fix,
            );
            return Ok(Finding {
                problem: (wanted == RunResult::Failed).then_some(unaffected),
                is_unaffected: true,
                ..Finding::default()
            });
        };
        let broken = all.iter().find(|ran| ran.result != wanted && ran.result != RunResult::Passed);
        let problem = match broken.or(all.first().filter(|_| all.iter().all(|ran| ran.result != wanted))) {
            Some(ran) => Some(ran.problem(project, name)),
            None if wanted == RunResult::Failed => broken_build(name, inspection, checkout)?,
            None => None,
        };
        Ok(Finding { problem, run: Some(run), ..Finding::default() })
    }

    fn runs_commands(&self) -> bool {
        true
    }

    fn is_off(&self, config: &Config) -> bool {
        config.is_off(&self.name)
    }

    /// A `fresh` command asks about the world outside the tree, such as the very CI run that audits.
    fn closes_change(&self) -> bool {
        self.expect == Expect::Pass && !self.fresh
    }
}

/// The result of each suite that the change affects. `None` if one is not known, and may not be run.
fn run_suites(
    name: &str,
    suites: &[Command],
    wanted: RunResult,
    is_fresh: bool,
    inspection: Inspection,
    checkout: &mut Checkout,
) -> Result<Option<Vec<Ran>>> {
    let reuse = match wanted {
        _ if is_fresh || inspection.runs == Runs::Always => Reuse::Never,
        RunResult::Passed => Reuse::PassOrRetry,
        _ => Reuse::PassOrFailure,
    };
    let mut all = Vec::new();
    for command in suites {
        let job = Job { name, command, args: &[], reuse };
        match inspection.runs {
            Runs::AsNeeded | Runs::Never if !is_affected(inspection.step.change, command, checkout) => {}
            Runs::Never => all.push(checkout.recall(job)?),
            _ => all.push(Some(checkout.run(job)?)),
        }
    }
    Ok(all.into_iter().collect())
}

/// Edits that were uncommitted when the change began count too, and so does anything that cannot be told.
fn is_affected(change: &Change, command: &Command, checkout: &mut Checkout) -> bool {
    let (Some(scope), Some(base)) = (command.scope(), &change.state.base) else { return true };
    let Ok((work, now)) = checkout.tree() else { return true };
    let committed = Tree { head: base.head.clone(), ..Tree::default() };
    work.changes(&committed, now)
        .map_or(true, |changes| changes.iter().any(|file| !file.by_command && pattern::matches(&scope, &file.path)))
}

fn broken_build(name: &str, inspection: Inspection, checkout: &mut Checkout) -> Result<Option<Problem>> {
    let workspace = inspection.step.change.workspace;
    let Some((build, suites)) = workspace.config.command_for(Purpose::Build).filter(|(build, _)| *build != name) else {
        return Ok(None);
    };
    let all = run_suites(build, suites, RunResult::Passed, false, inspection, checkout)?.unwrap_or_default();
    let fix = "A broken build is no failing test. Make the project build, so that only the new test fails.";
    let broken = all.iter().find(|ran| ran.result != RunResult::Passed);
    Ok(broken.map(|ran| Problem { code: Code::BuildFailed, fix: fix.into(), ..ran.problem(&workspace.project, build) }))
}

fn setting(name: &str) -> Invocation {
    Invocation::set(&format!("commands.{name}"))
}

pub fn not_configured(workspace: &Workspace, name: &str) -> Problem {
    let detected = detect::commands(&workspace.project.root).into_iter().find(|(detected, _)| *detected == name);
    let set = setting(name);
    let set = detected.map_or_else(|| set.clone().blank("command"), |(_, run)| set.clone().word(&run));
    let fix = say!("Set it with `{0}`, or to `false` if the project has none. The user is then asked to confirm.", set);
    Problem::new(Code::NoCommand, format!("no `{name}` command is configured"), fix)
}
