//! `go test`. With `-v` it prints each test, and names the package only once all of its tests are over.

use std::{collections::HashMap, fs, path::Path, process::Command};

use anyhow::Result;
use indexmap::IndexMap;
use serde::Deserialize;

use super::{
    Chosen, TestOutcome, TestResult,
    runner::{Additions, Remains, RunnerStart, TestRunner, escaped},
};
use crate::{base::files, run::log};

pub struct Go;

#[derive(Default)]
struct Package {
    /// Each test's outcome, once it has one, and what it printed.
    tests: IndexMap<String, (Option<TestOutcome>, String)>,
    speaking: Option<String>,
}

/// The compiler's errors, which come under a line `# package` and long before that package's turn.
#[derive(Default)]
struct Builds {
    errors: HashMap<String, String>,
    speaking: Option<String>,
}

impl Builds {
    fn line(&mut self, line: &str, remains: &Remains) -> Option<TestResult> {
        if let Some(package) = line.strip_prefix("# ").and_then(|rest| rest.split(' ').next()) {
            self.speaking = Some(package.trim_matches(['[', ']']).trim_end_matches("_test").to_owned());
        } else if let Some(package) = self.speaking.as_ref().filter(|_| line.contains(".go:") || line.starts_with('\t'))
        {
            log::collect(self.errors.entry(package.clone()).or_default(), line);
        } else {
            self.speaking = None;
        }
        let package = line.strip_prefix("FAIL\t").filter(|rest| rest.ends_with(" failed]"))?.split(' ').next()?;
        // A package also fails to build where one that it imports does.
        let said = self.errors.get(package).or_else(|| self.errors.values().min()).map_or("", String::as_str);
        let files = said
            .lines()
            .filter_map(|line| Some(line.split_once(".go:")?.0.trim_start_matches("./").to_owned() + ".go"));
        let file = files.into_iter().find(|file| remains.has(file));
        Some(TestResult::new(package.to_owned(), file, TestOutcome::DidNotLoad).explained(said, said))
    }
}

/// One line of `-json`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Wrapped {
    #[serde(default)]
    package: String,
    output: String,
}

impl Package {
    /// Gives the package's tests at its last line.
    fn line(&mut self, line: &str, remains: &Remains) -> Vec<TestResult> {
        let named = |mark| line.trim_start().strip_prefix(mark).and_then(|rest: &str| rest.split_whitespace().next());
        let marks = [
            ("--- PASS: ", TestOutcome::Passed),
            ("--- FAIL: ", TestOutcome::Failed),
            ("--- SKIP: ", TestOutcome::Skipped),
        ];
        if let Some(name) = ["=== RUN ", "=== CONT ", "=== NAME "].into_iter().find_map(named) {
            self.tests.entry(name.to_owned()).or_default();
            self.speaking = Some(name.to_owned());
        } else if let Some((name, outcome)) = marks.into_iter().find_map(|(mark, outcome)| {
            // What a test printed may lack its last newline.
            Some((line.split_once(mark)?.1.split_once(" (")?.0, outcome))
        }) {
            self.tests.entry(name.to_owned()).or_default().0 = Some(outcome);
            self.speaking = Some(name.to_owned());
        } else if let Some((verdict @ ("ok  " | "FAIL"), rest)) = line.split_once('\t') {
            let package = rest.split_whitespace().next().unwrap_or_default();
            return std::mem::take(self).finish(package, verdict != "FAIL", remains);
        } else if let Some((_, said)) = self.speaking.as_ref().and_then(|name| self.tests.get_mut(name))
            && !line.starts_with("=== PAUSE")
            && !["FAIL", "PASS"].contains(&line)
        {
            log::collect(said, line.trim_prefix("    "));
        }
        Vec::new()
    }

