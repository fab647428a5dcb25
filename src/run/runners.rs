//! Reading test runners' summaries, so that an exit code of 0 with no test run is no pass.
//! A runner is known by its output, which also covers one behind `make` or an npm script.

use std::path::Path;

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};

use super::log;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunResult {
    Passed,
    Failed,
    TimedOut,
    /// The program is missing, or a signal ended it.
    DidNotRun,
    NoTests,
    /// It exited with 0, but its output does not match `expect`.
    Unexpected,
}

struct Runner {
    /// Shows that this runner reported.
    summary: &'static str,
    /// Each match adds its captured number, or 1, to the tests that passed.
    plus: &'static str,
    /// And each of these takes away.
    minus: Option<&'static str>,
}

const RUNNERS: [Runner; 10] = [
    // cargo test, and nextest
    Runner {
        summary: r"^test result: | tests? run: \d+ passed|^ +Executable |^\d+ tests?, \d+ benchmarks?$",
        plus: r"(?:^test result: \w+\.|tests? run:) (\d+) passed",
        minus: None,
    },
    // pytest
    Runner {
        summary: r"^(?:=+ )?(?:no tests (?:ran|collected)|[\d/]+ (?:tests? collected|passed|skipped|deselected|xfailed|warnings?)).* in [\d.]+ ?s",
        plus: r"^(?:=+ )?(\d+) passed.* in [\d.]+ ?s",
        minus: None,
    },
    // pytest with -qq, which prints a mark for each test and no count
    Runner { summary: r"^[.sxX]+ +\[100%\]$", plus: r"^[sxX]*\.[.sxX]* +\[ *\d+%\]$", minus: None },
    // unittest
    Runner { summary: r"^Ran \d+ tests? in ", plus: r"^Ran (\d+) tests? in ", minus: Some(r"^OK \(skipped=(\d+)") },
    // node --test
    Runner { summary: r"^(?:#|ℹ) pass \d+$", plus: r"^(?:#|ℹ) pass (\d+)$", minus: None },
    // Jest and Vitest
    Runner {
        summary: r"^ *Tests:? +\d+ |^No test(?:s| files) found",
        plus: r"^ *Tests:? .*?(\d+) passed",
        minus: None,
    },
    // Mocha
    Runner { summary: r"^ +\d+ passing \(", plus: r"^ +(\d+) passing \(", minus: None },
    // go test: with -v, a package's PASS cancels its ok, which leaves the tests themselves
    Runner {
        summary: r"^ok +\t|\[no test files\]$",
        plus: r"^ *--- PASS|^ok +\t\S+\t(?:[\d.]+s|\(cached\))(?:\tcoverage.*)?$",
        minus: Some(r"^PASS\r?\n(?:coverage.*\n)?ok +\t[^\[\n]*$"),
    },
    // Maven
    Runner {
        summary: r"^\[INFO\] (?:--- (?:maven-)?surefire|No tests to run|Tests are skipped)|Tests run: \d+, Failures",
        plus: r"Tests run: (\d+), Failures",
        minus: Some(r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: (\d+)"),
    },
    // Gradle prints no count
    Runner { summary: r"^> Task \S*:test\b", plus: r"^> Task \S*:test(?: UP-TO-DATE| FROM-CACHE)?$", minus: None },
];

fn compile(pattern: &str) -> Result<Regex> {
    Ok(RegexBuilder::new(pattern).multi_line(true).crlf(true).unicode(false).build()?)
}

fn count(pattern: &Regex, output: &[u8]) -> i64 {
    let number = |found: regex::bytes::Captures| str::from_utf8(found.get(1)?.as_bytes()).ok()?.parse::<u32>().ok();
    pattern.captures_iter(output).map(|found| i64::from(number(found).unwrap_or(1))).sum()
}

/// Whether a known runner reported, and none reported a test that passed.
pub fn ran_no_test(log: &Path) -> Result<bool> {
    let summaries = RUNNERS.iter().map(|runner| runner.summary);
    let summaries = regex::bytes::RegexSetBuilder::new(summaries).multi_line(true).crlf(true).unicode(false).build()?;
    let mut reported = [false; RUNNERS.len()];
    log::any_chunk(log, |chunk| {
        summaries.matches(chunk).iter().for_each(|runner| reported[runner] = true);
        false
    })?;
    for (runner, _) in RUNNERS.iter().zip(reported).filter(|(_, reported)| *reported) {
        let (plus, minus) = (compile(runner.plus)?, runner.minus.map(compile).transpose()?);
        let mut passed = 0;
        log::any_chunk(log, |chunk| {
            passed += count(&plus, chunk) - minus.as_ref().map_or(0, |minus| count(minus, chunk));
            false
        })?;
        if passed > 0 {
            return Ok(false);
        }
    }
    Ok(reported.contains(&true))
}

/// Tells tests that failed from a runner that found none or never started, by the end of its output.
pub fn failure(tail: &str) -> RunResult {
    let no_tests = r"^(?:=+ )?no tests ran|^NO TESTS RAN|^No test(?:s| files) found";
    let not_started = r"^\S*python[\d.]*(?:\.exe)?: (?:No module named|can't open file)|^npm .*Missing script: |^error: no such command";
    let shows = |pattern| compile(pattern).is_ok_and(|pattern| pattern.is_match(tail.as_bytes()));
    match () {
        // A failing test may well print any of the rest.
        () if shows(r"\b[1-9]\d* (?:failed|failing)\b|^FAILED|^(?:#|ℹ) fail [1-9]") => RunResult::Failed,
        () if shows(no_tests) => RunResult::NoTests,
        () if shows(not_started) => RunResult::DidNotRun,
        () => RunResult::Failed,
    }
}
