//! Jest, and the JSON report that Vitest shares with it. It has no variable for options.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::Result;
use serde::Deserialize;

use super::{
    Chosen, TestOutcome, TestResult,
    runner::{Additions, Remains, RunnerStart, TestRunner, owned},
    test::{count_of, failed_unless_other},
};

pub struct Jest;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonReport {
    test_results: Vec<JsonFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonFile {
    name: String,
    status: String,
    message: Option<String>,
    assertion_results: Vec<JsonTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonTest {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    #[serde(default)]
    failing: bool,
    failure_messages: Option<Vec<String>>,
}

pub fn read_report(remains: &Remains) -> Result<Vec<TestResult>> {
    let report: JsonReport = serde_json::from_reader(BufReader::new(File::open(remains.report)?))?;
    let mut tests = Vec::new();
    for JsonFile { name, status, message, assertion_results } in report.test_results {
        let file = remains.relative(&name);
        // A hook or an import that throws fails the file and none of its tests.
        if status == "failed" && assertion_results.iter().all(|test| test.status != "failed") {
            let message = message.unwrap_or_default().replace("● Test suite failed to run", "");
            let outcome = if assertion_results.is_empty() { TestOutcome::DidNotLoad } else { TestOutcome::Errored };
            tests.push(TestResult { outcome, ..TestResult::unloaded(&file, &message) });
        }
        for JsonTest { mut ancestor_titles, title, status, failing, failure_messages } in assertion_results {
            let said = anstream::adapter::strip_str(&failure_messages.unwrap_or_default().join("\n")).to_string();
            let outcome = match status.as_str() {
                "passed" if failing => TestOutcome::ExpectedFailure,
                "passed" => TestOutcome::Passed,
                "failed" => failed_unless_other(said.lines().next().unwrap_or_default()),
                _ => TestOutcome::Skipped,
            };
            ancestor_titles.push(title);
            tests.push(TestResult::titled(&file, &ancestor_titles, outcome).explained(&said, &said));
        }
    }
    Ok(tests)
}

impl TestRunner for Jest {
    fn name(&self) -> &'static str {
        "Jest"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        match words {
            ["jest", ..] => Some(1),
            ["react-scripts" | "craco", "test", ..] => Some(2),
            _ => None,
        }
    }

    fn additions(&self, start: &RunnerStart, report: &Path) -> Result<Additions> {
        if !start.takes_arguments {
            return Ok(Additions::default());
        }
        // Given last, this also turns off the watching that react-scripts does unasked.
        let mut additions = Additions::trailing(&["--watchAll=false"]);
        additions.trailing.extend(start.has(&["--watch"]).then(|| "--watch=false".to_owned()));
        if !start.has(&["--json", "--outputFile"]) {
            additions.trailing.extend(["--json".to_owned(), format!("--outputFile={}", report.display())]);
        }
        Ok(additions)
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        read_report(remains)
    }

    fn select(&self, _: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        Some([owned(&["--runTestsByPath"]), chosen.files_and_titles("--testNamePattern")].concat())
    }

    fn passes(&self, line: &str) -> Option<i64> {
        (line.starts_with("Tests: ") || line.starts_with("No tests found"))
            .then(|| count_of(line, " passed").unwrap_or(0))
    }
}
