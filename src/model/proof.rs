//! What comparing a change's tests with the old tree's showed, as it is stored.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{Counts, Fingerprint, StepKey, Tree, is_veiled};
use crate::base::{
    syntax::is_default,
    text,
    words::{Words, fill},
};
use chrono::{DateTime, Utc};

/// How many of a change's files the cursor keeps, to notice that the work was discarded.
const WITNESSES: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    pub shown: Vec<String>,
    pub shown_by_load_error: Vec<String>,
    pub broken: Vec<String>,
    pub already_failing: Vec<String>,
    pub flaky: Vec<String>,
    pub rewritten: Vec<String>,
    pub lost: Vec<String>,
    pub moved: Vec<String>,
}

impl Findings {
    fn lists(&mut self) -> [&mut Vec<String>; 8] {
        let Self { shown, shown_by_load_error, broken, already_failing, flaky, rewritten, lost, moved } = self;
        [shown, shown_by_load_error, broken, already_failing, flaky, rewritten, lost, moved]
    }

    /// Adds a suite's findings, with `prefix` ahead of each id.
    pub fn absorb(&mut self, mut other: Self, prefix: &str) {
        for (own, more) in self.lists().into_iter().zip(other.lists()) {
            own.extend(more.iter().map(|id| format!("{prefix}{id}")));
        }
    }

    /// The tests that fail without the change, in either way.
    pub fn proving(&self) -> impl Iterator<Item = &String> {
        self.shown.iter().chain(&self.shown_by_load_error)
    }

    /// The tests that a person is to weigh.
    pub fn changed(&self) -> impl Iterator<Item = &String> {
        self.rewritten.iter().chain(&self.lost)
    }
}

/// How a copy of the project failed to behave like the project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Doubt {
    /// There is no git, or the old tree's commit is not in this clone.
    NoOldTree,
    NoCopy,
    /// It ran the work tree's code.
    OtherCode,
    /// These tests fail in a copy whatever the code.
    Misled(Vec<String>),
}

impl Doubt {
    /// Whether it leaves unknown how this test does without the change.
    pub fn covers(&self, test: &String) -> bool {
        if let Self::Misled(tests) = self { tests.contains(test) } else { true }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Comparison {
    pub tests: Findings,
    /// How many tests that show the change are left out of the lists.
    #[serde(skip_serializing_if = "is_default")]
    pub more_shown: usize,
    pub before: Counts,
    pub now: Counts,
    /// Commands whose results cannot be read, each of which counts as one test.
    #[serde(skip_serializing_if = "is_default")]
    pub unread: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub doubts: Vec<Doubt>,
}

impl Comparison {
    pub fn shown_count(&self) -> usize {
        self.tests.proving().count() + self.more_shown
    }
}

/// What a change has done to the old tree's files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Edits {
    pub tree: Fingerprint,
    pub files: Vec<EditedFile>,
    /// How many there are, listed or not.
    pub count: usize,
    /// The first of those that no task names.
    #[serde(skip_serializing_if = "is_default")]
    pub unplanned: Vec<String>,
    /// The first of the stubs and debt markers that were added, as `path:line: text`.
    #[serde(skip_serializing_if = "is_default")]
    pub markers: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EditedFile {
    pub path: String,
    /// Its versions, each empty where it is absent.
    pub before: String,
    pub after: String,
    pub bytes_before: u64,
    pub added: usize,
    pub removed: usize,
    /// A digest of those lines, which a rebase leaves as it is.
    pub patch: String,
    /// It was already so at the change's first look at the tree, so it may be somebody's stray file.
    #[serde(skip_serializing_if = "is_default")]
    pub predates: bool,
}

/// How strongly an acceptance item is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Strength {
    Shown,
    ShownByLoadError,
    Kept,
    Manual,
    /// The change went on without a test for it.
    Unproved,
}

/// An acceptance item's tests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tie {
    /// The item's key, or nothing for a change that has no list.
    pub item: String,
    pub strength: Strength,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: Vec<String>,
    /// What the agent says of an item that has no test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub account: String,
}

/// What one step's checks established. What has not changed since an earlier step is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Established {
    #[serde(skip_serializing_if = "is_default")]
    pub comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "is_default")]
    pub edits: Option<Edits>,
    /// The tests that failed as the step asked. They must pass from here on.
    #[serde(skip_serializing_if = "is_default")]
    pub red: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub ties: Option<Vec<Tie>>,
}

/// The agent's reason for rewriting or losing tests, or for editing test files that were frozen.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Explanation {
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
}

/// Where a change's proof stands.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProofState {
    /// The commit that the change began on, with the uncommitted work of changes that had finished by then.
    pub origin: Option<Tree>,
    pub since: DateTime<Utc>,
    pub comparison: Option<Comparison>,
    pub edits: Edits,
    pub red: BTreeMap<StepKey, Vec<String>>,
    pub ties: Vec<Tie>,
    pub explanations: Vec<Explanation>,
    /// The changed tests that a person accepted, and a digest of what they were shown.
    pub accepted: (Vec<String>, String),
    pub waived: IndexSet<String>,
}

impl ProofState {
    pub(super) fn add(&mut self, step: &StepKey, Established { comparison, edits, red, ties }: Established) {
        self.comparison = comparison.or(self.comparison.take());
        if let Some(mut edits) = edits {
            edits.files.retain(|file| !file.predates && !is_veiled(&file.path));
            edits.files.truncate(WITNESSES);
            self.edits = edits;
        }
        if !red.is_empty() {
            self.red.insert(step.clone(), red);
        }
        if let Some(ties) = ties {
            self.ties = ties;
        }
    }

    pub fn red_tests(&self) -> impl Iterator<Item = &String> {
        self.red.values().flatten()
    }

    pub fn tie(&self, item: &str) -> Option<&Tie> {
        self.ties.iter().find(|tie| tie.item == item)
    }

    /// The latest reason for each test or file.
    pub fn reasons(&self) -> IndexMap<&String, &String> {
        let all = self.explanations.iter();
        all.flat_map(|given| given.tests.iter().chain(&given.files).map(move |name| (name, &given.reason))).collect()
    }

    /// Frozen test files that were edited all the same.
    pub fn thawed(&self) -> impl Iterator<Item = &String> {
        self.explanations.iter().flat_map(|given| &given.files)
    }
}

impl Words {
    pub fn doubt(&self, doubt: &Doubt) -> String {
        match doubt {
            Doubt::NoOldTree => self.doubt_no_old_tree.to_owned(),
            Doubt::NoCopy => self.doubt_no_copy.to_owned(),
            Doubt::OtherCode => self.doubt_other_code.to_owned(),
            Doubt::Misled(tests) => fill(self.doubt_misled, &[&text::listed(tests, 5)]),
        }
    }
}
