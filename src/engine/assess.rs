//! Finding the step that a request means, and judging it without keeping other calls waiting.

use std::ops::ControlFlow::{self, Break, Continue};

use anyhow::Result;

use super::{Action, Outcome, call::Call, present};
use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail, text},
    checks::{Assessment, Kind, Runs},
    model::{StepKey, Submission},
    run::Checkout,
    store::{Change, Step, Transaction},
};

/// The step that the request means, or the outcome that answers it without doing anything.
pub fn locate<'c>(call: &mut Call, change: &'c Change) -> Result<ControlFlow<Outcome, Step<'c>>> {
    let (stage, named) = (change.stage_or_current(call.stage(change)?), call.request.step.as_deref());
    let name = &change.stages[stage].name;
    let is_done = |key: &StepKey| match change.step(key) {
        Some(step) => !step.is_pending(),
        None => change.state.steps.get(key).is_some_and(|step| step.record.is_some()),
    };
    if let Some(key) = named.map(|id| StepKey::new(name, id)).filter(is_done) {
        return already_done(change, &key, &mut call.checkout).map(Break);
    }
    if let Some(refusal) = present::out_of_order(change, stage).or_else(|| present::without_plan(change, stage)) {
        return Ok(Break(refusal));
    }
    let Some(step) = change.next_in(stage) else {
        let fix = say!("See what is next: `{0}`", Invocation::resume());
        return fail(Code::NothingPending, format!("stage {name} has no pending step"), fix);
    };
    if let Some(id) = named.filter(|id| *id != step.id() && *id != step.definition.id) {
        let message = format!("the current step is `{}`, not `{}`", step.id(), text::line(id, 80));
        return fail(Code::WrongStep, message, say!("Read it first: `{0}`", Invocation::run(name)));
    }
    if let Some(refusal) = without_document(call, change)? {
        return Ok(Break(refusal));
    }
    let blockers = present::blockers(change);
    Ok(if blockers.is_empty() { Continue(step) } else { Break(Outcome::held(change, blockers)) })
}

/// An approved document that is gone stops the work, though not a report that the work is blocked.
pub fn without_document(call: &Call, change: &Change) -> Result<Option<Outcome>> {
    let refusal = present::without_document(change).filter(|_| !matches!(call.request.action, Action::Blocked(_)));
    match refusal.iter().flat_map(|refusal| &refusal.failures).find(|problem| problem.is_of_machine()) {
        Some(fault) => Err(fault.clone().into()),
        None => Ok(refusal),
    }
}

fn already_done(change: &Change, key: &StepKey, checkout: &mut Checkout) -> Result<Outcome> {
    present::again(change, say!(change.words().already_done, key.as_str()), checkout)
}

/// Judges the steps, the first of which is current. The lock is let go meanwhile, where that can take time.
/// Gives no assessments if the change has moved.
pub fn steps<'w>(
    call: &mut Call<'w>,
    change: Transaction<'w>,
    keys: &[StepKey],
    (submission, runs): (&Submission, Runs),
    wanted: impl Fn(&dyn Kind) -> bool,
) -> Result<(Transaction<'w>, Option<Vec<Assessment>>)> {
    let is_reported = !matches!(call.request.action, Action::Blocked(_));
    let judge = |change: &Change, checkout: &mut Checkout| {
        let steps = keys.iter().filter_map(|key| change.step(key));
        let of = |step: Step| {
            let is_due =
                |kind: &dyn Kind| wanted(kind) && !(kind.runs_commands() && is_reported && step.is_run_on_landing());
            Assessment::of(step, (submission, runs), checkout, is_due)
        };
        steps.map(of).collect::<Result<Vec<_>>>()
    };
    if !keys.iter().filter_map(|key| change.step(key)).any(|step| step.definition.reads_tree()) {
        let assessments = judge(&change, &mut call.checkout)?;
        return Ok((change, Some(assessments)));
    }
    let before = change.commit()?;
    let assessments = judge(&before, &mut call.checkout)?;
    let change = call.begin()?;
    let is_unmoved = change.state.epoch == before.state.epoch
        && change.current().map(|step| step.key) == keys.first()
        && keys.iter().all(|key| change.step(key).is_some());
    Ok((change, is_unmoved.then_some(assessments)))
}

pub fn moved(change: &Change, key: &StepKey, checkout: &mut Checkout) -> Result<Outcome> {
    if change.step(key).is_some_and(|step| !step.is_pending()) {
        return already_done(change, key, checkout);
    }
    let fix = say!("See where it is: `{0}`", Invocation::resume());
    fail(Code::Moved, "the change moved while the checks ran, so nothing was recorded", fix)
}
