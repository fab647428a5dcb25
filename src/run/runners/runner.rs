//! What a test runner's reader provides, and what it is given.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;
use indexmap::IndexSet;

use super::TestResult;
use crate::base::files;

/// How a command starts a runner.
#[derive(Clone)]
pub struct RunnerStart {
    /// The words that follow the runner's own.
    pub words: Vec<String>,
    pub folder: PathBuf,
    /// It is in the configured line itself, so arguments can go ahead of those words.
    pub is_direct: bool,
    /// Arguments at the end of its command in that line reach it.
    pub takes_arguments: bool,
    /// Something reads what it prints, so that must not change.
    pub keeps_output: bool,
}

impl RunnerStart {
    pub fn count(&self, flag: &str) -> usize {
        self.words.iter().filter(|word| word.split('=').next() == Some(flag)).count()
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        flags.iter().any(|flag| self.count(flag) > 0)
    }

    pub fn value(&self, flag: &str) -> Option<&str> {
        values(&self.words, flag).last()
    }
}

/// Each value of a flag, given as `--flag=value` or `--flag value`.
pub fn values<'a>(words: &'a [String], flag: &str) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(at, word)| match word.strip_prefix(flag)? {
        "" => words.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

/// What makes a runner report each test.
#[derive(Default)]
pub struct Additions {
    pub variables: Vec<(&'static str, String)>,
    /// Right after the runner's own words.
    pub leading: Vec<String>,
    pub trailing: Vec<String>,
    /// The command would wait for changes for ever, and nothing can be added to prevent that.
    pub never_ends: bool,
}

impl Additions {
    /// Options in a variable, after any that the user has there.
    pub fn options(variable: &'static str, options: &str) -> Self {
        let value = format!("{} {options}", std::env::var(variable).unwrap_or_default());
        Self { variables: vec![(variable, value.trim_start().to_owned())], ..Self::default() }
    }

    pub fn leading(words: &[&str]) -> Self {
        Self { leading: owned(words), ..Self::default() }
    }

    pub fn trailing(words: &[&str]) -> Self {
        Self { trailing: owned(words), ..Self::default() }
    }
}

pub fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// What a run left behind.
pub struct Remains<'a> {
    pub log: &'a Path,
    /// The report file that the runner was offered.
    pub report: &'a Path,
    /// Where the runner ran.
    pub folder: &'a Path,
    pub started: SystemTime,
    /// The caller's own arguments.
    pub args: &'a [String],
}

impl Remains<'_> {
    pub fn relative(&self, file: &str) -> String {
        let path = Path::new(file);
        let inside =
            path.strip_prefix(self.folder).ok().or_else(|| path.strip_prefix(self.folder.canonicalize().ok()?).ok());
        files::slashed(inside.unwrap_or(path))
    }

    pub fn has(&self, file: &str) -> bool {
        self.folder.join(file).is_file()
    }
}

/// Tests to run alone, and files to run whole.
pub struct Chosen<'a> {
    pub tests: &'a [TestResult],
    pub files: &'a [String],
}

impl Chosen<'_> {
    /// The chosen files, and those of the chosen tests.
    pub fn all_files(&self) -> Vec<String> {
        let all = self.files.iter().chain(self.tests.iter().filter_map(|test| test.file.as_ref()));
        all.cloned().collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The files, then the flag with a pattern for the tests' whole titles, unless some file is to run whole.
    pub fn files_and_titles(&self, flag: &str) -> Vec<String> {
        let title = |test: &TestResult| test.titles().map(escaped).collect::<Vec<_>>().join(" (?:> )?");
        let pattern = format!("{flag}=^ ?(?:{})$", self.tests.iter().map(title).collect::<Vec<_>>().join("|"));
        self.all_files().into_iter().chain(self.files.is_empty().then_some(pattern)).collect()
    }
}

/// As a pattern that JavaScript and Go both read as this text.
pub fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| r"\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

pub trait TestRunner: Sync {
    fn name(&self) -> &'static str;

    /// How many words start it, if these do. The first is a program's name without its folder.
    fn is_started_by(&self, words: &[&str]) -> Option<usize>;

    fn additions(&self, _start: &RunnerStart, _report: &Path) -> Result<Additions> {
        Ok(Additions::default())
    }

    /// Nothing where the run left no results of this runner's.
    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>>;

    /// The arguments that run those tests. They may run more: only the results say what ran.
    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>>;

    /// For where the tests cannot be read one by one: how many passed, by a line of its summary.
    fn passes(&self, line: &str) -> Option<i64>;

    /// Whether it gives its results in what it prints, so that they can be read even from behind a script.
    fn is_known_by_output(&self) -> bool {
        false
    }
}
