//! How far a change has come, and what holds it up.

use anyhow::Result;

use super::{Change, Step, approvals, pins};
use crate::{
    formats::{plan::Task, stage::ForEach},
    model::{ChangeStatus, Question, StageStatus, StepKey, Tree},
};

impl Change<'_> {
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> + Clone {
        Step::within(self, 0..self.places.len())
    }

    pub fn steps_of(&self, stage: usize) -> impl DoubleEndedIterator<Item = Step<'_>> + Clone {
        let start_of = |stage| self.places.partition_point(|place| place.stage < stage);
        Step::within(self, start_of(stage)..start_of(stage + 1))
    }

    pub fn step(&self, key: &StepKey) -> Option<Step<'_>> {
        self.steps().find(|step| step.key == key)
    }

    /// For a key that came from this very change.
    pub fn known_step(&self, key: &StepKey) -> Result<Step<'_>> {
        self.step(key).ok_or_else(|| anyhow::anyhow!("change {} has no step {key}", self.name))
    }

    /// A stage that repeats over a plan is never complete while that plan cannot be read.
    pub fn lacks_plan(&self, stage: usize) -> bool {
        let excused = self.is_passed_over(stage) || self.state.finished;
        !excused && self.stages[stage].needs_plan() && self.readable_plan().is_none()
    }

    pub fn is_complete(&self, stage: usize) -> bool {
        !self.lacks_plan(stage) && !self.steps_of(stage).any(Step::is_pending)
    }

    /// How many of the stage's steps are done or skipped, and how many it has.
    pub fn progress(&self, stage: usize) -> (usize, usize) {
        (self.steps_of(stage).filter(|step| !step.is_pending()).count(), self.steps_of(stage).count())
    }

    pub fn stage_status(&self, stage: usize) -> StageStatus {
        match () {
            () if self.is_complete(stage) => StageStatus::Completed,
            () if self.progress(stage).0 > 0 || self.current_stage() == Some(stage) => StageStatus::InProgress,
            () => StageStatus::Pending,
        }
    }

    pub fn status(&self) -> ChangeStatus {
        match (self.state.abandoned, self.current_stage()) {
            (true, _) => ChangeStatus::Abandoned,
            (false, None) => ChangeStatus::Finished,
            (false, Some(_)) => ChangeStatus::Open,
        }
    }

    pub fn current_stage(&self) -> Option<usize> {
        (0..self.stages.len()).find(|&stage| !self.is_complete(stage))
    }

    /// The given stage, else the current one, else the last.
    pub fn stage_or_current(&self, stage: Option<usize>) -> usize {
        stage.or_else(|| self.current_stage()).unwrap_or(self.stages.len() - 1)
    }

    /// The stage's first pending step, or the focused task's step in the same repeated group.
    pub fn next_in(&self, stage: usize) -> Option<Step<'_>> {
        let mut pending = self.steps_of(stage).filter(|step| step.is_pending()).peekable();
        let first = *pending.peek()?;
        let Some(focus) = self.state.draft.as_ref().or(self.state.focus.as_ref()) else { return Some(first) };
        let is_apart = |step: &Step| {
            step.definition.for_each == Some(ForEach::Task) || (step.is_repeated() && self.state.draft.is_some())
        };
        let mut repeated = pending.take_while(is_apart);
        repeated.find(|step| step.tasks().any(|task| task.key == *focus)).or(Some(first))
    }

    pub fn current(&self) -> Option<Step<'_>> {
        self.next_in(self.current_stage().filter(|&stage| !self.lacks_plan(stage))?)
    }

    /// The current step, with those around it that repeat over the plan as it does.
    pub fn repeating(&self) -> Vec<Step<'_>> {
        let Some(current) = self.current().filter(|step| step.is_repeated()) else { return Vec::new() };
        let is_alike =
            |step: &Step| step.stage == current.stage && step.definition.for_each == current.definition.for_each;
        let first = current.earlier().rev().take_while(is_alike).last().unwrap_or(current);
        first.onwards().take_while(is_alike).collect()
    }

    /// The work tree as the last step to look at it left it.
    pub fn last_tree(&self) -> Option<&Tree> {
        self.steps().rev().find_map(|step| step.state().spans.last()).map(|(_, ended)| ended)
    }

    /// The tasks that every repeated step has finished.
    pub fn finished_tasks(&self) -> Vec<&Task> {
        let mut open = vec![None; self.readable_plan().map_or(0, |plan| plan.tasks.len())];
        for step in self.steps().filter(|step| !step.is_passed_over()) {
            for (&at, task) in step.place.tasks.iter().zip(step.tasks()) {
                open[at] = Some(open[at].unwrap_or(false) || step.finisher(task).is_none());
            }
        }
        let tasks = self.readable_plan().into_iter().flat_map(|plan| &plan.tasks);
        tasks.zip(open).filter(|(_, open)| *open == Some(false)).map(|(task, _)| task).collect()
    }

    /// Every open question: the recorded ones, then those that follow from the files as they are.
    pub fn questions(&self) -> Vec<Question> {
        let derived = match self.status() {
            ChangeStatus::Abandoned => return Vec::new(),
            ChangeStatus::Finished => [None, None],
            ChangeStatus::Open => [pins::question(self), self.current().and_then(approvals::question)],
        };
        self.state.questions.iter().cloned().chain(derived.into_iter().flatten()).collect()
    }

    /// The questions that hold up the current step. One about another task does not, while this one is run alone.
    pub fn obstacles(&self) -> Vec<Question> {
        let alone = self.current().filter(|step| step.tasks().any(|task| Some(&task.key) == self.state.focus.as_ref()));
        let elsewhere = |question: &Question| {
            let held = question.step.as_ref().and_then(|key| self.step(key));
            alone.zip(held).is_some_and(|(alone, held)| held.is_repeated() && !held.has_tasks_of(alone))
        };
        self.questions().into_iter().filter(|question| !elsewhere(question)).collect()
    }
}
