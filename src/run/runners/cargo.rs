//! `cargo test`, which prints each test unasked, under a line for each target.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    Chosen, TestOutcome, TestResult,
    runner::{Additions, Remains, RunnerStart, TestRunner},
    test::{count_of, number},
};
use crate::run::log;

pub struct Cargo;

/// Fills in a failure from what its test printed: the panic's place, and its message.
pub fn explained(test: TestResult, printed: &str, remains: &Remains) -> TestResult {
    let Some((place, said)) = printed.split_once(" panicked at ").and_then(|(_, rest)| rest.split_once('\n')) else {
        return test.explained(printed, "");
    };
    let said =
        said.lines().take_while(|line| !["note: run with", "stack backtrace:"].iter().any(|end| line.starts_with(end)));
    let file =
        place.split(':').next().filter(|file| Path::new(file).is_relative() && remains.has(file)).map(str::to_owned);
    TestResult { file: file.or(test.file), ..test }.explained(&said.collect::<Vec<_>>().join("\n"), place)
}

/// The files that the compiler's errors name.
pub fn unbuilt(remains: &Remains) -> Result<Vec<TestResult>> {
    let (mut errors, mut last, mut has_failed) = (IndexMap::<String, String>::new(), None, false);
    log::each_line(remains.log, |line| match line.trim_start().strip_prefix("--> ") {
        Some(place) => {
            if let Some((error, (file, _))) = last.take().zip(place.split_once(':')) {
                log::collect(errors.entry(file.to_owned()).or_default(), &format!("{error} ({place})"));
            }
        }
        None if line.starts_with("error: could not compile") => has_failed = true,
        None => last = line.starts_with("error").then(|| line.to_owned()),
    })?;
    Ok(errors.iter().filter(|_| has_failed).map(|(file, said)| TestResult::unloaded(file, said)).collect())
}

/// The options that run just these files, where each is a target of its own.
pub fn targets(start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
    let target = |file: &String| {
        let (_, name) = file.strip_suffix(".rs")?.rsplit_once("tests/").filter(|(_, name)| !name.contains('/'))?;
        Some(format!("--test={name}"))
    };
    chosen.files.iter().map(target).collect::<Option<_>>().filter(|_| chosen.tests.is_empty() && !start.has(&["--"]))
}

#[derive(Default)]
struct Target {
    name: String,
    file: Option<String>,
    tests: IndexMap<String, (Option<TestOutcome>, String)>,
    /// The test whose output follows, or whose result is still to come.
    speaking: Option<String>,
    has_listed: bool,
}

fn outcome(word: &str) -> Option<TestOutcome> {
    match word {
        "ok" => Some(TestOutcome::Passed),
        "FAILED" => Some(TestOutcome::Failed),
        _ => word.starts_with("ignored").then_some(TestOutcome::Skipped),
    }
}

impl Target {
    /// From `Running unittests src/lib.rs (target/debug/…/words-1f2e)` or `Doc-tests words`.
    fn named_by(line: &str, remains: &Remains) -> Option<Self> {
        if line.starts_with("   Doc-tests ") {
            return Some(Self { name: "doc".to_owned(), ..Self::default() });
        }
        let (source, program) = line.strip_prefix("     Running ")?.split_once(" (")?;
        let name = program.rsplit(['/', '\\']).next()?.rsplit_once('-')?.0.to_owned();
        let file = Some(source.trim_start_matches("unittests ").replace('\\', "/")).filter(|file| remains.has(file));
        Some(Self { name, file, ..Self::default() })
    }

