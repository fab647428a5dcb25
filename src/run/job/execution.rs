//! One execution of a command, and what it amounts to.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

use super::board::Order;
use crate::{
    base::pattern,
    formats::config::Purpose,
    model::Counts,
    run::{
        RunResult, log,
        process::Ending,
        runners::{self, Suite, TestOutcome, TestResult},
    },
};

pub struct Execution {
    pub ending: Ending,
    pub log: String,
    pub path: PathBuf,
    pub duration: Duration,
    pub tests: Vec<TestResult>,
    /// The digest of its scripts, where it worked only with nothing added.
    pub plain_for: Option<String>,
}

pub fn runs_tests(order: &Order) -> bool {
    Purpose::of(&order.name) == Purpose::Tests || !order.args.is_empty()
}

impl Execution {
    pub fn counts(&self) -> Option<Counts> {
        let mut counts = Counts::default();
        runners::count_in(&mut counts, &self.tests);
        (!self.tests.is_empty()).then_some(counts)
    }

    pub fn result(&self, order: &Order, suite: &Suite) -> Result<RunResult> {
        let counts = self.counts().unwrap_or_default();
        Ok(match (self.ending, &order.command.expect) {
            (Ending::TimedOut, _) => RunResult::TimedOut,
            (Ending::Watching, _) => RunResult::Watching,
            (Ending::Signalled | Ending::NotFound | Ending::Stopped, _) => RunResult::DidNotRun,
            _ if counts.failed > 0 => RunResult::Failed,
            (Ending::Exited(0), Some(expected)) if log::matches(&self.path, &pattern::regex(expected)?)? => {
                RunResult::Passed
            }
            (Ending::Exited(0), Some(_)) => RunResult::Unexpected,
            (Ending::Exited(0), None) if runs_tests(order) && !self.has_passed_a_test(order, suite)? => {
                RunResult::NoTests
            }
            (Ending::Exited(0), None) => RunResult::Passed,
            (Ending::Exited(_), _) => self.unexplained_failure()?,
        })
    }

    /// A command that gives no sign of any known runner is itself the one test.
    fn has_passed_a_test(&self, order: &Order, suite: &Suite) -> Result<bool> {
        let mut passed = self.tests.iter().filter(|test| test.outcome == TestOutcome::Passed).peekable();
        if passed.peek().is_none() {
            return Ok(self.tests.is_empty() && runners::passes_in(&self.path)?.is_none_or(|passes| passes > 0));
        }
        // Arguments that never reached the runner have picked nothing, so a test that passed must bear one's name.
        let mut names =
            order.args.iter().filter_map(|arg| arg.rsplit('=').next()).filter(|arg| !arg.starts_with('-')).peekable();
        let is_unfiltered = suite.drops_arguments() && !order.is_selection && names.peek().is_some();
        Ok(!is_unfiltered
            || names.any(|name| passed.clone().any(|test| test.id.contains(name.trim_matches(['^', '$'])))))
    }

    /// Tells a failure from a runner that found no test or never started, by the end of its output.
    fn unexplained_failure(&self) -> Result<RunResult> {
        let tail = log::tail(&self.path).join("\n");
        let shows = |source| pattern::regex(source).map(|pattern| pattern.is_match(tail.as_bytes()));
        Ok(match () {
            // A failing test may well print any of the rest.
            () if shows(r"\b[1-9]\d* (?:failed|failing)\b|^FAILED|^(?:#|ℹ) fail [1-9]")? => RunResult::Failed,
            () if shows(
                r"^(?:=+ )?(?:no tests ran|\d+ deselected in)|^NO TESTS RAN|^(?:[Ee]rror: )?[Nn]o test(?:s| files) (?:found|to run)",
            )? =>
            {
                RunResult::NoTests
            }
            () if shows(
                r"^\S*python[\d.]*(?:\.exe)?: (?:No module named|can't open file)|^npm .*Missing script: |^error: no such command",
            )? =>
            {
                RunResult::DidNotRun
            }
            () => RunResult::Failed,
        })
    }
}
