//! Vitest. It has no variable for options, and writes Jest's report.

use std::path::Path;

use anyhow::Result;

use super::{
    Chosen, TestResult, jest,
    runner::{Additions, Remains, RunnerStart, TestRunner},
    test::{count_of, number},
};

pub struct Vitest;

impl TestRunner for Vitest {
    fn name(&self) -> &'static str {
        "Vitest"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        (words[0] == "vitest").then_some(1)
    }

    fn additions(&self, start: &RunnerStart, report: &Path) -> Result<Additions> {
        if !start.takes_arguments {
            return Ok(Additions::default());
        }
        let mut additions = Additions::trailing(if start.has(&["--watch", "-w"]) { &["--run"] } else { &[] });
        additions.never_ends = start.has(&["watch", "dev"]);
        // A reporter on the command line replaces those in the project's settings.
        if !start.has(&["--outputFile", "--outputFile.json"])
            && start.value("--reporter") != Some("json")
            && !start.keeps_output
        {
            additions.trailing.extend((!start.has(&["--reporter"])).then(|| "--reporter=default".to_owned()));
            additions
                .trailing
                .extend(["--reporter=json".to_owned(), format!("--outputFile.json={}", report.display())]);
        }
        Ok(additions)
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        jest::read_report(remains)
    }

    fn select(&self, _: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        Some(chosen.files_and_titles("--testNamePattern"))
    }

    fn passes(&self, line: &str) -> Option<i64> {
        let is_summary = line.trim_start().strip_prefix("Tests  ").is_some_and(|counts| number(counts).is_some());
        (is_summary || line.starts_with("No test files found")).then(|| count_of(line, " passed").unwrap_or(0))
    }
}
