//! Getting each test's result from a project's own command. Each runner has a file here, and a place in `RUNNERS`.

mod bun;
mod cargo;
mod go;
mod gradle;
mod jest;
pub mod junit;
mod lines;
mod maven;
mod mocha;
mod nextest;
mod node;
mod pytest;
mod runner;
mod search;
pub mod shell;
mod test;
mod unittest;
mod vitest;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;

pub use self::{
    runner::Chosen,
    test::{TestOutcome, TestResult, count_in},
};
use self::{
    runner::{Remains, RunnerStart, TestRunner},
    search::{FoundRunner, Search},
};
use super::log;
use crate::{base::files, formats::config::Command};

static RUNNERS: [&dyn TestRunner; 12] = [
    &pytest::Pytest,
    &unittest::Unittest,
    &jest::Jest,
    &vitest::Vitest,
    &mocha::Mocha,
    &node::Node,
    &bun::Bun,
    &go::Go,
    &nextest::Nextest,
    &cargo::Cargo,
    &maven::Maven,
    &gradle::Gradle,
];

/// A configured command, with the runners that it starts.
pub struct Suite<'a> {
    command: &'a Command,
    root: &'a Path,
    pub folder: PathBuf,
    search: Search,
}

/// A line for the shell, and what goes with it.
#[derive(Default, PartialEq)]
pub struct Prepared {
    pub line: String,
    pub args: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    pub never_ends: bool,
}

impl<'a> Suite<'a> {
    pub fn new(command: &'a Command, root: &'a Path) -> Self {
        let folder = command.folder.as_ref().map_or_else(|| root.to_owned(), |folder| root.join(folder));
        Self { search: Search::of(&command.run, &folder, &RUNNERS), command, root, folder }
    }

