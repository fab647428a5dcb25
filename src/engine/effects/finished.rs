//! What the effects are given, and add to.

use anyhow::Result;

use crate::{
    engine::views::report::Report,
    model::{StepKey, Tasks, Tree},
    store::{Change, Step},
};

/// The steps that one call recorded as done, and what is to be said about them.
#[derive(Default)]
pub struct Finished {
    pub steps: Vec<StepKey>,
    /// Those that the last of them finished, and what the agent said of it.
    pub tasks: Tasks,
    pub summary: String,
    /// The work tree from which the change's edits are not yet committed.
    pub base: Option<Tree>,
    /// Shown in brackets after the step's name.
    pub proof: Vec<String>,
    pub warnings: Vec<String>,
    pub report: Option<Box<Report>>,
}

impl Finished {
    pub fn last<'c>(&self, change: &'c Change) -> Result<Step<'c>> {
        change.known_step(self.steps.last().unwrap_or(&StepKey::default()))
    }
}
