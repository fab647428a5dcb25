//! Bringing the record in line with where the cursor now is.

use anyhow::Result;

use super::reopen;
use crate::{
    base::git,
    model::{Event, repeated_step},
    run::Checkout,
    store::{Change, Step},
};

/// New work in the plan comes before steps that were already done, which must then be done again.
fn has_overtaken(change: &Change, slot: &Step) -> bool {
    let mut later = change.slots.iter().skip(change.position(slot));
    change.state.finished
        || (!slot.tasks.is_empty() && later.any(|later| later.tasks.is_empty() && !change.is_pending(later)))
}

fn must_begin(change: &Change, slot: &Step) -> bool {
    change.watches_tree(slot)
        && change.state.began.as_ref().is_none_or(|began| began.step != slot.key)
        && change.blockers().is_empty()
}

/// Records what follows from the current step being current. It is not saved yet.
pub fn settle(change: &mut Change, checkout: &mut Checkout) -> Result<()> {
    if change.current_stage().is_none() && !change.state.finished {
        change.record_event(Event::Finished { stages: change.state.stages_taken().to_vec() });
    }
    let Some(slot) = change.current().cloned() else { return Ok(()) };
    if has_overtaken(change, &slot) {
        let reopening = reopen::reopening(change, &slot, |later| later.tasks.is_empty());
        change.record_event(Event::Reopened(reopening));
    }
    if !must_begin(change, &slot) {
        return Ok(());
    }
    // An edit to the plan gives a step under way a new id, and must not give it a new start.
    let former = change.state.began.clone().filter(|began| {
        !slot.tasks.is_empty()
            && repeated_step(&began.step) == repeated_step(&slot.key)
            && change.slot(&began.step).is_none()
    });
    let (tree, continues) = match former {
        Some(former) => (Some(former.tree), Some(former.step)),
        None => (checkout.remembered()?, None),
    };
    if let Some(tree) = tree {
        change.record_event(Event::Began { step: slot.key, tree, continues });
    }
    Ok(())
}

/// The change, settled and saved. It takes the lock only if there is something to record.
pub fn settled<'w>(change: Change<'w>, checkout: &mut Checkout) -> Result<Change<'w>> {
    let is_due = match change.current() {
        None => change.current_stage().is_none() && !change.state.finished,
        Some(slot) => {
            has_overtaken(&change, slot)
                || (must_begin(&change, slot) && git::open(&change.workspace.project.root).is_ok())
        }
    };
    if !is_due {
        return Ok(change);
    }
    let mut change = change.relock()?;
    settle(&mut change, checkout)?;
    change.save()?;
    Ok(change)
}
