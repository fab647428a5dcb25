//! `node --test`. Its own reports name no file before Node 22, so it is given a reporter of ours beside its usual one.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexSet;

use super::{
    Chosen, TestOutcome, TestResult, lines,
    runner::{self, Additions, Remains, RunnerStart, TestRunner, escaped},
};
use crate::base::{files, pattern};

pub struct Node;

fn url(path: &Path) -> String {
    let byte = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/:._-".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    format!("file:///{}", files::slashed(path).trim_start_matches('/').bytes().map(byte).collect::<String>())
}

impl TestRunner for Node {
    fn name(&self) -> &'static str {
        "node --test"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        (["node", "tsx"].contains(&words[0]) && words.contains(&"--test")).then_some(1)
    }

    fn additions(&self, start: &RunnerStart, report: &Path) -> Result<Additions> {
        let inherited = std::env::var("NODE_OPTIONS").unwrap_or_default();
        let has_own = start.has(&["--test-reporter"]);
        let never_ends = start.has(&["--watch"]);
        // Which reporter it would use unasked depends on its version.
        if inherited.contains("--test-reporter") || (start.keeps_output && !has_own) {
            return Ok(Additions { never_ends, ..Additions::default() });
        }
        let reporter = lines::install(report, "node_reporter.mjs", include_str!("node_reporter.mjs"))?;
        // Each reporter needs a destination, once there are two.
        let usual = match (has_own, start.has(&["--test-reporter-destination"])) {
            (false, _) => " --test-reporter=spec --test-reporter-destination=stdout",
            (true, false) => " --test-reporter-destination=stdout",
            (true, true) => "",
        };
        let options = format!("--test-reporter={} --test-reporter-destination=stderr{usual}", url(&reporter));
        Ok(Additions { never_ends, ..Additions::options("NODE_OPTIONS", &options) })
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let mut tests = lines::read(remains)?;
        // A file in which nothing matches passes, and a pattern that comes after a file is ignored.
        let patterns: Vec<_> = runner::values(remains.args, "--test-name-pattern")
            .filter_map(|source| pattern::regex(source.trim_matches('/')).ok())
            .collect();
        let is_asked = |test: &TestResult| {
            if !test.id.contains("::") {
                return patterns.is_empty();
            }
            let whole = test.titles().collect::<Vec<_>>().join(" ");
            patterns.is_empty()
                || test
                    .titles()
                    .chain([&*whole])
                    .any(|title| patterns.iter().any(|pattern| pattern.is_match(title.as_bytes())))
        };
        for test in tests.iter_mut().filter(|test| test.outcome == TestOutcome::Passed && !is_asked(test)) {
            test.outcome = TestOutcome::Skipped;
        }
        Ok(tests)
    }

    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        let titles: IndexSet<_> =
            chosen.tests.iter().filter(|_| chosen.files.is_empty()).filter_map(|test| test.titles().last()).collect();
        let patterns = titles.into_iter().map(|title| format!("--test-name-pattern=^{}$", escaped(title)));
        let names_files = start.words.last().is_some_and(|word| !word.starts_with('-'));
        (!names_files).then(|| patterns.chain(chosen.all_files()).collect())
    }

    fn passes(&self, line: &str) -> Option<i64> {
        line.strip_prefix("# pass ").or_else(|| line.strip_prefix("ℹ pass "))?.parse().ok()
    }
}
