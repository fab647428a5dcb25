//! What went wrong in a change, in order.

use anyhow::Result;

use crate::{
    model::{Answer, CheckId, Event, QuestionKind, StepKey, Submission, Time},
    store::{
        Change, Step,
        sightings::{Complaint, Subject},
    },
};

pub enum Mishap {
    Refused {
        checks: Vec<CheckId>,
        tests: Vec<String>,
        submission: Submission,
    },
    Reviewed(Submission),
    Reopened(String),
    Abandoned(String),
    /// The step was done, and then something such as its commit failed.
    EffectFailed,
}

impl Mishap {
    fn is_only_of_old_tests(&self) -> bool {
        matches!(self, Self::Refused { checks, .. } if *checks == [CheckId::old_tests()])
    }
}

pub struct Setback {
    pub at: Time,
    pub step: Option<StepKey>,
    pub mishap: Mishap,
    /// What the agent was told, where this clone told it.
    pub complaints: Vec<Complaint>,
    /// Its step has not been done since.
    pub stands: bool,
}

#[derive(Default)]
pub struct Setbacks {
    pub all: Vec<Setback>,
    /// Every answer, with when it was given.
    pub answers: Vec<(Time, Answer)>,
}

impl Setbacks {
    pub fn of(change: &Change) -> Result<Self> {
        let (mut found, mut troubles) = (Self::default(), change.troubles());
        change.replay(|entry| {
            let (step, mishap) = match entry.event {
                Event::Refused { step, checks, failing: tests, submission, .. } => {
                    (Some(step), Mishap::Refused { checks, tests, submission })
                }
                Event::Reviewed { step, submission } => (Some(step), Mishap::Reviewed(submission)),
                Event::Reopened(reopening) if !reopening.reason.is_empty() => {
                    (Some(reopening.step), Mishap::Reopened(reopening.reason))
                }
                Event::Abandoned { reason } => (None, Mishap::Abandoned(reason)),
                // The step held, and only waits for a person.
                Event::Asked { question } if question.kind == QuestionKind::Tests => {
                    return drop(found.all.pop_if(|last| last.mishap.is_only_of_old_tests()));
                }
                Event::Answered(answer) => return found.answers.push((entry.at, answer)),
                Event::Done(done) | Event::Skipped(done) => {
                    let own = found.all.iter_mut().rev().filter(|setback| setback.step.as_ref() == Some(&done.step));
                    return own.take_while(|setback| setback.stands).for_each(|setback| setback.stands = false);
                }
                _ => return,
            };
            let subject = step.clone().filter(|_| matches!(mishap, Mishap::Refused { .. })).map(Subject::Refusal);
            let told = troubles
                .iter()
                .position(|trouble| trouble.at == entry.at && Some(&trouble.subject) == subject.as_ref());
            let complaints = told.map_or_default(|at| troubles.remove(at).complaints);
            found.all.push(Setback { at: entry.at, step, mishap, complaints, stands: true });
        })?;
        for trouble in troubles {
            if let Subject::Effect(step) = trouble.subject {
                let latest = change.steps().filter_map(Step::record).map(|record| record.at).max();
                let (at, complaints) = (trouble.at, trouble.complaints);
                found.all.push(Setback {
                    at,
                    step: Some(step),
                    mishap: Mishap::EffectFailed,
                    complaints,
                    stands: latest <= Some(at),
                });
            }
        }
        found.all.sort_by_key(|setback| setback.at);
        Ok(found)
    }

    /// Those of one step since it was last done.
    pub fn of_step<'a>(&'a self, step: &'a StepKey) -> impl DoubleEndedIterator<Item = &'a Setback> {
        self.all.iter().filter(move |setback| setback.stands && setback.step.as_ref() == Some(step))
    }
}
