//! `bun test`, which writes `JUnit` XML beside its usual output.

use std::path::Path;

use anyhow::Result;

use super::{
    Chosen, TestResult, junit,
    runner::{Additions, Remains, RunnerStart, TestRunner},
};

pub struct Bun;

impl TestRunner for Bun {
    fn name(&self) -> &'static str {
        "Bun"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        words.starts_with(&["bun", "test"]).then_some(2)
    }

    fn additions(&self, start: &RunnerStart, report: &Path) -> Result<Additions> {
        let options = ["--reporter=junit", &format!("--reporter-outfile={}", report.display())];
        let additions = match start.takes_arguments {
            _ if start.has(&["--reporter", "--reporter-outfile"]) => Additions::default(),
            true => Additions::trailing(&options),
            false => Additions::options("BUN_OPTIONS", &options.join(" ")),
        };
        Ok(Additions { never_ends: start.has(&["--watch", "--hot"]), ..additions })
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        junit::read(remains.report, |case| {
            let file = case.get("file");
            if case.get("name") == "(unhandled error)" {
                return TestResult::unloaded(file, case.trace());
            }
            // The outermost suite is the file.
            let titles: Vec<_> = case.suites().into_iter().skip(1).chain([case.get("name")]).collect();
            case.explain(TestResult { line: case.line(), ..TestResult::titled(file, &titles, case.typed_outcome()) })
        })
    }

    fn select(&self, _: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        // Without `./`, a path is only a filter.
        let path = |word: String| if word.starts_with("--") { word } else { format!("./{word}") };
        Some(chosen.files_and_titles("--test-name-pattern").into_iter().map(path).collect())
    }

    fn passes(&self, line: &str) -> Option<i64> {
        line.strip_circumfix(' ', " pass")?.trim().parse().ok()
    }
}
