//! A task whose steps are done in its lane, with what its draft says of them.

use anyhow::{Context, Result};

use super::draft;
use crate::{
    model::{Completion, Entry, Established, Event, StepKey, Tree},
    run::lane::Lane,
    store::{Change, Step, Workspace},
};

/// A step of the draft, as it was last done.
pub struct Taken {
    pub completion: Completion,
    pub began: Option<Tree>,
}

pub struct Arrival<'l> {
    pub lane: &'l Lane,
    pub own: Workspace,
    pub entries: Vec<Entry>,
    pub steps: Vec<Taken>,
    /// Which of them has the commands that decide, if any has.
    pub gate: Option<usize>,
}

impl<'l> Arrival<'l> {
    pub fn of(lane: &'l Lane, real: &Change) -> Result<Self> {
        let own = draft::workspace(lane)?;
        let change = own.store().open(Some(&lane.change))?;
        let (entries, all) = (draft::entries(&change)?, draft::steps(&change, real)?);
        let taken = |step: &Step| {
            let completion = entries.iter().rev().find_map(|entry| match &entry.event {
                Event::Done(completion) | Event::Skipped(completion) if completion.step == *step.key => {
                    Some(completion)
                }
                _ => None,
            });
            let began = step.state().spans.last().map(|(began, _)| began.clone());
            Ok(Taken { completion: (**completion.context("a step of the task is not done")?).clone(), began })
        };
        let (steps, gate) =
            (all.iter().map(taken).collect::<Result<_>>()?, all.iter().position(|step| step.gate() == Some(*step)));
        drop(change);
        Ok(Self { lane, own, entries, steps, gate })
    }

    /// The step that goes on with its work if it cannot land.
    pub fn mending(&self) -> &StepKey {
        &self.steps[self.gate.unwrap_or_default()].completion.step
    }

    /// A reason for changing old tests must not pass for another task's.
    pub fn lands_alone(&self) -> bool {
        self.steps.iter().any(|step| step.completion.submission.tests_changed.is_some())
    }

    /// What holds of the task once so many of its steps are done.
    pub fn events(&self, steps: usize) -> impl Iterator<Item = Event> {
        let reasons =
            self.entries.iter().map(|entry| &entry.event).filter(|event| matches!(event, Event::Explained(_)));
        reasons.cloned().chain(self.steps[..steps].iter().map(|step| Event::Done(Box::new(lasting(&step.completion)))))
    }
}

/// Without what was only true of the lane's own tree.
pub fn lasting(completion: &Completion) -> Completion {
    Completion {
        proof: Established { red: completion.proof.red.clone(), ..Established::default() },
        ..completion.clone()
    }
}
