//! What follows once a step is on record as done. An effect that fails is a warning: the step stays done.

mod commit;
mod finished;
mod message;
pub mod plan;

use crate::base::words::{Refusals, refusals};
use anyhow::Result;

pub use self::finished::Finished;
use super::{merging, views::report::Report};
use crate::{
    run::Checkout,
    store::{
        Change, Step, Transaction,
        sightings::{Complaint, Subject},
    },
};

struct Effect {
    /// It happens if this holds for any of the steps.
    is_due: fn(Step) -> bool,
    /// It needs the project's lock. The others may take time, so they come after that is let go.
    is_locked: bool,
    run: fn(&Change, &mut Finished, &mut Checkout) -> Result<()>,
    failure: fn(&Refusals) -> &'static str,
}

const EFFECTS: [Effect; 5] = [
    Effect { is_due: |step| step.is_repeated(), is_locked: true, run: plan::tick, failure: |said| said.not_ticked },
    Effect {
        is_due: |step| step.change.state.finished,
        is_locked: true,
        run: |change, _, checkout| merging::follow_tests(change, checkout),
        failure: |said| said.links_not_followed,
    },
    Effect { is_due: plan::is_checked, is_locked: false, run: plan::warn, failure: |said| said.not_compared },
    Effect { is_due: commit::is_due, is_locked: false, run: commit::commit, failure: |said| said.not_committed },
    Effect { is_due: |step| step.definition.report, is_locked: false, run: report, failure: |said| said.no_report },
];

fn report(change: &Change, finished: &mut Finished, checkout: &mut Checkout) -> Result<()> {
    finished.report = Some(Box::new(Report::of(change, checkout)?));
    Ok(())
}

pub fn apply<'w>(change: Transaction<'w>, finished: &mut Finished, checkout: &mut Checkout) -> Result<Change<'w>> {
    let mut run = |change: &Change, is_locked| {
        for effect in EFFECTS.iter().filter(|effect| effect.is_locked == is_locked) {
            if finished.steps.iter().filter_map(|key| change.step(key)).any(effect.is_due)
                && let Err(error) = (effect.run)(change, finished, checkout)
            {
                let message = format!("{}: {error:#}", (effect.failure)(refusals()));
                let step = Subject::Effect(finished.steps.last().cloned().unwrap_or_default());
                change.note_trouble(step, vec![Complaint { message: message.clone(), detail: Vec::new(), log: None }]);
                finished.warnings.push(message);
            }
        }
    };
    run(&change, true);
    let change = change.commit()?;
    run(&change, false);
    Ok(change)
}
