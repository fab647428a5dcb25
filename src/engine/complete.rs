//! Recording steps as done.

use anyhow::Result;

use super::{
    Outcome,
    effects::{self, Finished},
    present, settle,
};
use crate::{
    base::words::fill,
    model::{CheckResult, Completion, Event, Evidence, StepKey, Submission},
    run::Checkout,
    store::Transaction,
};

/// Then come their effects, and the next prompt.
pub fn complete(
    mut change: Transaction,
    steps: Vec<(StepKey, Vec<Evidence>)>,
    submission: &Submission,
    checkout: &mut Checkout,
) -> Result<Outcome> {
    let (words, mut finished) =
        (change.words(), Finished { base: change.state.commit_base.clone(), ..Finished::default() });
    for (key, evidence) in steps {
        let step = change.known_step(&key)?;
        let tree = if step.definition.reads_tree() { checkout.remembered()? } else { None };
        let excused = evidence.iter().any(|evidence| evidence.result == CheckResult::Excused);
        let submission =
            Submission { no_change: submission.no_change.clone().filter(|_| excused), ..submission.clone() };
        let ran = evidence.iter().filter(|evidence| evidence.run.is_some());
        finished.proof = ran.map(|evidence| words.evidence(evidence)).collect();
        finished.steps.push(key.clone());
        change.record(Event::Done(Completion {
            step: key,
            submission,
            tasks: step.task_keys(),
            evidence,
            tree,
            imported: false,
        }));
    }
    settle::settle(&mut change, checkout)?;
    let change = effects::apply(change, &mut finished, checkout)?;
    let last = finished.last(&change)?;
    let proof =
        if finished.proof.is_empty() { String::new() } else { format!(" ({})", finished.proof.join(words.semicolon)) };
    let outcome = Outcome { report: finished.report, ..present::after_saving(&change, Some(last.stage), checkout) };
    Ok(outcome.led_by(fill(words.step_done, &[last.id(), &proof])).warning(finished.warnings))
}
