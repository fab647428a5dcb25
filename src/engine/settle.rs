//! Bringing the record in line with where the cursor now is.

use anyhow::Result;

use super::{call::Call, reopening};
use crate::{
    formats::stage::StepDefinition,
    model::Event,
    proof::old_tree,
    run::{Checkout, tree::WorkTree},
    store::{Change, Step, Transaction, acceptance, deltas, schedule},
};

/// New work in the plan comes before steps that were already done, which must then be done again.
fn has_overtaken(step: Step) -> bool {
    step.change.state.finished
        || (step.is_repeated() && step.onwards().any(|later| !later.is_repeated() && !later.is_pending()))
}

fn must_begin(step: Step) -> bool {
    step.definition.watches_tree() && step.began().is_none() && schedule::blockers(step.change).is_empty()
}

/// A change that waits for another begins on what that one leaves.
fn lacks_origin(change: &Change) -> bool {
    change.state.proof.origin.is_none()
        && change.current_stage().is_some()
        && change.stages.iter().flat_map(|stage| &stage.steps).any(StepDefinition::needs_old_tree)
        && schedule::blockers(change).is_empty()
}

/// The step that must tie the items to tests again, once the edited list is approved.
fn to_verify_again<'c>(change: &'c Change) -> Option<Step<'c>> {
    acceptance::outdated(change).filter(|_| change.current_stage().is_some() && change.obstacles().is_empty())
}

fn has_just_finished(change: &Change) -> bool {
    change.current_stage().is_none() && !change.state.finished
}

/// Records and saves what follows from the current step being current.
pub fn settle(change: &mut Transaction, checkout: &mut Checkout) -> Result<()> {
    if has_just_finished(change) {
        change.record(Event::Finished { stages: change.state.stages_taken().to_vec() });
    }
    if let Some(step) = change.current().filter(|step| has_overtaken(*step)) {
        change.record(Event::Reopened(reopening::from(step, |later| !later.is_repeated())));
    }
    if let Some(step) = to_verify_again(change) {
        change.record(reopening::back_to(step, change.words().items_edited, false)?);
    }
    let is_beginning = lacks_origin(change);
    if let Some(tree) = is_beginning.then(|| old_tree::origin(change, checkout)).flatten() {
        change.record(Event::Based { tree });
    }
    if let Some(step) = change.current().filter(|step| must_begin(*step)) {
        // An edit to the plan gives a step under way a new id, and must not give it a new start.
        let former = change.state.began.clone().filter(|began| {
            step.is_repeated() && began.step.repeated() == step.key.repeated() && change.step(&began.step).is_none()
        });
        let (tree, continues) = match former {
            Some(former) => (Some(former.tree), Some(former.step)),
            None => (checkout.remembered()?, None),
        };
        if let Some(tree) = tree {
            change.record(Event::Began { step: step.key.clone(), tree, continues });
        }
    }
    change.save()?;
    if is_beginning {
        deltas::take_snapshot(change);
    }
    Ok(())
}

/// The call's change, settled. It takes the lock only if there is something to record.
pub fn settled<'w>(call: &mut Call<'w>) -> Result<Change<'w>> {
    let change = call.open()?;
    call.stage(&change)?;
    let is_freed = !change.state.needs.is_empty() && lacks_origin(&change);
    let can_begin = |step| (must_begin(step) || is_freed) && WorkTree::open(&change.workspace.project).is_ok();
    let has_moved = |step| has_overtaken(step) || can_begin(step) || to_verify_again(&change).is_some();
    if !change.current().map_or_else(|| has_just_finished(&change), has_moved) {
        return Ok(change);
    }
    let mut change = call.begin()?;
    settle(&mut change, &mut call.checkout)?;
    change.commit()
}
