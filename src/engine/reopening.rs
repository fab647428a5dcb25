//! Making steps pending again. Nothing is erased.

use anyhow::Result;

use crate::{
    base::{files, text},
    model::{Event, INLINE_NOTE, Reopening},
    store::{Change, Step},
};

/// Reopens `first`, and those steps after it that `reopens` picks.
pub fn from(first: Step, reopens: impl Fn(Step) -> bool) -> Reopening {
    let is_touched = |step: Step| !step.is_pending() || step.open_tasks().count() < step.tasks().count();
    let steps = first.onwards().filter(|step| reopens(*step) && is_touched(*step));
    let steps = steps.map(|step| (step.key.clone(), step.tasks().map(|task| task.key.clone()).collect()));
    Reopening { step: first.key.clone(), steps: steps.collect(), ..Reopening::default() }
}

/// Saves a long text as one of the change's documents, for prompts to pass by path.
pub fn document_for(change: &Change, text: &str) -> Result<Option<String>> {
    if text.len() <= INLINE_NOTE {
        return Ok(None);
    }
    let file = format!("feedback/{:.8}.md", text::digest(text));
    files::save(&change.document(&file), text.as_bytes())?;
    Ok(Some(file))
}

/// With `own_tasks_only`, other tasks that were finished out of turn stay finished.
pub fn back_to(target: Step, reason: &str, own_tasks_only: bool) -> Result<Event> {
    let reopens =
        |step: Step| !own_tasks_only || !target.is_repeated() || !step.is_repeated() || step.has_tasks_of(target);
    let file = document_for(target.change, reason)?;
    Ok(Event::Reopened(Reopening { reason: reason.to_owned(), file, ..from(target, reopens) }))
}
