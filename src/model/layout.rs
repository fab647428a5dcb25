//! A change's steps in order: its flow's stages, with repeated steps laid out over the plan.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::StepKey;
use crate::{
    base::{text, words::Words},
    formats::{
        plan::Plan,
        stage::{ForEach, Stage},
    },
};

/// Where a step stands. A repeated definition has a place for each wave or task.
#[derive(Debug, Clone)]
pub struct Place {
    pub stage: usize,
    pub definition: usize,
    pub key: StepKey,
    /// By their position in the plan.
    pub tasks: Vec<usize>,
    /// Which wave or task this is, from 1.
    pub repeat: usize,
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeStatus {
    #[default]
    Open,
    Finished,
    Abandoned,
}

impl Words {
    pub fn change_status(&self, status: ChangeStatus) -> &'static str {
        match status {
            ChangeStatus::Open => self.open,
            ChangeStatus::Finished => self.finished,
            ChangeStatus::Abandoned => self.abandoned,
        }
    }
}

/// With `apart`, each task of a wave has a step of its own.
pub fn lay_out(stages: &[Rc<Stage>], plan: Option<&Plan>, apart: bool) -> Vec<Place> {
    let mut places = Vec::new();
    for (at, stage) in stages.iter().enumerate() {
        let numbered: Vec<_> = stage.steps.iter().enumerate().collect();
        for group in numbered.chunk_by(|(_, a), (_, b)| a.for_each == b.for_each) {
            let waves = plan.iter().flat_map(|plan| &plan.waves).map(|wave| wave.tasks.clone());
            let repeats: Vec<(usize, Vec<usize>)> = match group[0].1.for_each {
                None => vec![(0, Vec::new())],
                Some(ForEach::Wave) if apart => waves
                    .enumerate()
                    .flat_map(|(at, tasks)| tasks.into_iter().map(move |task| (at, vec![task])))
                    .collect(),
                Some(ForEach::Wave) => waves.enumerate().collect(),
                Some(ForEach::Task) => waves.flatten().map(|task| vec![task]).enumerate().collect(),
            };
            let digits = if repeats.len() > 20 { 10 } else { 6 };
            for (repeat, tasks) in repeats {
                let mut keys: Vec<_> =
                    plan.iter().flat_map(|plan| tasks.iter().map(|&task| plan.tasks[task].key.as_str())).collect();
                keys.sort_unstable();
                let suffix = if keys.is_empty() {
                    String::new()
                } else {
                    format!("-{}", &text::digest(keys.concat())[..digits])
                };
                places.extend(group.iter().map(|(step, definition)| Place {
                    stage: at,
                    definition: *step,
                    key: StepKey::new(&stage.name, &(definition.id.clone() + &suffix)),
                    tasks: tasks.clone(),
                    repeat: repeat + 1,
                }));
            }
        }
    }
    places
}
