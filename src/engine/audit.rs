//! `audit`: what CI asks of a change. It trusts the journal and a fresh run, and no cursor or cached evidence.

use anyhow::Result;
use serde::Serialize;

use super::views::exceptions::{self, Exception};
use crate::{
    base::{code::Code, invocation::Invocation, name, phrase::say, problem::Problem, text},
    checks::{self, Assessment, Inspection, Runs, scenarios},
    model::{CheckId, CheckResult, Evidence, Submission},
    run::{Checkout, Reuse},
    store::{Change, Step, Workspace, approvals, journal, pins},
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
            None => workspace.store().open(name)?.name,
        };
        let change = workspace.store().replay(&name)?;
        let last = through.map_or(Ok(change.stages.len() - 1), |stage| change.stage_index(stage))?;
        let (covered, beyond): (Vec<_>, Vec<_>) = change.steps().partition(|step| step.stage <= last);
        let mut failures = unfinished(&change, last);
        failures.extend(unproved(&change, &covered));
        // A document that a later step is free to edit is judged where the change stands.
        let at = beyond.into_iter().find(|step| step.is_pending());
        for file in approvals::in_force(&change, at).into_keys().filter(|file| !approvals::is_approved(&change, file)) {
            let message = format!("{} changed after its approval", change.shown(file));
            failures.push(Problem::new(
                Code::ApprovalStale,
                message,
                say!("Restore it, or reopen the step that approves it with `{0}`.", Invocation::flagged("back")),
            ));
        }
        let mut evidence = Vec::new();
        if let Some(question) = pins::question(&change) {
            let fix = "Restore them, or have a person accept them while the change is open.";
            let problem = Problem::new(
                Code::SettingsChanged,
                "the settings differ from those that the change was checked with",
                fix,
            );
            failures.push(problem.with_detail(question.context.lines().map(str::to_owned).collect()));
        } else {
            evidence = run_closing_commands(&change, &covered, &mut failures)?;
        }
        for problem in &mut failures {
            problem.address(&name);
        }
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
    let done = || slots.iter().filter_map(|step| Some((step, step.record().filter(|record| !record.skipped)?)));
    let was_advised =
        done().any(|(_, record)| record.evidence.iter().any(|evidence| evidence.result == CheckResult::Advised));
    let bare = done().filter(|(step, record)| {
        record.evidence.is_empty()
            && (checks::need_evidence(**step) || (record.imported && !step.definition.checks.is_empty()))
    });
    let bare: Vec<_> = bare.map(|(step, _)| step.key.as_str()).collect();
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

fn run_closing_commands(change: &Change, steps: &[Step], failures: &mut Vec<Problem>) -> Result<Vec<Evidence>> {
    let checkout = &mut Checkout::new(change.workspace);
    let last = |wanted: fn(Step) -> bool| steps.iter().copied().rfind(|step| wanted(*step));
    let was_waived = |step: Step, id: &CheckId| {
        let mut evidence = step.record().into_iter().flat_map(|record| &record.evidence);
        evidence.any(|then| then.check == *id && then.result == CheckResult::Waived)
    };
    if last(scenarios::gate).is_some_and(|step| !was_waived(step, &scenarios::id())) {
        for (name, scenario) in change.state.scenarios.iter().filter(|(_, scenario)| !scenario.waived) {
            failures.extend(scenarios::run(change.workspace, name, scenario, checkout, Reuse::Never)?);
        }
    }
    let Some(step) = last(checks::close_change) else { return Ok(Vec::new()) };
    let inspection = Inspection { step, submission: &Submission::default(), runs: Runs::Always };
    let assessment = Assessment::of(inspection, checkout, |kind| kind.closes_change())?;
    failures
        .extend(assessment.failures.into_iter().filter(|(id, _)| !was_waived(step, id)).map(|(_, problem)| problem));
    Ok(assessment.evidence)
}
