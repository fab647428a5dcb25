//! The names by which the journal refers to steps, checks and trees. Each is stored as a string.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        text,
        words::{Words, fill},
    },
    formats::stage::check::TEST_FILES,
};

/// `stage/id`, where a repeated step's id ends in a digest of its tasks.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StepKey(String);

impl StepKey {
    pub fn new(stage: &str, id: &str) -> Self {
        Self([stage, "/", id].concat())
    }

    pub fn stage(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().0
    }

    pub fn id(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().1
    }

    /// What every repeat of a step shares: `execute/wave` for `execute/wave-3fa9c1`.
    pub fn repeated(&self) -> Self {
        self.0.rsplit_once('-').map_or_else(|| self.clone(), |(step, _)| Self(step.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for StepKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Names a check in evidence, refusals and waivers, so its spelling never changes. `Words::check` gives its label.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CheckId(String);

impl CheckId {
    pub fn new(kind: &str, subjects: &[impl AsRef<str>]) -> Self {
        Self(subjects.iter().fold(kind.to_owned(), |id, subject| id + " " + subject.as_ref()))
    }

    pub fn plain(name: &str) -> Self {
        Self(name.to_owned())
    }

    pub fn is_about_frozen_tests(&self) -> bool {
        *self == Self::new("unchanged", &[TEST_FILES])
    }

    pub fn task_files() -> Self {
        Self::plain("task files")
    }

    pub fn acceptance() -> Self {
        Self::plain("acceptance items")
    }

    pub fn merge() -> Self {
        Self::plain("clean merge")
    }

    pub fn requirements() -> Self {
        Self::plain("requirements")
    }

    /// The check that no old test is rewritten or lost without a word.
    pub fn old_tests() -> Self {
        Self::plain("old tests kept")
    }
}

impl Words {
    /// As a reader is told it, with no glob.
    pub fn check(&self, id: &CheckId) -> String {
        let (kind, subject) = id.0.split_once(' ').unwrap_or((&id.0, ""));
        let files = if subject == TEST_FILES { self.test_files } else { self.files };
        match (kind, subject) {
            ("changed", _) => fill(self.check_changed, &[files]),
            ("unchanged", _) => fill(self.check_unchanged, &[files]),
            ("document" | "knowledge", file) => fill(self.check_written, &[file]),
            ("approved", files) => fill(self.label_approved, &[files]),
            ("failing", command) => fill(self.label_failing, &[self.label(command)]),
            ("no", words) if let Some(words) = words.strip_prefix("new ") => fill(self.check_markers, &[words]),
            _ => self.label(&id.0).to_owned(),
        }
    }

    /// A check or a usual command by its id. Any other command goes by the name that the project gave it.
    pub fn label<'a>(&self, id: &'a str) -> &'a str {
        match id {
            "test" => self.label_test,
            "lint" => self.label_lint,
            "build" => self.label_build,
            "typecheck" => self.label_typecheck,
            "verdict" => self.label_verdict,
            "plan" => self.label_plan,
            "dependencies" => self.label_dependencies,
            "scenarios" => self.label_scenarios,
            "task files" => self.label_task_files,
            "acceptance items" => self.label_acceptance,
            "old tests kept" => self.label_old_tests,
            "clean merge" => self.label_merge,
            "requirements" => self.label_requirements,
            _ => id,
        }
    }

    /// What a waiver covers.
    pub fn waived(&self, checks: &[CheckId], tests: &[String]) -> String {
        let checks = (!checks.is_empty()).then(|| fill(self.waived_checks, &[&self.checks(checks, self.comma)]));
        let tests = (!tests.is_empty()).then(|| fill(self.waived_tests, &[&text::listed(tests, 10)]));
        tests.into_iter().chain(checks).collect::<Vec<_>>().join(self.semicolon)
    }

    pub fn checks(&self, ids: &[CheckId], separator: &str) -> String {
        ids.iter().map(|id| self.check(id)).collect::<Vec<_>>().join(separator)
    }
}

/// Stands for the content of a work tree, committed or not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl From<u64> for Fingerprint {
    fn from(sum: u64) -> Self {
        Self(format!("{sum:016x}"))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
