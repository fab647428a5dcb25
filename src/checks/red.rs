//! The project's tests at a step that wants one to fail: a new or changed test must run, and fail.

use anyhow::Result;

use super::{Inspection, comparison, green, kind::Finding, picking, suites, testing};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::Problem,
        text,
        words::{refusals, tell},
    },
    formats::{
        config::{Purpose, TEST},
        stage::check::TEST_FILES,
    },
    model::Explanation,
    proof::{SuiteRun, Tested, old_tree},
    run::{
        Checkout, Ran, Reuse, RunResult,
        runners::{TestOutcome, TestResult},
    },
};

pub fn unaffected(name: &str) -> Problem {
    let fix = refusals().write_in_suite;
    Problem::new(Code::CommandPassed, tell!(no_suite_affected, name), fix)
}

pub fn broken_build(name: &str, inspection: Inspection, checkout: &mut Checkout) -> Result<Option<Problem>> {
    let change = inspection.step.change;
    let Some(build) = change.workspace.config.command_for(Purpose::Build).filter(|(build, _)| *build != name) else {
        return Ok(None);
    };
    let old = old_tree::of(change, checkout);
    let all = suites::run(build, old.as_ref(), (inspection.runs, Reuse::PassOrRetry), checkout)?.unwrap_or_default();
    let fix = refusals().mend_build;
    let broken = all.iter().find(|run| run.ran.result != RunResult::Passed);
    Ok(broken.map(|run| Problem {
        code: Code::BuildFailed,
        fix: fix.into(),
        ..run.ran.problem(&change.workspace.project, build.0)
    }))
}

/// The failing tests that the step wrote, and those that the agent names.
fn red_tests(
    inspection: Inspection,
    tested: &Tested,
    all: &[TestResult],
    checkout: &mut Checkout,
) -> Result<Vec<String>, Problem> {
    let (step, state) = (inspection.step, &inspection.step.change.state.proof);
    let has_run_and_failed = |test: &&TestResult| {
        test.outcome.is_failure()
            && test.outcome != TestOutcome::DidNotLoad
            && !tested.findings().flaky.contains(&test.id)
    };
    // An earlier task's test is new to the old tree too, and must not pass for this step's because a stub broke it.
    let edited = comparison::edits(step, &[TEST_FILES.to_owned()], None, checkout).map_or_default(|(_, edits)| edits);
    let is_own = |test: &&TestResult| {
        let mut earlier =
            state.red_tests().chain(state.comparison.iter().flat_map(|comparison| comparison.tests.proving()));
        tested.is_lone(&test.id)
            || !earlier.any(|id| *id == test.id)
            || edited.iter().any(|edit| test.file.as_ref().is_none_or(|file| *file == edit.path))
    };
    let mut red: Vec<_> = all.iter().filter(|test| tested.proof.written.contains(&test.id)).filter(is_own).collect();
    for name in &inspection.submission.tests {
        // With no results to pick from, any name stands for the command, if that ran as a suite of one.
        let is_lone = tested.runs.iter().all(SuiteRun::is_unread);
        let picked = if is_lone {
            all.iter().filter(|test| tested.is_lone(&test.id)).collect()
        } else {
            picking::pick(all, name)?
        };
        let failing: Vec<_> = picked.iter().copied().filter(has_run_and_failed).collect();
        if failing.is_empty() && !is_lone {
            let message = tell!(did_not_fail, text::line(&picked[0].id, 200));
            return Err(Problem::new(Code::NoRed, message, refusals().name_failing));
        }
        red.extend(failing);
    }
    let mut ids: Vec<_> = red.into_iter().map(|test| test.id.clone()).collect();
    ids.sort();
    ids.dedup();
    Ok(ids)
}

fn only_old_failures(ids: &[String]) -> Problem {
    let message = tell!(only_old_failures, text::listed(ids, 5));
    let name = Invocation::flagged("test").blank("name");
    let fix = say!(refusals().write_failing, name);
    Problem::new(Code::NoRed, message, fix)
}

pub fn failing(inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
    let (change, project) = (inspection.step.change, &inspection.step.change.workspace.project);
    let tested = match testing::tested(inspection, checkout)? {
        Ok(tested) => tested,
        Err(finding) => return Ok(Finding { tests: Vec::new(), ..*finding }),
    };
    let Some(first) = tested.runs.first() else { return Ok(unaffected(TEST).into()) };
    let all = tested.tests(project);
    let red = match red_tests(inspection, tested, &all, checkout) {
        Ok(red) => red,
        Err(problem) => return Ok(problem.into()),
    };
    let broken: Vec<_> = testing::broken(change, tested).into_iter().filter(|id| !red.contains(id)).collect();
    let mut finding = green::refusal(change, tested, broken.clone());
    let is_lone = |id: &String| tested.is_lone(id);
    let has_not_loaded = |test: &TestResult| {
        let is_command = tested.runs.iter().any(|run| run.id() == test.id && run.ran.result == RunResult::Failed);
        broken.contains(&test.id) && !is_lone(&test.id) && (is_command || test.outcome == TestOutcome::DidNotLoad)
    };
    let old: Vec<_> = all
        .iter()
        .filter(|test| test.outcome.is_failure() && !tested.findings().flaky.contains(&test.id))
        .map(|test| test.id.clone())
        .collect();
    finding.problem = match finding.problem {
        Some(problem) if all.iter().any(has_not_loaded) => {
            Some(Problem { code: Code::NoRed, fix: refusals().add_stub.into(), ..problem })
        }
        Some(problem) if problem.code == Code::CommandFailed && broken.iter().all(is_lone) => {
            Some(only_old_failures(&broken))
        }
        Some(problem) => Some(problem),
        None if !red.is_empty() => broken_build(TEST, inspection, checkout)?,
        None if !old.is_empty() => Some(only_old_failures(&old)),
        None => Some(Ran { result: RunResult::Passed, ..first.ran.clone() }.problem(project, TEST)),
    };
    if let Some(comparison) = &mut finding.established.comparison {
        comparison.tests.broken.retain(|id| !red.contains(id));
        comparison.tests.already_failing.retain(|id| !red.contains(id));
        // Their old text is likely to fail once these pass, so the reason is asked for ahead of that.
        comparison.tests.rewritten.extend(tested.proof.reworded.iter().cloned());
        let reasons = change.state.proof.reasons();
        let tests: Vec<_> = comparison.tests.changed().filter(|id| !reasons.contains_key(id)).cloned().collect();
        let reason = inspection.submission.tests_changed.clone().filter(|_| !tests.is_empty());
        finding.explanation = reason.map(|reason| Explanation { reason, tests, files: Vec::new() });
    }
    finding.established.red = red;
    Ok(finding)
}
