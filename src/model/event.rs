//! The journal's vocabulary. These shapes are a stored format: add to them, and never change their meaning.

use std::collections::BTreeMap;

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};

use super::{CheckId, Established, Evidence, Explanation, Fingerprint, StepKey, Tree};
use crate::{
    base::syntax::is_default,
    model::{Answer, Question},
};

pub const VERSION: u32 = 2;

pub type Time = DateTime<Utc>;

/// One line of the journal.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub v: u32,
    pub at: Time,
    #[serde(flatten)]
    pub event: Event,
    /// Random, so that a line which a merge brought twice counts once.
    pub id: String,
}

impl Entry {
    pub fn now(event: Event) -> Self {
        let event = super::masking::masked(event);
        Self { v: VERSION, at: Utc::now().trunc_subsecs(3), event, id: format!("{:012x}", fastrand::u64(..1 << 48)) }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    Started(Start),
    /// The old tree, which the change's tests are compared with.
    Based {
        tree: Tree,
    },
    /// The work tree as it was when a step that compares trees became current.
    Began {
        step: StepKey,
        tree: Tree,
        /// The step's former id, where an edit to the plan changed it.
        #[serde(default, skip_serializing_if = "is_default")]
        continues: Option<StepKey>,
    },
    Done(Box<Completion>),
    Skipped(Box<Completion>),
    Explained(Explanation),
    Refused {
        step: StepKey,
        checks: Vec<CheckId>,
        /// The first of the tests that it was refused for.
        #[serde(default, skip_serializing_if = "is_default")]
        failing: Vec<String>,
        #[serde(flatten)]
        submission: Submission,
        /// Whether it used up one of the step's attempts.
        counted: bool,
        /// A digest of the work that was refused, so that sending the same again costs no further attempt.
        #[serde(default, skip_serializing_if = "is_default")]
        work: Option<String>,
    },
    /// A review ended in a verdict that does not pass.
    Reviewed {
        step: StepKey,
        #[serde(flatten)]
        submission: Submission,
    },
    Reopened(Reopening),
    Asked {
        question: Question,
    },
    Answered(Answer),
    Noted {
        kind: NoteKind,
        text: String,
    },
    /// These tests both failed and passed on one tree.
    Flaked {
        tests: Vec<String>,
    },
    Remembered {
        text: String,
    },
    ScenarioAdded {
        scenario: String,
        #[serde(default, skip_serializing_if = "is_default")]
        description: String,
        case: Case,
    },
    ScenarioRan {
        scenario: String,
        passed: bool,
        tree: Fingerprint,
    },
    /// One task is done ahead of its turn.
    Focused {
        task: Option<String>,
    },
    /// This journal is a draft from here on, in which one task is done in a worktree of its own.
    Assigned {
        task: String,
    },
    /// Another change's edits came into the work tree. Each tree that this one compares with now has them too.
    Shifted {
        trees: Vec<(Fingerprint, Tree)>,
    },
    Needs {
        changes: Vec<String>,
    },
    Claimed(Worker),
    Released,
    Renamed {
        from: String,
    },
    Abandoned {
        reason: String,
    },
    /// The stages that it went through, since a merge can put another change of the same name ahead of it.
    Finished {
        stages: Vec<String>,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    pub flow: String,
    pub stages: Vec<String>,
    /// How many stages were passed over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub passed_over: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub goal: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pins: BTreeMap<String, String>,
    /// The tasks that were already ticked in an adopted plan.
    #[serde(default, skip_serializing_if = "is_default")]
    pub adopted: Tasks,
    /// The user's own file of those tasks, by its path in the project. It is ticked along with the copy.
    #[serde(default, skip_serializing_if = "is_default")]
    pub adopted_from: Option<String>,
}

/// Task keys, each with the digest of the files that the task lists.
pub type Tasks = BTreeMap<String, String>;

/// What the agent sent with `--done`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Submission {
    #[serde(skip_serializing_if = "is_default")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub verdict: Option<String>,
    /// Why the step needed no edit, or no test can show it.
    #[serde(skip_serializing_if = "is_default")]
    pub no_change: Option<String>,
    /// Each as `NAME`, or as `N=NAME` for an acceptance item.
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Vec<String>,
    /// Why old tests were rewritten or lost.
    #[serde(skip_serializing_if = "is_default")]
    pub tests_changed: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Completion {
    pub step: StepKey,
    #[serde(flatten)]
    pub submission: Submission,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Tasks,
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: Vec<Evidence>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tree: Option<Tree>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub proof: Established,
    /// A person's answer completed it, so the agent has yet to hear of that.
    #[serde(default, rename = "byAnswer", skip_serializing_if = "is_default")]
    pub by_answer: bool,
    /// Other tasks of its wave are still open, and what they do will be added to the step's record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
    /// It came from another tool, so nothing was checked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub imported: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reopening {
    /// The first step that is pending again.
    pub step: StepKey,
    /// Every step that is pending again, with its tasks if it is a repeated one.
    pub steps: BTreeMap<StepKey, Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// The document that holds a long reason.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reset: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    Think,
    Code,
    Test,
    Verify,
    Reflect,
    Info,
    Issue,
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Case {
    Command {
        name: String,
        args: Vec<String>,
    },
    /// What a person is to try.
    Manual(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worker {
    pub worker: String,
    pub name: String,
}
