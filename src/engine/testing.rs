//! `test`: running the project's tests, or some of them, outside any step. A step then reuses what it found.

use anyhow::Result;
use serde::Serialize;

use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::Problem, text},
    checks,
    formats::config::{self, Purpose},
    model::Run,
    run::{
        Checkout, Job, Ran, Reuse, RunResult, results,
        runners::{Chosen, TestOutcome, TestResult},
    },
    store::Workspace,
};

#[derive(Debug, Serialize)]
pub struct TestReport {
    pub runs: Vec<Run>,
    pub tests: Vec<TestResult>,
    pub flaky: Vec<String>,
    pub failures: Vec<Problem>,
}

fn is_named(test: &TestResult, name: &str) -> bool {
    test.id.contains(name) || test.file.as_deref() == Some(name)
}

impl TestReport {
    /// Each name is a file, or part of a test's id. With none, every suite runs whole.
    pub fn of(workspace: &Workspace, names: &[String]) -> Result<Self> {
        let project = &workspace.project;
        let Some((name, suites)) = workspace.config.command_for(Purpose::Tests) else {
            return Err(checks::not_configured(workspace, config::TEST).into());
        };
        let names: Vec<_> = names.iter().map(|name| project.file_named(name).unwrap_or_else(|| name.clone())).collect();
        let all = Checkout::new(workspace).steadily(|checkout| {
            let run = |command| {
                run(Job { name, command, args: &[], reuse: Reuse::Pass }, &names, workspace, checkout).transpose()
            };
            suites.iter().filter_map(run).collect::<Result<Vec<_>>>()
        })?;
        let mut report = Self { runs: Vec::new(), tests: Vec::new(), flaky: Vec::new(), failures: Vec::new() };
        for mut ran in all {
            let mut tests = results::tests(project, &ran.key);
            tests.retain(|test| names.is_empty() || names.iter().any(|name| is_named(test, name)));
            let failures: Vec<_> = tests.iter().filter(|test| test.outcome.is_failure()).cloned().collect();
            // A few tests alone may fail a check on coverage, so those go by their own results.
            if ran.result != RunResult::Passed && (names.is_empty() || tests.is_empty() || !failures.is_empty()) {
                if !failures.is_empty() {
                    ran = ran.narrowed_to(failures);
                }
                report.failures.push(ran.problem(project, name));
            }
            report.tests.extend(tests);
            report.flaky.extend(ran.flaky);
            report.runs.push(ran.run);
        }
        let has_run = |name: &&String| {
            report.tests.iter().any(|test| is_named(test, name) && test.outcome != TestOutcome::Skipped)
        };
        let missed: Vec<_> = names.iter().filter(|name| !has_run(name)).collect();
        if !missed.is_empty() && report.failures.is_empty() {
            let fix = say!("Give a file, or part of an id that `{0}` lists.", Invocation::of("test").flag("json"));
            report.failures.push(Problem::new(
                Code::UnknownTest,
                format!("no test ran for: {}", text::listed(&missed, 10)),
                fix,
            ));
        }
        Ok(report)
    }
}

/// Runs what the names mean in one suite, by the tests that its last run had. A name that is new needs all of it.
fn run(job: Job, names: &[String], workspace: &Workspace, checkout: &mut Checkout) -> Result<Option<Ran>> {
    let project = &workspace.project;
    if names.is_empty() {
        return checkout.run(job).map(Some);
    }
    let (files, parts): (Vec<_>, Vec<_>) = names.iter().cloned().partition(|name| project.root.join(name).is_file());
    let files: Vec<_> = files.into_iter().filter(|file| file.starts_with(&job.command.prefix())).collect();
    let mut tests = results::latest(project, job.command).map_or_default(|ran| results::tests(project, &ran.key));
    if parts.iter().any(|part| !tests.iter().any(|test| is_named(test, part))) {
        return checkout.run(job).map(Some);
    }
    tests.retain(|test| parts.iter().any(|part| is_named(test, part)));
    (!tests.is_empty() || !files.is_empty())
        .then(|| checkout.run_chosen(job, &Chosen { tests: &tests, files: &files }))
        .transpose()
}
