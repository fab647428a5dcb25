//! What came of running a command, and how that is told.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{
    log,
    runners::{TestOutcome, TestResult},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::Problem,
        project::Project,
        text,
        words::{refusals, tell},
    },
    model::{Counts, Run},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RunResult {
    Passed,
    Failed,
    TimedOut,
    /// It waits for files to change, and so never ends.
    Watching,
    /// The program is missing, or a signal ended it.
    DidNotRun,
    NoTests,
    /// It exited with 0, but its output does not match `expect`.
    Unexpected,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ran {
    /// What its result is kept under.
    pub key: String,
    pub run: Run,
    pub result: RunResult,
    /// The first of the tests that failed.
    pub failures: Vec<TestResult>,
    /// The tests that had the other outcome in an earlier run on this tree.
    pub flaky: Vec<String>,
    /// An earlier run on this tree failed.
    pub has_failed_before: bool,
    pub ended_at: SystemTime,
}

pub const KEPT_FAILURES: usize = 50;
const DETAIL_LINES: usize = 22;

/// Each failure's name and place, then its message. The first few share the room that is left.
fn failure_lines(all: &[TestResult], total: usize) -> Vec<String> {
    // A test that fails only because one inside it does has nothing to add.
    let is_shell = |test: &TestResult| {
        test.message.is_empty()
            && all.iter().any(|other| other.id.strip_prefix(&test.id).is_some_and(|rest| rest.starts_with('/')))
    };
    let failures: Vec<_> = all.iter().filter(|test| !is_shell(test)).collect();
    let total = total - (all.len() - failures.len());
    let shown = if failures.len() > DETAIL_LINES / 2 { DETAIL_LINES / 3 } else { failures.len() };
    let room = (DETAIL_LINES / shown.max(1)).saturating_sub(1);
    let mut lines = Vec::new();
    for test in &failures[..shown] {
        let line = test.line.map_or_default(|line| format!(":{line}"));
        let place = test.file.as_ref().map(|file| file.clone() + &line);
        lines.push(text::line(
            &match (test.outcome, place) {
                (TestOutcome::DidNotLoad, place) => tell!(unloaded, place.as_ref().unwrap_or(&test.id)),
                (_, Some(place)) if test.file.as_ref().is_some_and(|file| test.id.starts_with(file)) => {
                    format!("{} ({place})", test.name())
                }
                (_, Some(place)) => format!("{} ({place})", test.id),
                (_, None) => test.id.clone(),
            },
            300,
        ));
        lines.extend(test.message.lines().take(room).map(|line| format!("  {}", text::clip(line, 200))));
    }
    lines.extend((total > shown).then(|| tell!(and_more, total - shown)));
    lines
}

impl Ran {
    /// The same run, as if only these tests had failed.
    pub fn narrowed_to(mut self, failures: Vec<TestResult>) -> Self {
        self.run.tests = self.run.tests.map(|counts| Counts { failed: failures.len(), ..counts });
        Self { failures, ..self }
    }

    /// The command itself, as the one test of its suite.
    pub fn as_test(&self, id: String) -> TestResult {
        let outcome = match self.result {
            RunResult::Passed => TestOutcome::Passed,
            RunResult::NoTests => TestOutcome::Skipped,
            RunResult::DidNotRun => TestOutcome::DidNotLoad,
            _ => TestOutcome::Failed,
        };
        TestResult::new(id, None, outcome)
    }

    /// Why this is not what was wanted, with the failing tests or else the end of the output.
    pub fn problem(&self, project: &Project, name: &str) -> Problem {
        let command = format!("`{}`", text::line(&self.run.command, 200));
        let setting = |key: &str| Invocation::set(&format!("commands.{name}{key}"));
        let failed = self.run.tests.map_or(0, |counts| counts.failed);
        let (code, message, fix) = match self.result {
            RunResult::Passed => (
                Code::CommandPassed,
                tell!(must_fail, command),
                say!(refusals().write_red, Invocation::blocked(), Invocation::flagged("done")),
            ),
            RunResult::Failed => {
                let exit = self.run.exit.filter(|&exit| exit != 0).map_or_default(|exit| tell!(with_exit, exit));
                let count = if failed > 0 { tell!(failing_count, failed) } else { String::new() };
                (Code::CommandFailed, tell!(failed, command, exit, count), refusals().fix_output.into())
            }
            RunResult::TimedOut => (
                Code::CommandTimeout,
                tell!(timed_out, command, text::duration(self.run.duration_ms)),
                say!(refusals().fix_hang, setting(".timeout").word("SECONDS")),
            ),
            RunResult::Watching => {
                (Code::WatchMode, tell!(watching, command), say!(refusals().run_once, setting("").blank("command")))
            }
            RunResult::DidNotRun => (
                Code::CommandMissing,
                tell!(did_not_end, command),
                say!(refusals().install, setting("").blank("command")),
            ),
            RunResult::NoTests => (Code::NoTests, tell!(no_tests, command), refusals().add_test.into()),
            RunResult::Unexpected => {
                (Code::UnexpectedOutput, tell!(unexpected, command), refusals().check_command.into())
            }
        };
        let path = log::path(project, &self.run);
        let mut detail = match self.result {
            RunResult::Passed => Vec::new(),
            RunResult::Failed if failed > 0 => failure_lines(&self.failures, failed),
            _ => log::tail(&path),
        };
        detail.push(tell!(whole_log, project.shown(&path)));
        Problem { log: Some(self.run.log.clone()), ..Problem::new(code, message, fix).with_detail(detail) }
    }
}
