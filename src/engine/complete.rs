//! Recording steps as done.

use anyhow::Result;

use super::{
    Outcome,
    effects::{self, Finished},
    merging, present, settle,
};
use crate::{
    base::{text, words::fill},
    checks::Assessment,
    model::{CheckResult, Comparison, Completion, Established, Event, StepKey, Submission, Tasks},
    proof::{edits, naming},
    run::Checkout,
    store::{Step, Transaction},
};

/// How the steps came to be done.
#[derive(Clone, Copy)]
pub struct Delivery<'a> {
    pub submission: &'a Submission,
    pub by_answer: bool,
    /// The one task that it is about, where that lands by itself.
    pub task: Option<&'a str>,
}

impl<'a> From<&'a Submission> for Delivery<'a> {
    fn from(submission: &'a Submission) -> Self {
        Self { submission, by_answer: false, task: None }
    }
}

/// Then come their effects, and the next prompt.
pub fn complete(
    mut change: Transaction,
    steps: Vec<(StepKey, Assessment)>,
    Delivery { submission, by_answer, task }: Delivery,
    checkout: &mut Checkout,
) -> Result<Outcome> {
    let (words, mut finished) =
        (change.words(), Finished { base: change.state.commit_base.clone(), ..Finished::default() });
    for (key, Assessment { evidence, established, explanation, .. }) in steps {
        if let Some(explanation) = explanation {
            change.record(Event::Explained(explanation));
        }
        let step = change.known_step(&key)?;
        let proof = news(step, established, checkout)?;
        let tree = if step.definition.reads_tree() { checkout.remembered()? } else { None };
        let excused = evidence.iter().any(|evidence| evidence.result == CheckResult::Excused);
        let submission =
            Submission { no_change: submission.no_change.clone().filter(|_| excused), ..submission.clone() };
        let ran = evidence.iter().filter(|evidence| evidence.run.is_some());
        finished.proof = ran.map(|evidence| words.evidence(evidence)).collect();
        let failing =
            |comparison: &Option<Comparison>| comparison.as_ref().map(|seen| seen.tests.already_failing.clone());
        let tolerated = failing(&proof.comparison)
            .filter(|now| !now.is_empty() && Some(now) != failing(&change.state.proof.comparison).as_ref());
        finished.proof.extend(
            tolerated.map(|tests| fill(words.failed_before_too, &[&text::listed(&naming::condensed(&tests), 3)])),
        );
        finished.steps.push(key.clone());
        let (tasks, others): (Tasks, _) =
            step.task_keys().into_iter().partition(|(key, _)| task.is_none_or(|task| task == key));
        (finished.tasks, finished.summary) = (tasks.clone(), submission.output.clone().unwrap_or_default());
        change.record(Event::Done(Box::new(Completion {
            step: key.clone(),
            submission,
            tasks,
            partial: !others.is_empty(),
            evidence,
            tree,
            proof,
            by_answer,
            imported: false,
        })));
        if change.state.draft.is_none() {
            finished.proof.extend(merging::after(change.known_step(&key)?, checkout)?);
        }
    }
    settle::settle(&mut change, checkout)?;
    // What a draft's steps bring about is seen to when their task lands.
    let change =
        if change.state.draft.is_some() { change.commit() } else { effects::apply(change, &mut finished, checkout) }?;
    let last = finished.last(&change)?;
    let proof =
        if finished.proof.is_empty() { String::new() } else { format!(" ({})", finished.proof.join(words.semicolon)) };
    let outcome = Outcome { report: finished.report, ..present::after_saving(&change, Some(last.stage), checkout) };
    Ok(outcome.led_by(fill(words.step_done, &[last.id(), &proof])).warning(finished.warnings))
}

/// What the step established, less what is on record already, and with the change's edits if they are not.
fn news(step: Step, established: Established, checkout: &mut Checkout) -> Result<Established> {
    let (change, known) = (step.change, &step.change.state.proof);
    let has_moved =
        step.definition.needs_old_tree() && checkout.fingerprint().is_ok_and(|tree| tree != known.edits.tree);
    let edits = has_moved.then(|| edits::to_record(change, checkout)).transpose()?;
    Ok(Established {
        comparison: established.comparison.filter(|comparison| Some(comparison) != known.comparison.as_ref()),
        ties: established.ties.filter(|ties| *ties != known.ties),
        edits,
        red: established.red,
    })
}
