//! A change's steps in order: its flow's stages, with repeated steps laid out over the plan.

use std::{collections::BTreeMap, rc::Rc};

use serde::Serialize;

use super::Change;
use crate::{
    base::text,
    formats::{
        plan::{Plan, Task},
        stage::{ForEach, Stage, StepDefinition},
    },
    model::{StepRecord, StepState, Tasks, repeated_step},
};

/// One step as it is served. A repeated step has a slot for each wave or task.
#[derive(Debug, Clone)]
pub struct Step {
    pub stage: usize,
    pub step: usize,
    /// `stage/id`, where a repeated step's id ends in a digest of its tasks.
    pub key: String,
    pub tasks: Vec<usize>,
    /// Which wave or task this is, from 1.
    pub repeat: usize,
}

impl Step {
    pub fn id(&self) -> &str {
        self.key.split_once('/').map_or("", |(_, id)| id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepStatus {
    Pending,
    Completed,
    Skipped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StageStatus {
    Pending,
    InProgress,
    Completed,
}

pub fn lay_out(stages: &[Rc<Stage>], plan: Option<&Plan>) -> Vec<Step> {
    let mut slots = Vec::new();
    for (at, stage) in stages.iter().enumerate() {
        let numbered: Vec<_> = stage.steps.iter().enumerate().collect();
        for group in numbered.chunk_by(|(_, a), (_, b)| a.for_each == b.for_each) {
            let waves = plan.iter().flat_map(|plan| &plan.waves).map(|wave| wave.tasks.clone());
            let repeats: Vec<Vec<usize>> = match group[0].1.for_each {
                None => vec![Vec::new()],
                Some(ForEach::Wave) => waves.collect(),
                Some(ForEach::Task) => waves.flatten().map(|task| vec![task]).collect(),
            };
            let digits = if repeats.len() > 20 { 10 } else { 6 };
            for (repeat, tasks) in repeats.into_iter().enumerate() {
                let mut keys: Vec<_> =
                    plan.iter().flat_map(|plan| tasks.iter().map(|&task| plan.tasks[task].key.as_str())).collect();
                keys.sort_unstable();
                let suffix = if keys.is_empty() {
                    String::new()
                } else {
                    format!("-{}", &text::digest(keys.concat())[..digits])
                };
                slots.extend(group.iter().map(|(step, definition)| Step {
                    stage: at,
                    step: *step,
                    key: [&stage.name, "/", &definition.id, &suffix].concat(),
                    tasks: tasks.clone(),
                    repeat: repeat + 1,
                }));
            }
        }
    }
    slots
}

/// An unticked task with other files than the finished one of its name is a different task.
fn is_same(task: &Task, files: &str) -> bool {
    task.done || task.files_digest() == files
}

impl Change<'_> {
    pub fn step(&self, slot: &Step) -> &StepDefinition {
        &self.stages[slot.stage].steps[slot.step]
    }

    pub fn stage_name(&self, slot: &Step) -> &str {
        &self.stages[slot.stage].name
    }

    pub fn step_name(&self, slot: &Step) -> String {
        let step = self.step(slot);
        match (step.for_each, self.tasks(slot).next()) {
            (Some(ForEach::Task), Some(task)) => format!("{} ({})", step.name, text::line(&task.id, 30)),
            (Some(ForEach::Wave), _) => format!("Wave {} {}", slot.repeat, step.name),
            _ => step.name.clone(),
        }
    }

    pub fn slot(&self, key: &str) -> Option<&Step> {
        self.slots.iter().find(|slot| slot.key == key)
    }

    pub fn slots_of(&self, stage: usize) -> &[Step] {
        let start = self.slots.partition_point(|slot| slot.stage < stage);
        &self.slots[start..self.slots.partition_point(|slot| slot.stage <= stage)]
    }

    pub fn position(&self, slot: &Step) -> usize {
        self.slots.iter().position(|other| other.key == slot.key).unwrap_or(self.slots.len())
    }

    pub fn tasks<'a>(&'a self, slot: &'a Step) -> impl Iterator<Item = &'a Task> {
        self.readable_plan().into_iter().flat_map(|plan| slot.tasks.iter().map(|&task| &plan.tasks[task]))
    }

    /// The key of the step that finished this task's part in a repeated step.
    fn finisher(&self, slot: &Step, task: &Task) -> Option<&str> {
        let (files, step) = self.state.tasks.get(repeated_step(&slot.key))?.get(&task.key)?;
        is_same(task, files).then_some(step)
    }

    pub fn is_left_to_do(&self, slot: &Step, task: &Task) -> bool {
        let adopted = self.state.start.adopted.get(&task.key).is_some_and(|files| is_same(task, files));
        !adopted && self.finisher(slot, task).is_none()
    }

    pub fn open_tasks<'a>(&'a self, slot: &'a Step) -> impl Iterator<Item = &'a Task> {
        self.tasks(slot).filter(|task| self.is_left_to_do(slot, task))
    }

    pub fn task_keys(&self, slot: &Step) -> Tasks {
        self.open_tasks(slot).map(|task| (task.key.clone(), task.files_digest())).collect::<BTreeMap<_, _>>()
    }

    pub fn step_state(&self, slot: &Step) -> &StepState {
        static UNTOUCHED: StepState = StepState {
            record: None,
            attempts: 0,
            rounds: 0,
            waived: Vec::new(),
            submitted: None,
            feedback: None,
            spans: Vec::new(),
        };
        self.state.steps.get(&slot.key).unwrap_or(&UNTOUCHED)
    }

    /// The record of a step that is done. A wave that was regrouped shows that of its latest task.
    pub fn record(&self, slot: &Step) -> Option<&StepRecord> {
        if slot.tasks.is_empty() {
            return self.step_state(slot).record.as_ref();
        }
        if self.open_tasks(slot).next().is_some() {
            return None;
        }
        let finishers = self.tasks(slot).filter_map(|task| self.finisher(slot, task));
        finishers.filter_map(|key| self.state.steps.get(key)?.record.as_ref()).max_by_key(|record| record.at)
    }

    pub fn is_passed_over(&self, stage: usize) -> bool {
        stage < self.state.start.passed_over
    }

    pub fn status(&self, slot: &Step) -> StepStatus {
        match self.record(slot) {
            Some(record) if record.skipped => StepStatus::Skipped,
            Some(_) => StepStatus::Completed,
            None if self.is_passed_over(slot.stage) => StepStatus::Skipped,
            None if !slot.tasks.is_empty() && self.open_tasks(slot).next().is_none() => StepStatus::Skipped,
            // A step added to a stage file does not reopen the changes that were finished before it.
            None if slot.tasks.is_empty() && self.state.finished && !self.state.steps.contains_key(&slot.key) => {
                StepStatus::Skipped
            }
            None => StepStatus::Pending,
        }
    }

    pub fn is_pending(&self, slot: &Step) -> bool {
        self.status(slot) == StepStatus::Pending
    }

    /// A stage that repeats over a plan is never complete while that plan cannot be read.
    pub fn lacks_plan(&self, stage: usize) -> bool {
        let excused = self.is_passed_over(stage) || self.state.finished;
        !excused && self.stages[stage].needs_plan() && self.readable_plan().is_none()
    }

    pub fn is_complete(&self, stage: usize) -> bool {
        !self.lacks_plan(stage) && !self.slots_of(stage).iter().any(|slot| self.is_pending(slot))
    }

    pub fn stage_status(&self, stage: usize) -> StageStatus {
        match () {
            () if self.is_complete(stage) => StageStatus::Completed,
            () if self.progress(stage).0 > 0 || self.current_stage() == Some(stage) => StageStatus::InProgress,
            () => StageStatus::Pending,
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
    pub fn next_in(&self, stage: usize) -> Option<&Step> {
        let mut pending = self.slots_of(stage).iter().filter(|slot| self.is_pending(slot)).peekable();
        let first = *pending.peek()?;
        let Some(focus) = &self.state.focus else { return Some(first) };
        let mut repeated = pending.take_while(|slot| self.step(slot).for_each == Some(ForEach::Task));
        repeated.find(|slot| self.tasks(slot).any(|task| task.key == *focus)).or(Some(first))
    }

    pub fn current(&self) -> Option<&Step> {
        self.next_in(self.current_stage().filter(|&stage| !self.lacks_plan(stage))?)
    }

    /// How many of the stage's steps are done or skipped, and how many it has.
    pub fn progress(&self, stage: usize) -> (usize, usize) {
        let slots = self.slots_of(stage);
        (slots.iter().filter(|slot| !self.is_pending(slot)).count(), slots.len())
    }

    /// Resolves `step` or `stage/step` to its latest slot up to `from`, for the same task where there is one.
    pub fn route(&self, from: &Step, target: &str) -> Option<&Step> {
        let (stage, id) = target.split_once('/').unwrap_or((self.stage_name(from), target));
        let mut earlier = self.slots.iter().take(self.position(from) + 1).rev();
        earlier.find(|slot| self.stage_name(slot) == stage && self.step(slot).id == id)
    }

    /// The tasks that every repeated step has finished.
    pub fn finished_tasks(&self) -> Vec<&Task> {
        let mut open = vec![None; self.readable_plan().map_or(0, |plan| plan.tasks.len())];
        for slot in self.slots.iter().filter(|slot| !self.is_passed_over(slot.stage)) {
            for (&at, task) in slot.tasks.iter().zip(self.tasks(slot)) {
                let done = self.finisher(slot, task).is_some();
                open[at] = Some(open[at].unwrap_or(false) || !done);
            }
        }
        let tasks = self.readable_plan().into_iter().flat_map(|plan| &plan.tasks);
        tasks.zip(open).filter(|(_, open)| *open == Some(false)).map(|(task, _)| task).collect()
    }
}