    fn finish(self, package: &str, has_passed: bool, remains: &Remains) -> Vec<TestResult> {
        let places = definitions(remains, package);
        let test = |(name, (outcome, said)): (String, (Option<TestOutcome>, String))| {
            let outcome = match outcome {
                Some(TestOutcome::Failed) | None if said.contains("panic: ") => TestOutcome::Errored,
                // A panic ends the package, and its other tests with it.
                None => TestOutcome::Skipped,
                Some(outcome) => outcome,
            };
            let (file, line) = name.split('/').next().and_then(|function| places.get(function)).cloned().unzip();
            let test = TestResult { line, ..TestResult::new(format!("{package}::{name}"), file, outcome) };
            if outcome == TestOutcome::Passed {
                test
            } else {
                test.explained(said.split("\ngoroutine ").next().unwrap_or_default(), &said)
            }
        };
        // A test can print what looks like a failure, and the package's own verdict settles that.
        self.tests.into_iter().map(test).filter(|test| !(has_passed && test.outcome.is_failure())).collect()
    }
}

fn functions(file: &Path) -> Vec<(String, u32)> {
    let source = fs::read_to_string(file).unwrap_or_default();
    source
        .lines()
        .zip(1..)
        .filter_map(|(line, at)| Some((line.strip_prefix("func ")?.split_once('(')?.0.trim().to_owned(), at)))
        .collect()
}

/// The file and line of each function in a package's test files.
fn definitions(remains: &Remains, package: &str) -> HashMap<String, (String, u32)> {
    let folders = package.match_indices('/').map(|(at, _)| format!("{}/", &package[at + 1..])).chain([String::new()]);
    let sources = |folder: String| {
        let names = files::names_in(&remains.folder.join(&folder)).unwrap_or_default().into_iter();
        names.filter(|name| name.ends_with("_test.go")).map(|name| folder.clone() + &name).collect::<Vec<_>>()
    };
    let mut places = HashMap::new();
    for file in folders.map(sources).find(|files| !files.is_empty()).unwrap_or_default() {
        places.extend(functions(&remains.folder.join(&file)).into_iter().map(|(name, at)| (name, (file.clone(), at))));
    }
    places
}

impl TestRunner for Go {
    fn name(&self) -> &'static str {
        "go test"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        words.starts_with(&["go", "test"]).then_some(2)
    }

    fn additions(&self, start: &RunnerStart, _: &Path) -> Result<Additions> {
        if start.keeps_output || start.has(&["-v", "-json", "-C"]) {
            return Ok(Additions::default());
        }
        if start.is_direct {
            return Ok(Additions::leading(&["-v"]));
        }
        // The variable hides what `go env -w` stored, so that goes into it too.
        let stored = Command::new("go").args(["env", "GOFLAGS"]).output().map_or_default(|said| said.stdout);
        Ok(Additions {
            variables: vec![("GOFLAGS", format!("{} -v", String::from_utf8_lossy(&stored).trim()))],
            ..Additions::default()
        })
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let (mut packages, mut builds, mut tests) = (HashMap::<String, Package>::new(), Builds::default(), Vec::new());
        log::each_line(remains.log, |line| {
            let wrapped: Option<Wrapped> = line.starts_with("{\"").then(|| serde_json::from_str(line).ok()).flatten();
            let (package, line) =
                wrapped.as_ref().map_or(("", line), |wrapped| (&wrapped.package, wrapped.output.trim_end()));
            tests.extend(builds.line(line, remains));
            tests.extend(packages.entry(package.to_owned()).or_default().line(line, remains));
        })?;
        Ok(tests)
    }

    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        let in_files = chosen.files.iter().flat_map(|file| functions(&start.folder.join(file))).map(|(name, _)| name);
        let names = chosen.tests.iter().map(|test| test.name().to_owned()).chain(in_files);
        let pattern =
            |name: String| name.split('/').map(|part| format!("^{}$", escaped(part))).collect::<Vec<_>>().join("/");
        Some(vec![format!("-run={}", names.map(pattern).collect::<Vec<_>>().join("|"))])
    }

    fn passes(&self, line: &str) -> Option<i64> {
        // With `-v`, a package's PASS cancels its ok, which leaves the tests themselves.
        match line {
            "PASS" => Some(-1),
            _ if line.trim_start().starts_with("--- PASS") => Some(1),
            _ if line.starts_with("ok  \t") => Some((!line.contains("[no tests to run]")).into()),
            _ => line.ends_with("[no test files]").then_some(0),
        }
    }

    fn is_known_by_output(&self) -> bool {
        true
    }
}
