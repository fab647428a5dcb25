//! The `command` check: a configured command passes, or fails, as the step expects.

use anyhow::Result;

use super::{
    Inspection, Kind, Runs, green,
    kind::{Finding, Occasion},
    red,
    suites::{self, not_configured},
};
use crate::{
    base::{
        phrase::{Phrase, say},
        text,
    },
    formats::{
        config::{self, Config, Purpose},
        stage::check::{CommandRule, Expect},
    },
    model::{CheckId, CheckResult},
    proof::{SuiteRun, analysis, old_tree},
    run::{Checkout, Reuse, RunResult, results},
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
            return say!(words.check_no_command, &self.name, suites::setting(&self.name).blank("command"));
        };
        let phrase = match self.expect {
            Expect::Fail if self.runs_tests() => words.check_red,
            Expect::Fail => words.check_fails,
            Expect::Pass
                if self.runs_tests()
                    && change.state.proof.comparison.iter().any(|seen| !seen.tests.already_failing.is_empty()) =>
            {
                words.check_no_new_failure
            }
            Expect::Pass => words.check_passes,
        };
        let took = results::last_duration(&change.workspace.project, suites);
        let took = took.map(|milliseconds| say!(words.last_took, text::duration(milliseconds)));
        say!(phrase, text::line(&config::shown(suites), 120 * suites.len().min(3))).and(took.unwrap_or_default())
    }

    fn judge(&self, _: Occasion, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
        match (self.runs_tests(), self.expect) {
            (true, Expect::Pass) => green::passing(inspection, checkout),
            (true, Expect::Fail) => red::failing(inspection, checkout),
            (false, _) => by_result(self, inspection, checkout),
        }
    }

    fn runs_tests(&self) -> bool {
        Purpose::of(&self.name) == Purpose::Tests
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

/// For a command that is not the project's tests.
fn by_result(rule: &CommandRule, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
    let (change, name) = (inspection.step.change, rule.name.as_str());
    let workspace = change.workspace;
    let Some(suites) = workspace.config.command(name) else { return Ok(not_configured(workspace, name).into()) };
    let reuse = match rule.expect {
        _ if rule.fresh => Reuse::Never,
        Expect::Pass => Reuse::PassOrRetry,
        Expect::Fail => Reuse::PassOrFailure,
    };
    let old = old_tree::of(change, checkout);
    let Some(all) = suites::run((name, suites), old.as_ref(), (inspection.runs, reuse), checkout)? else {
        return Ok(suites::not_run(name).into());
    };
    if rule.expect == Expect::Fail {
        let stray = all.iter().find(|run| ![RunResult::Failed, RunResult::Passed].contains(&run.ran.result));
        let unmet = stray.or(all.first().filter(|_| all.iter().all(|run| run.ran.result != RunResult::Failed)));
        let problem = match unmet {
            Some(run) => Some(run.ran.problem(&workspace.project, name)),
            None if all.is_empty() => Some(red::unaffected(name)),
            None => red::broken_build(name, inspection, checkout)?,
        };
        return Ok(Finding { problem, run: SuiteRun::evidence(&all), ..Finding::default() });
    }
    let old = old.filter(|_| Purpose::of(name) == Purpose::Analysis && inspection.runs != Runs::Always);
    let mut finding = Finding {
        run: SuiteRun::evidence(&all),
        held_as: all.is_empty().then_some(CheckResult::Unaffected),
        ..Finding::default()
    };
    for SuiteRun { command, ran, .. } in all.iter().filter(|run| run.ran.result != RunResult::Passed) {
        let is_old = match old
            .as_ref()
            .filter(|_| ran.result == RunResult::Failed)
            .map(|old| (old, analysis::recalled(workspace, old, ran)))
        {
            Some((_, Some(known))) if ran.run.reused => known,
            Some((old, _)) if inspection.runs == Runs::AsNeeded => {
                analysis::is_old(workspace, (name, command), checkout, old, ran)?
            }
            _ => false,
        };
        if !is_old {
            return Ok(Finding { problem: Some(ran.problem(&workspace.project, name)), ..finding });
        }
        finding.held_as = Some(CheckResult::Tolerated);
    }
    Ok(finding)
}
