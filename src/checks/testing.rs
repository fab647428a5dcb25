//! Getting the comparison that a step's checks share, with no run made for nothing.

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
    model::CheckId,
    proof::{self, SuiteRun, Tested, old_tree},
    run::{Checkout, Job, Reuse},
    store::{Change, Step, acceptance::AcceptanceList},
};

/// The comparison, or why there is none.
pub fn tested<'a>(inspection: Inspection<'a>, checkout: &mut Checkout) -> Result<Result<&'a Tested, Box<Finding>>> {
    let tested = match inspection.tested.get() {
        Some(known) => known,
        None => obtain(inspection, checkout).map(|fresh| inspection.tested.get_or_init(|| fresh))?,
    };
    Ok(tested.as_ref().map_err(Clone::clone))
}

/// An item that must stay as it is may have its test in a suite that the work does not touch.
fn needs_every_suite(step: Step) -> bool {
    let list = step.definition.acceptance_rule().map(|rule| AcceptanceList::of(step.change, rule));
    list.is_some_and(|list| list.items.iter().any(|item| item.need == Need::Kept))
}

fn obtain(Inspection { step, runs, .. }: Inspection, checkout: &mut Checkout) -> Result<Result<Tested, Box<Finding>>> {
    let (change, workspace) = (step.change, step.change.workspace);
    let Some(suites) = workspace.config.command(TEST) else {
        return Ok(Err(Box::new(not_configured(workspace, TEST).into())));
    };
    let runs = if step.state().waived.contains(&CheckId::plain(TEST)) { Runs::Never } else { runs };
    let is_fresh =
        step.definition.rules().any(|rule| matches!(rule, Rule::Command(rule) if rule.name == TEST && rule.fresh));
    let (old, reuse) = (old_tree::of(change, checkout), if is_fresh { Reuse::Never } else { Reuse::PassOrFailure });
    let scope = old.as_ref().filter(|_| !needs_every_suite(step));
    let Some(mut all) = suites::run((TEST, suites), scope, (runs, reuse), checkout)? else {
        return Ok(Err(not_run(change, suites).into()));
    };
    let weighed =
        |runs: &[SuiteRun], proof| witnessed::weigh(step, Tested { runs: runs.to_vec(), old: old.clone(), proof });
    if let Some(known) = proof::recalled(workspace, old.as_ref(), &all).map(|proof| weighed(&all, proof)) {
        let mut failing = broken(change, &known);
        failing
            .retain(|id| step.definition.expects_of_tests() != Some(Expect::Fail) || !known.proof.written.contains(id));
        // What made a copy fail may have been mended along with whatever made the suite run again.
        let stands = all.iter().all(|run| run.ran.run.reused) || known.proof.comparison.doubts.is_empty();
        if runs == Runs::Never || (failing.is_empty() && stands) {
            change.note_failures_without(&known.proof.without);
            return Ok(Ok(known));
        }
        try_again(change, &mut all, &failing, checkout)?;
    }
    let proof = match proof::recalled(workspace, old.as_ref(), &all) {
        Some(proof) if proof.comparison.doubts.is_empty() || old.is_none() => proof,
        _ if runs == Runs::Never || checkout.is_disturbed() => return Ok(Err(not_run(change, suites).into())),
        _ => proof::compared(workspace, TEST, checkout, old.as_ref(), &all)?,
    };
    change.note_failures_without(&proof.without);
    checkout.flaky.extend(proof.comparison.tests.flaky.iter().cloned());
    Ok(Ok(weighed(&all, proof)))
}

/// What was refused on this very tree may have failed for a reason outside it. Those tests go first, and alone.
fn try_again(change: &Change, all: &mut [SuiteRun], failing: &[String], checkout: &mut Checkout) -> Result<()> {
    for run in all.iter_mut().filter(|run| run.ran.run.reused) {
        let job = Job { name: TEST, command: &run.command, args: &[], reuse: Reuse::Pass };
        if let Some(failed) = run.narrowed_to(&change.workspace.project, failing)
            && checkout.retry(job, &failed)?.is_none()
        {
            run.ran = checkout.run(job)?;
        }
    }
    Ok(())
}

/// A waiver is then for the tests that failed last, where that is known.
fn not_run(change: &Change, suites: &[Command]) -> Finding {
    let project = &change.workspace.project;
    let tests =
        SuiteRun::latest(project, suites).into_iter().filter(|run| !run.is_unread()).flat_map(|run| run.tests(project));
    let known = change.state.proof.comparison.iter().flat_map(|comparison| &comparison.tests.already_failing);
    let known: Vec<_> = known.chain(&change.state.proof.waived).collect();
    let failed = tests.filter(|test| test.outcome.is_failure() && !known.contains(&&test.id)).map(|test| test.id);
    Finding { tests: waivable(change, failed.collect()), ..suites::not_run(TEST).into() }
}

/// The tests that were written to prove the change are waived only when nothing else fails.
pub fn waivable(change: &Change, failed: Vec<String>) -> Vec<String> {
    let (own, others): (Vec<_>, Vec<_>) =
        failed.into_iter().partition(|id| change.state.proof.red_tests().any(|red| red == id));
    if others.is_empty() { own } else { others }
}

/// The broken tests that nobody has waived.
pub fn broken(change: &Change, tested: &Tested) -> Vec<String> {
    tested.findings().broken.iter().filter(|id| !change.state.proof.waived.contains(*id)).cloned().collect()
}
