//! `audit`: what CI asks of a change. It trusts the journal and a fresh run, and no cursor or cached evidence.

use anyhow::Result;
use serde::Serialize;

use super::views::{exceptions, exceptions::Exception};
use crate::{
    base::{code::Code, invocation::Invocation, name, phrase::say, problem::Problem, text},
    checks::{Inspection, scenarios},
    formats::stage::{Rule, check::Expect},
    model::{CheckResult, Evidence, Submission},
    run::Checkout,
    store::{Change, Step, Workspace, journal},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub change: String,
    pub passed: bool,
    pub through: String,
    /// The commands that were run just now.
    pub evidence: Vec<Evidence>,
    pub failures: Vec<Problem>,
    pub exceptions: Vec<Exception>,
}

impl Audit {
    pub fn of(workspace: &Workspace, name: Option<&str>, through: Option<&str>) -> Result<Self> {
        let name = match name.filter(|name| name::is_valid(name) && workspace.project.journal(name).exists()) {
            Some(name) => name.to_owned(),
            None => Change::open(workspace, name)?.name,
        };
        let change = Change::replayed(workspace, &name)?;
        let last = through.map_or(Ok(change.stages.len() - 1), |stage| change.stage_index(stage))?;
        let (covered, beyond) = change.slots.split_at(change.slots.partition_point(|slot| slot.stage <= last));
        let mut failures = unfinished(&change, last);
        failures.extend(unproved(&change, covered));
        // A document that a later step is free to edit is judged where the change stands.
        let at = beyond.iter().find(|slot| change.is_pending(slot));
        for file in change.approvals_in_force(at).into_keys().filter(|file| !change.is_approved(file)) {
            let message = format!("{} changed after its approval", change.shown(file));
            failures.push(Problem::new(
                Code::ApprovalStale,
                message,
                say!("Restore it, or reopen the step that approves it with `{0}`.", Invocation::flagged("back")),
            ));
        }
        let mut evidence = Vec::new();
        if let Some(question) = change.settings_question() {
            let fix = "Restore them, or have a person accept them while the change is open.";
            let problem = Problem::new(
                Code::SettingsChanged,
                "the settings differ from those that the change was checked with",
                fix,
            );
            failures.push(problem.with_detail(question.context.lines().map(str::to_owned).collect()));
        } else {
            evidence = run_closing_commands(&change, covered, &mut failures)?;
        }
        failures.iter_mut().for_each(|problem| problem.address(&name));
        let exceptions = exceptions::of(&change, &journal::answers(&change.journal())?);
        Ok(Self {
            change: name,
            passed: failures.is_empty(),
            through: change.stages[last].name.clone(),
            evidence,
            failures,
            exceptions,
        })
    }
}

fn unfinished(change: &Change, last: usize) -> Vec<Problem> {
    let open: Vec<_> =
        (0..=last).filter(|&stage| !change.is_complete(stage)).map(|stage| &change.stages[stage].name).collect();
    let fix = say!("Finish it: `{0}`", Invocation::resume().on(&change.name));
    let problems = [
        change
            .state
            .abandoned
            .then(|| Problem::new(Code::Abandoned, "the change was abandoned", "Take it up again, or leave it out.")),
        (!open.is_empty())
            .then(|| Problem::new(Code::Unfinished, format!("unfinished: {}", text::listed(&open, 10)), fix)),
    ];
    problems.into_iter().flatten().collect()
}

fn unproved(change: &Change, slots: &[Step]) -> Vec<Problem> {
    let done = || slots.iter().filter_map(|slot| Some((slot, change.record(slot).filter(|record| !record.skipped)?)));
    let was_advised =
        done().any(|(_, record)| record.evidence.iter().any(|evidence| evidence.result == CheckResult::Advised));
    let is_checked = |slot| {
        change
            .step(slot)
            .checks
            .iter()
            .any(|check| !check.if_exists && !matches!(check.rule, Rule::Document(_) | Rule::Approved(_)))
    };
    let bare = done().filter(|(slot, record)| {
        record.evidence.is_empty() && (is_checked(slot) || (record.imported && !change.step(slot).checks.is_empty()))
    });
    let bare: Vec<_> = bare.map(|(slot, _)| &slot.key).collect();
    let fix = say!("Reopen the first of them with `{0}`, and do them with the checks on.", Invocation::flagged("back"));
    let problems = [
        (was_advised || change.state.start.pins.contains_key("checks")).then(|| {
            Problem::new(
                Code::OnlyAdvised,
                "the checks only advised, so nothing is proved",
                say!("Set `checks = \"enforce\"`, and redo the steps with `{0}`.", Invocation::flagged("reset")),
            )
        }),
        (!bare.is_empty())
            .then(|| Problem::new(Code::Unproved, format!("done with no evidence: {}", text::listed(&bare, 10)), fix)),
    ];
    problems.into_iter().flatten().collect()
}

/// Commands marked `fresh` ask about the world outside the tree, such as this very CI run, and are left out.
fn run_closing_commands(change: &Change, slots: &[Step], failures: &mut Vec<Problem>) -> Result<Vec<Evidence>> {
    let is_closing =
        |rule: &Rule| matches!(rule, Rule::Command(command) if command.expect == Expect::Pass && !command.fresh);
    let has = |slot: &&Step, wanted: &dyn Fn(&Rule) -> bool| change.step(slot).rules().any(wanted);
    let checkout = &mut Checkout::new(change.workspace);
    let was_waived = |slot: &Step, label: &str| {
        change.record(slot).is_some_and(|record| {
            record.evidence.iter().any(|then| then.check == label && then.result == CheckResult::Waived)
        })
    };
    let gate =
        slots.iter().rev().find(|slot| has(slot, &|rule| matches!(rule, Rule::Scenarios(rule) if !rule.defined)));
    if gate.is_some_and(|slot| !was_waived(slot, "scenarios")) {
        for (name, scenario) in change.state.scenarios.iter().filter(|(_, scenario)| !scenario.waived) {
            failures.extend(scenarios::run(change.workspace, name, scenario, checkout, false)?);
        }
    }
    let Some(slot) = slots.iter().rev().find(|slot| has(slot, &is_closing)) else {
        return checkout.finish().map(|()| Vec::new());
    };
    let assessment =
        Inspection { change, slot, submission: &Submission::default(), reuse: false }.assess(checkout, is_closing)?;
    failures.extend(
        assessment.failures.into_iter().filter(|(label, _)| !was_waived(slot, label)).map(|(_, problem)| problem),
    );
    Ok(assessment.evidence)
}
