//! The `command` check: a configured command passes, or fails, as the step expects.

use anyhow::Result;

use super::{
    Inspection, Kind,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
    },
    formats::{
        config::{Config, Purpose, detect},
        stage::check::{CommandRule, Expect},
    },
    model::CheckId,
    run::{
        Checkout, Job, RunResult, {self},
    },
    store::Workspace,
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
        let Some(command) = change.workspace.config.command(&self.name) else {
            return say!(words.check_no_command, &self.name, setting(&self.name).blank("command"));
        };
        let phrase = if self.expect == Expect::Fail { words.check_fails } else { words.check_passes };
        let took = run::last_duration(&change.workspace.project, &self.name);
        let took = took.map(|milliseconds| say!(words.last_took, text::duration(milliseconds)));
        say!(phrase, text::line(&command.run, 120)).and(took.unwrap_or_default())
    }

    fn judge(&self, occasion: Occasion, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
        let workspace = occasion.change.workspace;
        let (config, project, name) = (&workspace.config, &workspace.project, self.name.as_str());
        let Some(command) = config.command(name) else { return Ok(not_configured(workspace, name).into()) };
        let job = Job { name, command, args: &[], reuse: inspection.reuse && !self.fresh };
        let ran = checkout.run(job)?;
        let problem = match (self.expect, ran.result, config.command_for(Purpose::Build)) {
            (Expect::Fail, RunResult::Failed, Some((build, command))) if build != name => {
                let built = checkout.run(Job { name: build, command, ..job })?;
                let fix = "A broken build is no failing test. Make the project build, so that only the new test fails.";
                (built.result != RunResult::Passed).then(|| Problem {
                    code: Code::BuildFailed,
                    fix: fix.into(),
                    ..built.problem(project, build)
                })
            }
            (Expect::Pass, RunResult::Passed, _) | (Expect::Fail, RunResult::Failed, _) => None,
            _ => Some(ran.problem(project, name)),
        };
        Ok(Finding { problem, run: Some(ran.run), ..Finding::default() })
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
