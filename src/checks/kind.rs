//! What every kind of check provides, and what it is given.

use std::cell::OnceCell;

use anyhow::Result;

use crate::{
    base::{phrase::Phrase, problem::Problem},
    formats::config::Config,
    model::{CheckId, CheckResult, Established, Explanation, Run, Submission},
    proof::Tested,
    run::Checkout,
    specs::merge::SpecConflict,
    store::{Change, Step},
};

/// One try at a step's checks.
#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    pub step: Step<'a>,
    pub submission: &'a Submission,
    pub runs: Runs,
    /// What the project's tests showed, once a check has asked. Several checks rest on it.
    pub tested: &'a OnceCell<Result<Tested, Box<Finding>>>,
}

/// When commands may be run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    /// Every suite, whatever is known of it.
    Always,
    AsNeeded,
    /// Only what is already known counts.
    Never,
}

/// What one check saw. It holds if there is no problem.
#[derive(Clone, Default)]
pub struct Finding {
    pub problem: Option<Problem>,
    /// Further problems of the same check.
    pub others: Vec<Problem>,
    pub run: Option<Run>,
    /// New third-party packages, which a person could allow.
    pub packages: Vec<String>,
    /// The tests that the problem is about. A waiver then covers them and nothing else.
    pub tests: Vec<String>,
    /// The agent's own account lets it through despite its problem.
    pub is_excused: bool,
    /// How it holds, where that is not plainly.
    pub held_as: Option<CheckResult>,
    /// It has nothing to put on record.
    pub is_silent: bool,
    pub established: Established,
    pub explanation: Option<Explanation>,
    pub weighing: Option<Weighing>,
    /// Where the change and the living spec disagree, for a person to decide.
    pub conflicts: Vec<SpecConflict>,
}

/// Rewritten and lost tests that a person is to weigh.
#[derive(Debug, Clone)]
pub struct Weighing {
    pub tests: Vec<String>,
    /// Their names, the agent's reasons and their diff.
    pub account: String,
    pub digest: String,
}

impl Finding {
    pub fn holds() -> Self {
        Self::default()
    }

    pub fn of(problems: Vec<Problem>) -> Self {
        let mut problems = problems.into_iter();
        Self { problem: problems.next(), others: problems.collect(), ..Self::default() }
    }
}

impl From<Problem> for Finding {
    fn from(problem: Problem) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }
}

/// The change that a check is applied to, and on what condition.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    pub change: &'a Change<'a>,
    pub if_exists: bool,
}

pub trait Kind {
    fn id(&self, occasion: Occasion) -> CheckId;

    fn applies(&self, _occasion: Occasion) -> bool {
        true
    }

    /// For the prompt's list of what will be checked.
    fn describe(&self, occasion: Occasion) -> Phrase;

    /// An error is a failure, unless it is a fault of the machine, or the check runs commands and was interrupted.
    fn judge(&self, occasion: Occasion, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding>;

    /// Such checks go first, so that the others know what the commands wrote.
    fn runs_commands(&self) -> bool {
        false
    }

    /// Whether the project has said that it has no such thing to check.
    fn is_off(&self, _config: &Config) -> bool {
        false
    }

    /// Whether it is judged even for a review that sends the work back.
    fn binds_reviewer(&self) -> bool {
        false
    }

    /// Whether it has nothing to judge until the agent reports.
    fn needs_submission(&self) -> bool {
        false
    }

    /// Whether it concerns only a document, which a reviewer can read without any evidence.
    fn is_about_document(&self) -> bool {
        false
    }

    /// Whether it runs the project's tests, which `audit` does by itself.
    fn runs_tests(&self) -> bool {
        false
    }

    /// Whether `audit` repeats it.
    fn closes_change(&self) -> bool {
        false
    }

    /// A document to write ahead of the step, with its sections.
    fn skeleton(&self) -> Option<(&str, &[String])> {
        None
    }
}
