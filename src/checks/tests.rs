//! The project's tests at a step: what already failed is tolerated, and what the work broke is refused.

use anyhow::Result;

use super::{
    Inspection, Runs,
    kind::Finding,
    suites::{self, not_configured},
    witnessed,
};
use crate::{
    formats::{
        acceptance::Need,
        config::{Command, TEST},
        stage::{Rule, check::Expect},
    },
    model::{CheckId, CheckResult, Comparison, Established},
    proof::{self, SuiteRun, Tested, old_tree},
    run::{Checkout, Job, Reuse, RunResult, results},
    store::{Change, Step, acceptance::AcceptanceList},
};

/// More of the tests that show a change are only counted.
const MOST_RECORDED: usize = 200;

/// The comparison that the step's checks share, or why there is none.
pub fn tested<'a>(inspection: Inspection<'a>, checkout: &mut Checkout) -> Result<Result<&'a Tested, &'a Finding>> {
    let tested = match inspection.tested.get() {
        Some(known) => known,
        None => obtain(inspection, checkout).map(|fresh| inspection.tested.get_or_init(|| fresh))?,
    };
    Ok(tested.as_ref())
}

fn obtain(Inspection { step, runs, .. }: Inspection, checkout: &mut Checkout) -> Result<Result<Tested, Finding>> {
    let (change, workspace) = (step.change, step.change.workspace);
    let Some(suites) = workspace.config.command(TEST) else { return Ok(Err(not_configured(workspace, TEST).into())) };
    let runs = if step.state().waived.contains(&CheckId::plain(TEST)) { Runs::Never } else { runs };
    let is_fresh =
        step.definition.rules().any(|rule| matches!(rule, Rule::Command(rule) if rule.name == TEST && rule.fresh));
    let old = old_tree::of(change, checkout);
    // An item that must stay as it is may have its test in a suite that the work does not touch.
    let keeps = |rule| AcceptanceList::of(change, rule).items.iter().any(|item| item.need == Need::Kept);
    let scope = old.as_ref().filter(|_| suites.len() == 1 || !step.definition.acceptance_rule().is_some_and(keeps));
    let reuse = if is_fresh { Reuse::Never } else { Reuse::PassOrFailure };
    let Some(mut all) = suites::run((TEST, suites), scope, (runs, reuse), checkout)? else {
        return Ok(Err(not_run(change, suites)));
    };
    let weighed =
        |runs: &[SuiteRun], proof| witnessed::weigh(step, Tested { runs: runs.to_vec(), old: old.clone(), proof });
    if let Some(known) = proof::recalled(workspace, old.as_ref(), &all).map(|proof| weighed(&all, proof)) {
        let are_reused = all.iter().all(|run| run.ran.run.reused);
        let failing = if step.definition.expects_of_tests() == Some(Expect::Fail) {
            unwritten(change, &known)
        } else {
            broken(change, &known)
        };
        if runs == Runs::Never || (failing.is_empty() && (are_reused || known.proof.comparison.doubts.is_empty())) {
            return Ok(Ok(known));
        }
        // What failed on this very tree may have failed for a reason outside it.
        for run in all.iter_mut().filter(|run| run.ran.run.reused) {
            let job = Job { name: TEST, command: &run.command, args: &[], reuse: Reuse::Pass };
            if let Some(failed) = run.narrowed_to(&workspace.project, &failing)
                && checkout.retry(job, &failed)?.is_none()
            {
                run.ran = checkout.run(job)?;
            }
        }
    }
    let known = proof::recalled(workspace, old.as_ref(), &all)
        .filter(|proof| proof.comparison.doubts.is_empty() || old.is_none());
    let proof = match known {
        Some(proof) => proof,
        None if runs == Runs::Never || checkout.is_disturbed() => return Ok(Err(not_run(change, suites))),
        None => proof::compared(workspace, TEST, checkout, old.as_ref(), &all)?,
    };
    checkout.flaky.extend(proof.comparison.tests.flaky.iter().cloned());
    Ok(Ok(weighed(&all, proof)))
}

/// A waiver is then for the tests that failed last, where that is known.
fn not_run(change: &Change, suites: &[Command]) -> Finding {
    let project = &change.workspace.project;
    let latest = suites
        .iter()
        .filter_map(|command| Some(SuiteRun::of(command, suites.len(), results::latest(project, command)?)));
    let tests = latest.filter(|run| !run.is_unread()).flat_map(|run| run.tests(project));
    let known = change.state.proof.comparison.iter().flat_map(|comparison| &comparison.tests.already_failing);
    let known: Vec<_> = known.chain(&change.state.proof.waived).collect();
    let failed = tests.filter(|test| test.outcome.is_failure() && !known.contains(&&test.id)).map(|test| test.id);
    Finding { tests: waivable(change, failed.collect()), ..suites::not_run(TEST).into() }
}

/// The tests that were written to prove the change are waived only when nothing else fails.
fn waivable(change: &Change, failed: Vec<String>) -> Vec<String> {
    let (own, others): (Vec<_>, Vec<_>) =
        failed.into_iter().partition(|id| change.state.proof.red_tests().any(|red| red == id));
    if others.is_empty() { own } else { others }
}

/// The broken tests that nobody has waived.
pub fn broken(change: &Change, tested: &Tested) -> Vec<String> {
    tested.findings().broken.iter().filter(|id| !change.state.proof.waived.contains(*id)).cloned().collect()
}

fn unwritten(change: &Change, tested: &Tested) -> Vec<String> {
    broken(change, tested).into_iter().filter(|id| !tested.proof.written.contains(id)).collect()
}

pub fn recorded(comparison: &Comparison) -> Comparison {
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
        Err(finding) => return Ok(finding.clone()),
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
    let mut later = step.onwards().skip(1).filter(|later| !later.definition.optional);
    !later.any(|later| later.definition.expects_of_tests() == Some(Expect::Pass))
}
