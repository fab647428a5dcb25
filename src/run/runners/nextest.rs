//! `cargo nextest`, which prints a line for each test, and after a failure what that test printed.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    Chosen, TestOutcome, TestResult, cargo,
    runner::{Additions, Remains, RunnerStart, TestRunner},
    test::count_of,
};
use crate::run::log;

pub struct Nextest;

/// From `PASS [   0.005s] (1/3) words::api slugs`.
fn status(line: &str) -> Option<(String, TestOutcome)> {
    let (status, rest) = line.strip_prefix(' ')?.split_once(" [")?;
    let outcome = match status.split_whitespace().last()? {
        "PASS" | "LEAK" => TestOutcome::Passed,
        "FAIL" => TestOutcome::Failed,
        "SKIP" => TestOutcome::Skipped,
        word if word.starts_with("SIG") || ["TIMEOUT", "ABORT", "XFAIL", "LEAK-FAIL"].contains(&word) => {
            TestOutcome::Errored
        }
        _ => return None,
    };
    let rest = rest.split_once("] ")?.1;
    let (binary, name) = rest
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(") "))
        .map_or(rest, |(_, rest)| rest)
        .trim()
        .split_once(' ')?;
    Some((format!("{}::{}", binary.replace("::", "/"), name.trim()), outcome))
}

impl TestRunner for Nextest {
    fn name(&self) -> &'static str {
        "nextest"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        words.starts_with(&["cargo", "nextest", "run"]).then_some(3)
    }

    fn additions(&self, start: &RunnerStart, _: &Path) -> Result<Additions> {
        let goes_on = start.is_direct && !start.has(&["--no-fail-fast", "--nff", "--fail-fast", "--ff", "--max-fail"]);
        let variables =
            (!start.keeps_output).then(|| ("NEXTEST_STATUS_LEVEL", "skip".to_owned())).into_iter().collect();
        Ok(Additions { variables, ..Additions::leading(if goes_on { &["--no-fail-fast"] } else { &[] }) })
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let (mut all, mut speaking, mut has_started) = (IndexMap::<String, (TestOutcome, String)>::new(), None, false);
        log::each_line(remains.log, |line| {
            has_started |= line.starts_with("    Starting ");
            if let Some((id, outcome)) = status(line).filter(|_| has_started) {
                // A test that is tried again has its last result, and the summary repeats each failure.
                speaking = (!all.contains_key(&id)).then(|| id.clone());
                all.entry(id).or_insert((outcome, String::new())).0 = outcome;
            } else if let Some((_, said)) = speaking.as_ref().and_then(|id| all.get_mut(id)) {
                log::collect(said, line.trim_prefix("    "));
            }
        })?;
        let test = |(id, (outcome, said)): (String, (TestOutcome, String))| {
            let file = id.split_once("::").map(|(binary, _)| {
                binary
                    .split_once('/')
                    .map_or_else(|| "src/lib.rs".to_owned(), |(_, target)| format!("tests/{target}.rs"))
            });
            let test = TestResult::new(id, file.filter(|file| remains.has(file)), outcome);
            if outcome.is_failure() { cargo::explained(test, &said, remains) } else { test }
        };
        if all.is_empty() { cargo::unbuilt(remains) } else { Ok(all.into_iter().map(test).collect()) }
    }

    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        let filters: Vec<_> = chosen.tests.iter().map(|test| format!("test(={})", test.name())).collect();
        cargo::targets(start, chosen).or_else(|| {
            (chosen.files.is_empty() && !start.has(&["--"])).then(|| vec!["-E".to_owned(), filters.join(" | ")])
        })
    }

    fn passes(&self, line: &str) -> Option<i64> {
        count_of(line.trim_start().strip_prefix("Summary [")?, " passed")
    }

    fn is_known_by_output(&self) -> bool {
        true
    }
}
