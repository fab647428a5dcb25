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
    model::{CheckResult, Comparison, Completion, Established, Event, StepKey, Submission},
    proof::{edits, naming},
    run::Checkout,
    store::{Step, Transaction},
};

/// Then come their effects, and the next prompt.
pub fn complete(
    mut change: Transaction,
    steps: Vec<(StepKey, Assessment)>,
    (submission, by_answer): (&Submission, bool),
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
        change.record(Event::Done(Box::new(Completion {
            step: key.clone(),
            submission,
            tasks: step.task_keys(),
            evidence,
            tree,
            proof,
            by_answer,
            imported: false,
        })));
        finished.proof.extend(merging::after(change.known_step(&key)?, checkout)?);
    }
    settle::settle(&mut change, checkout)?;
    let change = effects::apply(change, &mut finished, checkout)?;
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
