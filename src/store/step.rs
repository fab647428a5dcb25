//! One step of a change, and what the record says of it.

use std::{ops::Range, sync::LazyLock};

use super::Change;
use crate::{
    base::{text, words::fill},
    formats::{
        plan::Task,
        stage::{ForEach, Rule, StepDefinition, check::Expect},
    },
    model::{Began, Place, StepKey, StepRecord, StepState, StepStatus, Tasks},
};

#[derive(Clone, Copy)]
pub struct Step<'c> {
    pub change: &'c Change<'c>,
    pub key: &'c StepKey,
    pub definition: &'c StepDefinition,
    /// Its stage's position in the flow.
    pub stage: usize,
    /// Its own position among all the change's steps.
    pub position: usize,
    pub place: &'c Place,
}

impl PartialEq for Step<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// An unticked task with other files than the finished one of its name is a different task.
fn is_same(task: &Task, files: &str) -> bool {
    task.done || task.files_digest() == files
}

impl<'c> Step<'c> {
    pub(super) fn within(change: &'c Change, positions: Range<usize>) -> impl DoubleEndedIterator<Item = Self> + Clone {
        positions.map(move |position| {
            let place = &change.places[position];
            let definition = &change.stages[place.stage].steps[place.definition];
            Self { change, key: &place.key, definition, stage: place.stage, position, place }
        })
    }

    pub fn earlier(self) -> impl DoubleEndedIterator<Item = Self> {
        Self::within(self.change, 0..self.position)
    }

    /// This step and all after it.
    pub fn onwards(self) -> impl Iterator<Item = Self> {
        Self::within(self.change, self.position..self.change.places.len())
    }

    /// Resolves `step` or `stage/step` to its latest repeat up to this step.
    pub fn route(self, target: &str) -> Option<Self> {
        let (stage, id) = target.split_once('/').unwrap_or((self.key.stage(), target));
        self.earlier().chain([self]).rfind(|step| step.key.stage() == stage && step.definition.id == id)
    }

    pub fn id(self) -> &'c str {
        self.key.id()
    }

    pub fn name(self) -> String {
        let name = &self.definition.name;
        match (self.definition.for_each, self.tasks().next()) {
            (Some(ForEach::Task), Some(task)) => format!("{name} ({})", text::line(&task.id, 30)),
            (Some(ForEach::Wave), _) => fill(self.change.words().wave_step, &[&self.place.repeat.to_string(), name]),
            _ => name.clone(),
        }
    }

    pub fn is_repeated(self) -> bool {
        !self.place.tasks.is_empty()
    }

    pub fn has_tasks_of(self, other: Step) -> bool {
        self.place.tasks == other.place.tasks
    }

    pub fn has_task(self, key: &str) -> bool {
        self.tasks().any(|task| task.key == key)
    }

    /// This step, and those next to it that are about the same tasks.
    pub fn run_of_tasks(self) -> Vec<Self> {
        let is_alike = |step: &Self| step.stage == self.stage && step.has_tasks_of(self);
        self.earlier().rev().take_while(is_alike).last().unwrap_or(self).onwards().take_while(is_alike).collect()
    }

    /// The last of those that wants a command to pass. Its commands decide whether a task's work can land.
    pub fn gate(self) -> Option<Self> {
        let wants_pass = |rule: &Rule| matches!(rule, Rule::Command(rule) if rule.expect == Expect::Pass);
        self.run_of_tasks().into_iter().rfind(|step| step.definition.rules().any(wants_pass))
    }

    /// Whether its commands are left for the merged tree, since nothing in its worktree comes after it.
    pub fn is_run_on_landing(self) -> bool {
        self.change.state.draft.is_some() && self.gate() == Some(self) && self.run_of_tasks().last() == Some(&self)
    }

    pub fn tasks(self) -> impl Iterator<Item = &'c Task> {
        let plan = self.change.readable_plan().into_iter();
        plan.flat_map(move |plan| self.place.tasks.iter().map(|&task| &plan.tasks[task]))
    }

    /// The step that finished this task's part in a repeated step.
    pub(super) fn finisher(self, task: &Task) -> Option<&'c StepKey> {
        let (files, step) = self.change.state.tasks.get(&self.key.repeated())?.get(&task.key)?;
        is_same(task, files).then_some(step)
    }

    pub fn open_tasks(self) -> impl Iterator<Item = &'c Task> {
        let adopted = &self.change.state.start.adopted;
        let is_adopted = |task: &Task| adopted.get(&task.key).is_some_and(|files| is_same(task, files));
        self.tasks().filter(move |task| !is_adopted(task) && self.finisher(task).is_none())
    }

    pub fn task_keys(self) -> Tasks {
        self.open_tasks().map(|task| (task.key.clone(), task.files_digest())).collect()
    }

    pub fn state(self) -> &'c StepState {
        static UNTOUCHED: LazyLock<StepState> = LazyLock::new(StepState::default);
        self.change.state.steps.get(self.key).unwrap_or(&UNTOUCHED)
    }

    /// The work tree as it was when the step became current, while it still is.
    pub fn began(self) -> Option<&'c Began> {
        self.change.state.began.as_ref().filter(|began| began.step == *self.key)
    }

    /// The record of a step that is done. A wave that was regrouped shows that of its latest task.
    pub fn record(self) -> Option<&'c StepRecord> {
        if !self.is_repeated() {
            return self.state().record.as_ref();
        }
        if self.open_tasks().next().is_some() {
            return None;
        }
        let finishers = self.tasks().filter_map(|task| self.finisher(task));
        finishers.filter_map(|key| self.change.state.steps.get(key)?.record.as_ref()).max_by_key(|record| record.at)
    }

    pub fn is_passed_over(self) -> bool {
        self.change.is_passed_over(self.stage)
    }

    pub fn status(self) -> StepStatus {
        let state = &self.change.state;
        match self.record() {
            Some(record) if record.skipped => StepStatus::Skipped,
            Some(_) => StepStatus::Completed,
            None if self.is_passed_over() => StepStatus::Skipped,
            None if self.is_repeated() && self.open_tasks().next().is_none() => StepStatus::Skipped,
            // A step added to a stage file does not reopen the changes that were finished before it.
            None if !self.is_repeated() && state.finished && !state.steps.contains_key(self.key) => StepStatus::Skipped,
            None => StepStatus::Pending,
        }
    }

    pub fn is_pending(self) -> bool {
        self.status() == StepStatus::Pending
    }
}
