//! pytest, also under uv, Poetry and tox. It takes options from a variable, so that works from behind anything.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use indexmap::IndexSet;

use super::{
    Chosen, TestOutcome, TestResult,
    junit::{self, XmlCase},
    runner::{Additions, Remains, RunnerStart, TestRunner},
    test::{count_of, number},
};
use crate::{
    base::{files, text},
    run::log,
};

/// A failure that ends the run hides the tests after it.
const GO_ON: &str = "--maxfail=0";

pub struct Pytest;

fn is_wrapped(start: &RunnerStart) -> bool {
    start.words.first().is_some_and(|word| word.ends_with("tox") || word.ends_with("nox"))
}

impl TestRunner for Pytest {
    fn name(&self) -> &'static str {
        "pytest"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        match words[0] {
            "pytest" | "py.test" => Some(1),
            // These keep their own word, since what follows it is not pytest's.
            "tox" | "nox" => Some(0),
            _ => None,
        }
    }

    fn additions(&self, start: &RunnerStart, report: &Path) -> Result<Additions> {
        // pytest expands the variable, which gives each of tox's environments a report of its own.
        let report = text::quoted(&format!("{}/${{TOX_ENV_NAME}}.xml", files::slashed(report)));
        let mut additions =
            Additions::options("PYTEST_ADDOPTS", &format!("--junitxml={report} -o junit_family=xunit1 {GO_ON}"));
        // The command line outranks the variable.
        let stops = |word: &String| {
            word == "--exitfirst"
                || word.starts_with("--maxfail")
                || (word.starts_with('-') && !word.starts_with("--") && word.contains('x'))
        };
        additions.trailing.extend(
            (start.takes_arguments && !is_wrapped(start) && start.words.iter().any(stops)).then(|| GO_ON.to_owned()),
        );
        let overrides = std::env::var("TOX_OVERRIDE")
            .ok()
            .into_iter()
            .chain(["testenv.pass_env+=PYTEST_ADDOPTS;env_run_base.pass_env+=PYTEST_ADDOPTS".to_owned()]);
        additions.variables.push(("TOX_OVERRIDE", overrides.collect::<Vec<_>>().join(";")));
        Ok(additions)
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        // The report that was written is not the one asked for where the command names its own.
        let mut reports = IndexSet::new();
        log::each_line(remains.log, |line| {
            let named = line.trim_matches(['-', ' ']).strip_prefix("generated xml file: ");
            reports.extend(named.map(|path| remains.folder.join(path)));
        })?;
        reports.extend(files::names_in(remains.report)?.into_iter().map(|name| remains.report.join(name)));
        let (mut tests, mut modules) = (Vec::new(), HashMap::new());
        // One report can go by two paths, through a link.
        for report in reports.iter().flat_map(|path| path.canonicalize()).collect::<IndexSet<_>>() {
            tests.extend(junit::read(&report, |case| {
                let class = Some(case.get("classname")).filter(|class| !class.is_empty()).unwrap_or(case.get("name"));
                let (file, classes) =
                    modules.entry(class.to_owned()).or_insert_with(|| module(remains, class, case.get("file")));
                test(&case, file, classes)
            })?);
        }
        Ok(tests)
    }

    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        (!is_wrapped(start)).then(|| chosen.tests.iter().map(|test| &test.id).chain(chosen.files).cloned().collect())
    }

    fn passes(&self, line: &str) -> Option<i64> {
        // With `-qq` there is a mark for each test, and no count.
        if let Some((marks, _)) = line.strip_suffix("%]").and_then(|line| line.split_once(' ')) {
            return (!marks.is_empty() && marks.chars().all(|mark| ".sxX".contains(mark)))
                .then(|| marks.contains('.').into());
        }
        let line = line.trim_start_matches(['=', ' ']);
        let is_summary = (line.starts_with(|c: char| c.is_ascii_digit()) || line.starts_with("no tests "))
            && line.split_once(" in ").is_some_and(|(said, took)| {
                number(took).is_some()
                    && ["passed", "skipped", "deselected", "xfailed", "warning", "collected", "ran"]
                        .iter()
                        .any(|word| said.contains(word))
            });
        is_summary.then(|| count_of(line, " passed").unwrap_or(0))
    }
}

/// The file and the classes that a dotted name stands for. `defined_in` is another file where a test is inherited.
fn module(remains: &Remains, dotted: &str, defined_in: &str) -> (String, String) {
    let parts: Vec<_> = dotted.split('.').collect();
    let split = |at: usize| {
        (parts[..at].join("/") + ".py", parts[at..].iter().flat_map(|class| ["::", class]).collect::<String>())
    };
    let mut splits = (1..=parts.len()).rev().map(split);
    splits.find(|(file, _)| file == defined_in || remains.has(file)).unwrap_or_else(|| match defined_in {
        "" => (dotted.to_owned(), String::new()),
        file => (file.to_owned(), String::new()),
    })
}

fn test(case: &XmlCase, file: &str, classes: &str) -> TestResult {
    let message = case.said("message");
    let explanation = || {
        case.trace()
            .lines()
            .filter_map(|line| line.strip_prefix("E "))
            .map(|line| line.trim_prefix("  "))
            .collect::<Vec<_>>()
            .join("\n")
    };
    if message == "collection failure" {
        return TestResult::unloaded(file, case.trace()).explained(
            &Some(explanation()).filter(|said| !said.is_empty()).unwrap_or_else(|| case.trace().to_owned()),
            "",
        );
    }
    // It counts lines from 0.
    let line = case.line().map(|line| line + 1);
    let mut test = case.explain(TestResult {
        line,
        ..TestResult::new([file, classes, "::", case.get("name")].concat(), Some(file.to_owned()), case.outcome())
    });
    test.outcome = match test.outcome {
        TestOutcome::Skipped if case.said("type") == "pytest.xfail" => TestOutcome::ExpectedFailure,
        TestOutcome::Failed
            if !["assert", "Assert", "Failed", "[XPASS"].iter().any(|start| message.starts_with(start)) =>
        {
            TestOutcome::Errored
        }
        outcome => outcome,
    };
    test
}
