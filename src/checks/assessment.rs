//! What a step's checks come to, all together.

use std::cell::OnceCell;

use anyhow::Result;
use indexmap::IndexSet;

use super::{
    Inspection, Kind, Runs,
    applied::{self, Applied},
    kind::{Finding, Weighing},
};
use crate::{
    base::problem::{Problem, distinct},
    model::{CheckId, CheckResult, Established, Evidence, Explanation, Submission},
    run::Checkout,
    specs::merge::SpecConflict,
    store::Step,
};

/// What a person would have to waive.
#[derive(Debug, Clone, Default)]
pub struct Waiver {
    pub checks: Vec<CheckId>,
    pub tests: IndexSet<String>,
}

#[derive(Debug, Default)]
pub struct Assessment {
    /// The checks that let the step through, and how.
    pub evidence: Vec<Evidence>,
    pub established: Established,
    /// The checks that do not.
    pub failures: Vec<(CheckId, Problem)>,
    pub waiver: Waiver,
    pub warnings: Vec<String>,
    /// New third-party packages that nobody authorised.
    pub unplanned: Vec<String>,
    pub conflicts: Vec<SpecConflict>,
    pub explanation: Option<Explanation>,
    /// All else holds, and a person is to weigh the changed tests.
    pub weighing: Option<Weighing>,
    /// One of the failures is a command that ran and failed.
    pub has_failed_run: bool,
}

/// A fault of the machine ends the call, so that it costs no attempt. Where the check only warns, or nothing may run,
/// it is a failure like any other: that is how a step can still be reported as blocked, and the check waived.
fn finding(check: &Applied, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
    let finding = match check.kind.judge(check.occasion, inspection, checkout).map_err(Problem::from) {
        Ok(finding) => finding,
        Err(problem) if check.kind.runs_commands() && !problem.is_of_machine() => return Err(problem.into()),
        Err(problem) => problem.into(),
    };
    let Some(fault) = finding.problem.clone().filter(Problem::is_of_machine) else { return Ok(finding) };
    let config = &check.occasion.change.workspace.config;
    if inspection.runs == Runs::Never || check.advisory || config.advises() || check.kind.is_off(config) {
        return Ok(Finding { is_excused: false, ..finding });
    }
    Err(fault.into())
}

impl Assessment {
    /// Evaluates the step's checks that `wanted` picks. The only error is an interrupt or a fault of the machine.
    pub fn of(
        step: Step,
        (submission, runs): (&Submission, Runs),
        checkout: &mut Checkout,
        wanted: impl Fn(&dyn Kind) -> bool,
    ) -> Result<Self> {
        let checks: Vec<_> = applied::of(step).filter(|check| wanted(check.kind)).collect();
        let is_waived = |check: &Applied| step.state().waived.contains(&check.kind.id(check.occasion));
        let judge = |check: &Applied, tested: &OnceCell<_>, checkout: &mut Checkout| {
            let runs = if is_waived(check) { Runs::Never } else { runs };
            finding(check, Inspection { step, submission, runs, tested }, checkout)
        };
        let run_all = |checkout: &mut Checkout| {
            let tested = OnceCell::new();
            let all = checks
                .iter()
                .map(|check| check.kind.runs_commands().then(|| judge(check, &tested, checkout)).transpose());
            all.collect::<Result<Vec<_>>>()
        };
        // An audit speaks of the tree that it found, and leaves no evidence for a later one.
        let ran = if runs == Runs::Always { run_all(checkout) } else { checkout.steadily(run_all) }?;
        let mut assessment = Self::default();
        for (check, ran) in checks.iter().zip(ran) {
            let finding = ran.map_or_else(|| judge(check, &OnceCell::new(), checkout), Ok)?;
            assessment.weigh(check, is_waived(check), finding);
        }
        // The person is asked once, when nothing else is left to change.
        if assessment.failures.len() > 1
            && let Some(weighing) = assessment.weighing.take()
        {
            assessment.failures.retain(|(id, _)| *id != CheckId::old_tests());
            assessment.waiver.tests.retain(|id| !weighing.tests.contains(id));
        }
        Ok(assessment)
    }

    fn weigh(&mut self, check: &Applied, is_waived: bool, finding: Finding) {
        let (config, id) = (&check.occasion.change.workspace.config, check.kind.id(check.occasion));
        self.explanation = self.explanation.take().or(finding.explanation);
        let result = match finding.problem {
            _ if check.kind.is_off(config) => CheckResult::Off,
            None => finding.held_as.unwrap_or(CheckResult::Passed),
            _ if is_waived => CheckResult::Waived,
            _ if finding.is_excused => CheckResult::Excused,
            Some(problem) if check.advisory || config.advises() => {
                let message = problem.message.to_string();
                self.warnings.extend((!self.warnings.contains(&message)).then_some(message));
                if check.advisory { CheckResult::Warned } else { CheckResult::Advised }
            }
            Some(problem) => {
                self.unplanned.extend(finding.packages);
                self.conflicts.extend(finding.conflicts);
                self.has_failed_run |= finding.run.is_some_and(|run| run.has_failed());
                self.weighing = self.weighing.take().or(finding.weighing);
                self.waiver.checks.extend(finding.tests.is_empty().then(|| id.clone()));
                self.waiver.tests.extend(finding.tests);
                return self
                    .failures
                    .extend([problem].into_iter().chain(finding.others).map(|problem| (id.clone(), problem)));
            }
        };
        let (own, Established { comparison, red, ties, .. }) = (&mut self.established, finding.established);
        (own.comparison, own.ties) = (own.comparison.take().or(comparison), own.ties.take().or(ties));
        own.red.extend(red);
        self.evidence.extend((!finding.is_silent).then_some(Evidence { check: id, result, run: finding.run }));
    }

    pub fn problems(&self) -> Vec<Problem> {
        distinct(self.failures.iter().map(|(_, problem)| problem.clone()))
    }

    pub fn failed(&self) -> Vec<CheckId> {
        self.failures.iter().map(|(id, _)| id.clone()).collect::<IndexSet<_>>().into_iter().collect()
    }
}
