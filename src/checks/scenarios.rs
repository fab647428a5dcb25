//! The `scenarios` check, and running a scenario's cases.

use anyhow::Result;

use super::{
    Inspection, Kind,
    kind::{Finding, Occasion},
    suites::not_configured,
};
use crate::{
    base::{
        code::Code,
        invocation::{Argument, Invocation},
        phrase::{Phrase, say},
        problem::{Problem, fail},
        text,
        words::{refusals, tell},
    },
    formats::stage::{Rule, check::ScenariosRule},
    model::{Case, CheckId, Scenario, ScenarioStatus},
    run::{Checkout, Job, Reuse, RunResult},
    store::{Change, Step, Workspace},
};

pub fn none() -> Problem {
    let add = Invocation::of("scenario").word("add").word("NAME").option("command", "test").with(Argument::Rest);
    let fix = say!(refusals().add_scenario, add.blank(refusals().selecting_arguments));
    Problem::new(Code::NoScenario, refusals().no_scenario, fix)
}

/// Each scenario with its status. The work tree is scanned only if some result depends on it.
pub fn statuses<'c>(change: &'c Change, checkout: &mut Checkout) -> Vec<(&'c String, &'c Scenario, ScenarioStatus)> {
    let scenarios = &change.state.scenarios;
    let needs_tree = scenarios.values().any(|scenario| scenario.ran.is_some() || scenario.observed.is_some());
    let tree = needs_tree.then(|| checkout.fingerprint().ok()).flatten();
    scenarios.iter().map(|(name, scenario)| (name, scenario, scenario.status(tree.as_ref()))).collect()
}

pub fn id() -> CheckId {
    CheckId::plain("scenarios")
}

impl Kind for ScenariosRule {
    fn id(&self, _: Occasion) -> CheckId {
        id()
    }

    fn applies(&self, occasion: Occasion) -> bool {
        !occasion.if_exists || !occasion.change.state.scenarios.is_empty()
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        let words = occasion.change.words();
        if self.defined { words.check_scenario_exists } else { words.check_scenarios }.into()
    }

    fn judge(&self, occasion: Occasion, _: Inspection, checkout: &mut Checkout) -> Result<Finding> {
        match (occasion.change.state.scenarios.is_empty(), self.defined) {
            (true, _) => Err(none().into()),
            (false, true) => Ok(Finding::holds()),
            (false, false) => require_passes(occasion.change, checkout).map(|()| Finding::holds()),
        }
    }
}

/// Whether the step needs every scenario to pass.
pub fn gate(step: Step) -> bool {
    step.definition.rules().any(|rule| matches!(rule, Rule::Scenarios(rule) if !rule.defined))
}

pub(super) fn require_passes(change: &Change, checkout: &mut Checkout) -> Result<()> {
    let tree = checkout.fingerprint()?;
    let statuses = change.state.scenarios.iter().map(|(name, scenario)| (name, scenario.status(Some(&tree))));
    let open: Vec<_> = statuses
        .filter(|(_, status)| !status.holds())
        .map(|(name, status)| format!("{name} ({})", change.words().scenario(status)))
        .collect();
    if open.is_empty() {
        return Ok(());
    }
    let message = tell!(scenarios_open, text::listed(&open, 20));
    fail(Code::ScenariosOpen, message, say!(refusals().run_scenarios, Invocation::of("scenario").word("run")))
}

/// Runs the scenario's command cases, and returns why the first that failed did.
pub fn run(
    workspace: &Workspace,
    name: &str,
    scenario: &Scenario,
    checkout: &mut Checkout,
    reuse: Reuse,
) -> Result<Option<Problem>> {
    for case in &scenario.cases {
        let Case::Command { name: command_name, args } = case else { continue };
        let problem = match workspace.config.command(command_name) {
            None => not_configured(workspace, command_name),
            Some(suites) => {
                // The arguments pick tests of one suite, and the others may well reject them.
                let run = |command| checkout.run(Job { name: command_name, command, args, reuse });
                let all = suites.iter().map(run).collect::<Result<Vec<_>>>()?;
                let failed = all.iter().find(|ran| !ran.failures.is_empty());
                let none_passed = all.iter().all(|ran| ran.result != RunResult::Passed);
                let unmet = all.iter().find(|ran| ran.result != RunResult::Passed && (none_passed || args.is_empty()));
                let Some(ran) = failed.or(unmet) else { continue };
                ran.problem(&workspace.project, command_name)
            }
        };
        return Ok(Some(Problem { message: say!(refusals().of_scenario, name, problem.message), ..problem }));
    }
    Ok(None)
}