    pub fn runner_name(&self) -> Option<&'static str> {
        self.search.found.first().map(|found| found.runner.name())
    }

    /// The command's own text, and that of each script which it runs.
    pub fn scripts(&self) -> &str {
        &self.search.text
    }

    /// The runner that the arguments at the end of the line reach.
    fn receiver(&self) -> Option<&FoundRunner> {
        let end = *shell::split(&self.command.run).last()?.ends.last()?;
        self.search.found.iter().find(|found| found.start.takes_arguments && found.places[1] == end)
    }

    /// Whether a known runner runs, and yet would not get the caller's arguments.
    pub fn drops_arguments(&self) -> bool {
        !self.search.found.is_empty() && self.receiver().is_none()
    }

    /// The command as the project gave it.
    pub fn plain(&self, args: &[String]) -> Prepared {
        let given = args.iter().take_while(|arg| *arg == "--").count();
        let separators = if args.is_empty() { 0 } else { search::separators(&self.command.run, &self.folder, 0) };
        let args = std::iter::repeat_n("--".to_owned(), separators.saturating_sub(given)).chain(args.iter().cloned());
        Prepared { line: self.command.run.clone(), args: args.collect(), ..Prepared::default() }
    }

    /// The command with what makes its runners report each test, into `reports`.
    pub fn prepared(&self, args: &[String], reports: &Path) -> Result<Prepared> {
        let (mut prepared, mut insertions) = (self.plain(args), Vec::new());
        for (at, FoundRunner { runner, start, places, separators, .. }) in self.readers() {
            let start =
                RunnerStart { keeps_output: start.keeps_output || self.command.expect.is_some(), ..start.clone() };
            let added = runner.additions(&start, &reports.join(at.to_string()))?;
            if !added.trailing.is_empty() {
                insertions.push((places[1], [vec!["--".to_owned(); *separators], added.trailing].concat()));
                if self.receiver().is_some_and(|receiver| receiver.places == *places) {
                    prepared.args.drain(..prepared.args.len().min(*separators));
                }
            }
            insertions.push((places[0], added.leading));
            prepared.variables.extend(added.variables);
            prepared.never_ends |= added.never_ends && start.takes_arguments;
        }
        insertions.sort_by_key(|(place, _)| std::cmp::Reverse(*place));
        for (place, words) in insertions.into_iter().filter(|(_, words)| !words.is_empty()) {
            prepared.line.insert_str(
                place,
                &words.iter().flat_map(|word| [" ".to_owned(), shell::quoted(word)]).collect::<String>(),
            );
        }
        Ok(prepared)
    }

    /// A project that names its own report needs no other. A script may start one runner on many lines.
    fn readers(&self) -> impl Iterator<Item = (usize, &FoundRunner)> {
        let found = &self.search.found;
        let is_first = |at: usize| !found[..at].iter().any(|other| other.runner.name() == found[at].runner.name());
        let all = found.iter().enumerate().filter(|_| self.command.report.is_none());
        all.filter(move |&(at, found)| {
            is_first(at) || (found.start.takes_arguments && !found.runner.is_known_by_output())
        })
    }

    /// Every test that the run reported, with its file's path in the project. A reader that fails has read none.
    pub fn results(&self, log: &Path, reports: &Path, started: SystemTime, args: &[String]) -> Vec<TestResult> {
        let read = |folder: &Path, at: usize, reader: &dyn Fn(&Remains) -> Result<Vec<TestResult>>| {
            let mut tests = reader(&Remains { log, report: &reports.join(at.to_string()), folder, started, args })
                .unwrap_or_default();
            let inside = files::slashed(folder.strip_prefix(self.root).unwrap_or(Path::new("")));
            for file in tests.iter_mut().filter_map(|test| test.file.as_mut()).filter(|_| !inside.is_empty()) {
                *file = format!("{}/{file}", inside.trim_end_matches('/'));
            }
            tests
        };
        let mut tests: Vec<_> = match &self.command.report {
            Some(glob) => read(&self.folder, 0, &|remains| junit::read_reports(remains, glob)),
            None => self
                .readers()
                .flat_map(|(at, found)| read(&found.start.folder, at, &|remains| found.runner.read(remains)))
                .collect(),
        };
        if self.search.found.is_empty() && self.command.report.is_none() {
            let mut readings = RUNNERS
                .iter()
                .filter(|runner| runner.is_known_by_output())
                .map(|runner| read(&self.folder, 0, &|remains| runner.read(remains)));
            tests = readings.find(|tests| !tests.is_empty()).unwrap_or_default();
        }
        number_namesakes(&mut tests);
        tests
    }

    pub fn select(&self, chosen: &Chosen) -> Option<Vec<String>> {
        let found = self.receiver().filter(|_| self.search.found.len() == 1 && self.command.report.is_none())?;
        let inside = files::slashed(found.start.folder.strip_prefix(self.root).ok()?);
        let local =
            |file: &String| file.strip_prefix(inside.as_str()).unwrap_or(file).trim_start_matches('/').to_owned();
        let own = |test: &TestResult| {
            let id = test
                .id
                .rsplit_once(NAMESAKE)
                .filter(|(_, number)| number.parse::<u32>().is_ok())
                .map_or(&*test.id, |(id, _)| id);
            TestResult::new(id.to_owned(), test.file.as_ref().map(local), test.outcome)
        };
        let (unloaded, tests): (Vec<_>, Vec<_>) =
            chosen.tests.iter().map(own).partition(|test| test.outcome == TestOutcome::DidNotLoad);
        let unloaded = unloaded.into_iter().map(|test| test.file).collect::<Option<Vec<_>>>()?;
        let files: Vec<_> = chosen.files.iter().map(local).chain(unloaded).collect();
        found.runner.select(&found.start, &Chosen { tests: &tests, files: &files })
    }
}

const NAMESAKE: &str = " #";

fn number_namesakes(tests: &mut [TestResult]) {
    let mut seen = HashMap::new();
    for test in tests {
        let count =
            seen.entry(xxhash_rust::xxh3::xxh3_64(test.id.as_bytes())).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            test.id = format!("{}{NAMESAKE}{count}", test.id);
        }
    }
}

/// How many tests passed, by the summaries of known runners in the output. `None` where there is no such summary.
pub fn passes_in(log: &Path) -> Result<Option<i64>> {
    let mut counts = [None; RUNNERS.len()];
    log::each_line(log, |line| {
        for (runner, count) in RUNNERS.iter().zip(&mut counts) {
            if let Some(passes) = runner.passes(line) {
                *count.get_or_insert(0) += passes;
            }
        }
    })?;
    Ok(counts.into_iter().flatten().max())
}