    fn line(&mut self, line: &str) {
        if let Some((name, result)) =
            line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... ")).filter(|_| !self.has_listed)
        {
            let name = name
                .trim_end_matches(" - should panic")
                .trim_end_matches(" - compile fail")
                .trim_end_matches(" - compile");
            self.tests.insert(name.to_owned(), (outcome(result), String::new()));
            self.speaking = outcome(result).is_none().then(|| name.to_owned());
        } else if let Some(name) = line.strip_circumfix("---- ", " stdout ----") {
            self.tests.entry(name.to_owned()).or_insert((Some(TestOutcome::Failed), String::new()));
            self.speaking = Some(name.to_owned());
        } else if ["failures:", "successes:"].contains(&line) {
            (self.has_listed, self.speaking) = (true, None);
        } else if let Some((result, said)) = self.speaking.as_ref().and_then(|name| self.tests.get_mut(name)) {
            match outcome(line).filter(|_| !self.has_listed) {
                None => log::collect(said, line),
                late => *result = late,
            }
        }
    }

    fn finish(&mut self, has_passed: bool, remains: &Remains) -> Vec<TestResult> {
        let test = |(name, (outcome, said)): (String, (Option<TestOutcome>, String))| {
            // Other output can hide a result, and then the target's own verdict says what it was.
            let outcome = outcome.unwrap_or(if has_passed { TestOutcome::Passed } else { TestOutcome::Errored });
            // An example's line is no part of its id, since any edit above it would change that.
            let (name, line) = name.rsplit_once(" (line ").map_or((&*name, None), |(name, line)| (name, number(line)));
            let file = line.and(name.split(" - ").next()).map(str::to_owned).or_else(|| self.file.clone());
            let id = if self.name.is_empty() { name.to_owned() } else { format!("{}::{name}", self.name) };
            let test = TestResult { line, ..TestResult::new(id, file, outcome) };
            if outcome.is_failure() { explained(test, &said, remains) } else { test }
        };
        (self.has_listed, self.speaking) = (false, None);
        std::mem::take(&mut self.tests)
            .into_iter()
            .map(test)
            .filter(|test| !(has_passed && test.outcome.is_failure()))
            .collect()
    }
}

impl TestRunner for Cargo {
    fn name(&self) -> &'static str {
        "cargo test"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        match words {
            ["cargo", "test" | "t", ..] => Some(2),
            ["cargo", toolchain, "test" | "t", ..] if toolchain.starts_with('+') => Some(3),
            _ => None,
        }
    }

    fn additions(&self, start: &RunnerStart, _: &Path) -> Result<Additions> {
        // Without it, the first target that fails hides all later ones.
        Ok(Additions::leading(if start.is_direct && !start.has(&["--no-fail-fast"]) {
            &["--no-fail-fast"]
        } else {
            &[]
        }))
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let (mut target, mut tests) = (Target::default(), Vec::new());
        log::each_line(remains.log, |line| {
            if let Some(next) = Target::named_by(line, remains) {
                tests.extend(std::mem::replace(&mut target, next).finish(false, remains));
            } else if let Some(verdict) =
                line.strip_prefix("test result: ").filter(|_| !target.has_listed || target.speaking.is_none())
            {
                tests.extend(target.finish(verdict.starts_with("ok"), remains));
            } else {
                target.line(line);
            }
        })?;
        tests.extend(target.finish(false, remains));
        if tests.is_empty() { unbuilt(remains) } else { Ok(tests) }
    }

    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        if let Some(targets) = targets(start, chosen) {
            return Some(targets);
        }
        let separator = (!start.has(&["--"])).then(|| "--".to_owned());
        let names = chosen.tests.iter().map(|test| test.name().to_owned());
        let is_possible = chosen.files.is_empty() && chosen.tests.iter().all(|test| !test.id.starts_with("doc::"));
        is_possible.then(|| separator.into_iter().chain(["--exact".to_owned()]).chain(names).collect())
    }

    fn passes(&self, line: &str) -> Option<i64> {
        let only_lists = line.trim_start().starts_with("Executable ")
            || (number(line).is_some() && line.contains(" test") && line.contains(" benchmark"));
        if only_lists { Some(0) } else { count_of(line.strip_prefix("test result: ")?, " passed") }
    }

    fn is_known_by_output(&self) -> bool {
        true
    }
}
