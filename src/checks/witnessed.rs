//! Correcting a comparison of two trees by what was seen, and promised, in between.

use std::collections::HashSet;

use crate::{
    formats::stage::check::Expect,
    model::StepStatus,
    proof::{SuiteRun, Tested, naming},
    run::{
        results,
        runners::{TestOutcome, TestResult},
    },
    store::{Change, Step, acceptance::AcceptanceList},
};

/// The results of these suites' other runs in the work tree during the change.
fn earlier(change: &Change, runs: &[SuiteRun]) -> Vec<TestResult> {
    let project = &change.workspace.project;
    let all = results::since(project, change.state.proof.since.max(change.state.started_at).into());
    let of_suite = |run: &SuiteRun| {
        let own = all.iter().filter(|ran| ran.key != run.ran.key && ran.run.command.starts_with(&run.command.shown()));
        own.flat_map(|ran| SuiteRun { ran: ran.clone(), ..run.clone() }.tests(project)).collect::<Vec<_>>()
    };
    runs.iter().flat_map(of_suite).collect()
}

/// The text of the tasks that are done or under way and, once those are all of them, of the acceptance items.
fn promises(step: Step) -> String {
    let change = step.change;
    let is_due = |other: &Step| *other == step || other.status() == StepStatus::Completed;
    let due: HashSet<_> = change.steps().filter(is_due).flat_map(Step::tasks).map(|task| &task.key).collect();
    let tasks = change.whole_tasks().into_iter().filter(|task| due.contains(&task.key)).map(|task| task.text);
    let are_all_due =
        change.steps().all(|other| !other.is_pending() || other.tasks().all(|task| due.contains(&task.key)));
    let items = AcceptanceList::of_flow(change).items.into_iter().filter(|_| are_all_due).map(|item| item.text);
    tasks.chain(items).collect::<Vec<_>>().join("\n")
}

pub fn weigh(step: Step, mut tested: Tested) -> Tested {
    let (change, state, comparison) = (step.change, &step.change.state.proof, &tested.proof.comparison);
    if comparison.tests.already_failing.is_empty() && state.red.is_empty() && comparison.doubts.is_empty() {
        return tested;
    }
    let now = tested.tests(&change.workspace.project);
    let is_needed = !comparison.tests.already_failing.is_empty() || !comparison.doubts.is_empty();
    let earlier = if is_needed { earlier(change, &tested.runs) } else { Vec::new() };
    insist(step, &mut tested, &now, &earlier);
    vouch(change, &mut tested, &now, &earlier);
    let is_command = |id: &String| tested.runs.iter().any(|run| run.id() == *id);
    let has_run = |test: &TestResult| test.outcome == TestOutcome::Passed || test.outcome.is_failure();
    let is_gone = |id: &&String| !is_command(id) && !now.iter().any(|test| test.id == **id && has_run(test));
    let gone: Vec<_> = state.red_tests().filter(is_gone).cloned().collect();
    let found = &mut tested.proof.comparison.tests;
    // A suite that does not load hides its tests, and is refused for that.
    if !now.iter().any(|test| test.outcome == TestOutcome::DidNotLoad && found.broken.contains(&test.id))
        && !tested.runs.iter().any(SuiteRun::is_unread)
    {
        found.lost.retain(|id| !gone.contains(id));
        found.lost.extend(gone);
    }
    tested
}

/// An old failure is not tolerated once the test has passed during the change, or if the change is meant to mend it.
fn insist(step: Step, tested: &mut Tested, now: &[TestResult], earlier: &[TestResult]) {
    let (state, found) = (&step.change.state.proof, &mut tested.proof.comparison.tests);
    if found.already_failing.is_empty() {
        return;
    }
    let promised =
        if step.definition.expects_of_tests() == Some(Expect::Fail) { String::new() } else { promises(step) };
    let named = naming::named_in(now, &promised).into_iter().flatten();
    let passed = earlier.iter().filter(|test| test.outcome == TestOutcome::Passed);
    let shown = state.comparison.iter().flat_map(|comparison| comparison.tests.proving());
    let due: HashSet<_> = named.chain(passed).map(|test| &test.id).chain(shown).chain(state.red_tests()).collect();
    found.broken.extend(found.already_failing.extract_if(.., |id| due.contains(id)));
}

/// Where the old code could not be tried, a test that was seen to fail in the work tree, and passes now, is shown.
/// So is a suite of one that failed at a step which asked for that.
fn vouch(change: &Change, tested: &mut Tested, now: &[TestResult], earlier: &[TestResult]) {
    let (comparison, state) = (&mut tested.proof.comparison, &change.state.proof);
    let is_untried = |id: &String| comparison.doubts.iter().any(|doubt| doubt.covers(id));
    let has_run_and_failed = |test: &&TestResult| test.outcome.is_failure() && test.outcome != TestOutcome::DidNotLoad;
    let failed: HashSet<_> = earlier.iter().filter(has_run_and_failed).map(|test| &test.id).collect();
    let shown: HashSet<_> = state.comparison.iter().flat_map(|comparison| &comparison.tests.shown).collect();
    let is_lone = |id: &String| tested.runs.iter().any(|run| run.id() == *id);
    let was_red = |id: &String| state.red_tests().any(|red| red == id);
    let is_vouched = |id: &&String| {
        (is_untried(id) && (failed.contains(id) || shown.contains(id) || was_red(id))) || (is_lone(id) && was_red(id))
    };
    let passing =
        now.iter().filter(|test| tested.proof.differs && test.outcome == TestOutcome::Passed).map(|test| &test.id);
    let is_news =
        |id: &&String| !comparison.tests.flaky.contains(id) && !comparison.tests.proving().any(|known| known == *id);
    let vouched: Vec<_> = passing.filter(is_vouched).filter(is_news).cloned().collect();
    comparison.tests.shown.extend(vouched);
}
