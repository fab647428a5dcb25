//! The project's tests at a step: what already failed is tolerated, and what the work broke is refused.

use anyhow::Result;

use super::{
    Inspection,
    kind::Finding,
    testing::{broken, tested, waivable},
};
use crate::{
    formats::{config::TEST, stage::check::Expect},
    model::{CheckResult, Comparison, Established},
    proof::{SuiteRun, Tested},
    run::{Checkout, RunResult},
    store::{Change, Step},
};

/// More of the tests that show a change are only counted.
const MOST_RECORDED: usize = 200;

fn recorded(comparison: &Comparison) -> Comparison {
    let mut recorded = comparison.clone();
    recorded.tests.shown.truncate(MOST_RECORDED);
    recorded.tests.shown_by_load_error.truncate(MOST_RECORDED);
    recorded.more_shown = comparison.shown_count() - recorded.tests.proving().count();
    recorded
}

/// The finding for these broken tests, which holds if there are none.
pub fn refusal(change: &Change, tested: &Tested, broken: Vec<String>) -> Finding {
    let problems = SuiteRun::refusals(&tested.runs, &change.workspace.project, TEST, &broken);
    // To waive a whole command for the whole change would leave nothing checked.
    let is_whole = tested.runs.iter().any(|run| broken.contains(&run.id()));
    Finding {
        run: SuiteRun::evidence(&tested.runs),
        tests: if is_whole { Vec::new() } else { waivable(change, broken) },
        established: Established { comparison: Some(recorded(&tested.proof.comparison)), ..Established::default() },
        ..Finding::of(problems)
    }
}

pub fn passing(inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
    let change = inspection.step.change;
    let tested = match tested(inspection, checkout)? {
        Ok(tested) => tested,
        Err(finding) => return Ok(*finding),
    };
    let mut broken = broken(change, tested);
    broken.extend(tested.runs.iter().filter(|run| run.ran.result == RunResult::NoTests).map(SuiteRun::id));
    let held_as = match () {
        () if tested.runs.is_empty() => Some(CheckResult::Unaffected),
        () => tested.runs.iter().any(|run| run.ran.result != RunResult::Passed).then_some(CheckResult::Tolerated),
    };
    Ok(Finding { held_as, ..refusal(change, tested, broken) })
}

/// Whether no later step is sure to run the tests.
pub fn are_last_run_at(step: Step) -> bool {
    // Tasks land in any order.
    let is_to_come = |other: &Step| match step.change.state.draft {
        Some(_) => *other != step && other.is_pending(),
        None => other.position > step.position,
    };
    let mut later = step.change.steps().filter(|other| is_to_come(other) && !other.definition.optional);
    !later.any(|later| later.definition.expects_of_tests() == Some(Expect::Pass))
}
