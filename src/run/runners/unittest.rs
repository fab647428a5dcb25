//! Python's unittest, and Django's runner. With `-v` it prints each test, and after them all each failure.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    Chosen, TestOutcome, TestResult,
    runner::{Additions, Remains, RunnerStart, TestRunner},
    test::{count_of, number},
};
use crate::run::log;

pub struct Unittest;

const RESULTS: [(&str, TestOutcome); 4] = [
    ("ok", TestOutcome::Passed),
    ("skipped ", TestOutcome::Skipped),
    ("expected failure", TestOutcome::ExpectedFailure),
    ("unexpected success", TestOutcome::Failed),
];

/// `mod.Class.test`, from `test (mod.Class.test)` or, before Python 3.11, `test (mod.Class)`.
fn id_in(line: &str) -> Option<String> {
    let (name, rest) = line.split_once(" (")?;
    let (place, _) = rest.split_once(')')?;
    let is_dotted = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    let is_whole = place.strip_suffix(name).is_some_and(|class| class.ends_with('.'));
    (is_dotted(name) && is_dotted(place)).then(|| if is_whole { place.to_owned() } else { format!("{place}.{name}") })
}

fn file_of(remains: &Remains, id: &str) -> Option<String> {
    let modules = std::iter::successors(Some(id), |name| Some(name.rsplit_once('.')?.0));
    let mut files = modules
        .flat_map(|module| ["", "tests/", "test/"].map(|folder| format!("{folder}{}.py", module.replace('.', "/"))));
    files.find(|file| remains.has(file))
}

#[derive(Default)]
struct Reader {
    outcomes: IndexMap<String, Option<TestOutcome>>,
    /// The test whose result is still to come: what it prints comes in between.
    running: Option<String>,
    traces: IndexMap<String, String>,
    failure: Option<String>,
    after_rule: bool,
    has_ended: bool,
}

impl Reader {
    fn line(&mut self, line: &str) {
        let is_rule = line.starts_with("======================");
        let heading = line.split_once(": ").filter(|(kind, _)| self.after_rule && ["FAIL", "ERROR"].contains(kind));
        self.after_rule = is_rule;
        if let Some((kind, id)) = heading.and_then(|(kind, rest)| Some((kind, id_in(rest)?))) {
            self.outcomes
                .insert(id.clone(), Some(if kind == "FAIL" { TestOutcome::Failed } else { TestOutcome::Errored }));
            self.failure = Some(id).filter(|id| !self.traces.contains_key(id));
        } else if is_rule || (line.starts_with("Ran ") && line.contains(" test")) {
            (self.failure, self.running) = (None, None);
            self.has_ended |= !is_rule;
        } else if let Some(id) = &self.failure {
            log::collect(self.traces.entry(id.clone()).or_default(), line);
        } else {
            if let Some(id) = id_in(line).filter(|_| line.contains(") ... ") || line.ends_with(')')) {
                self.outcomes.entry(id.clone()).or_insert(None);
                self.running = Some(id);
            }
            let result = line.rsplit(" ... ").next().unwrap_or(line);
            if let Some((id, (_, outcome))) = self
                .running
                .as_ref()
                .zip(RESULTS.iter().find(|(word, _)| result.starts_with(word) || result.ends_with(word)))
            {
                self.outcomes.insert(id.clone(), Some(*outcome));
            }
        }
    }
}

impl TestRunner for Unittest {
    fn name(&self) -> &'static str {
        "unittest"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        // Django's word `test` stays, to tell the two apart.
        matches!(words, ["unittest", ..] | ["manage.py" | "django-admin" | "django", "test", ..]).then_some(1)
    }

    fn additions(&self, start: &RunnerStart, _: &Path) -> Result<Additions> {
        let is_django = start.words.first().is_some_and(|word| word == "test");
        let is_wanted = start.takes_arguments && !start.keeps_output;
        Ok(Additions::trailing(if !is_wanted {
            &[]
        } else if is_django {
            &["--verbosity=2"]
        } else {
            &["-v"]
        }))
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let mut reader = Reader::default();
        log::each_line(remains.log, |line| reader.line(line))?;
        let mut files = HashMap::new();
        let test = |(id, outcome): (String, Option<TestOutcome>)| {
            let trace = reader.traces.get(&id).map_or("", String::as_str);
            let said = trace
                .lines()
                .filter(|line| !line.starts_with("  ") && !line.starts_with("Traceback") && !line.starts_with("-----"));
            let said = said.collect::<Vec<_>>().join("\n");
            if let Some(module) = id.strip_prefix("unittest.loader._FailedTest.") {
                let test = TestResult::new(module.to_owned(), file_of(remains, module), TestOutcome::DidNotLoad);
                return Some(test.explained(&said, trace));
            }
            let class = id.rsplit_once('.').map_or("", |(class, _)| class);
            let file = files.entry(class.to_owned()).or_insert_with(|| file_of(remains, class)).clone();
            Some(TestResult::new(id, file, outcome?).explained(&said, trace))
        };
        Ok(reader.outcomes.into_iter().filter(|_| reader.has_ended).filter_map(test).collect())
    }

    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        let modules =
            chosen.files.iter().filter_map(|file| Some(format!("*{}.*", Path::new(file).file_stem()?.to_str()?)));
        let is_discovered = start.words.iter().all(|word| word.starts_with('-')) || start.has(&["discover", "test"]);
        let patterns = chosen.tests.iter().map(|test| format!("*{}", test.id)).chain(modules);
        is_discovered.then(|| patterns.flat_map(|pattern| ["-k".to_owned(), pattern]).collect())
    }

    fn passes(&self, line: &str) -> Option<i64> {
        match line.strip_prefix("OK (skipped=") {
            Some(skipped) => Some(-i64::from(number(skipped)?)),
            None => count_of(line.strip_prefix("Ran ").filter(|line| line.contains(" in "))?, " test"),
        }
    }

    fn is_known_by_output(&self) -> bool {
        true
    }
}
