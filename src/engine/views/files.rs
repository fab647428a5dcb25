//! The files that a change edited, and those that were edited after it.

use anyhow::Result;

use crate::{
    formats::spec::SpecFolder,
    model::{Edits, Event},
    proof::edits,
    run::{
        Checkout,
        tree::{self, FileChange},
    },
    store::{Change, deltas, index},
};

/// Up to now, or up to its end once it is closed.
pub fn edited(change: &Change, checkout: &mut Checkout) -> Result<Edits> {
    let (state, mut recorded) = (&change.state, None);
    if state.is_open() && (state.proof.origin.is_some() || state.base.is_some()) {
        return edits::now(change, checkout);
    }
    change.replay(|entry| {
        if let Event::Done(completion) = entry.event {
            recorded = completion.proof.edits.or(recorded.take());
        }
    })?;
    match (recorded, &state.base, change.last_tree()) {
        (None, Some(first), Some(last)) => {
            let (work, _) = checkout.tree()?;
            let (first, last) = (work.recall(first, change)?, work.recall(last, change)?);
            edits::of(change, work, &first, &last, last.id.clone())
        }
        (recorded, ..) => edits::unveiled(recorded.unwrap_or_default(), checkout),
    }
}

/// Whether steprail itself writes this file of the project for the change. Only the clone that saw it could tell.
pub fn is_kept_by(change: &Change, path: &str) -> bool {
    let project = &change.workspace.project;
    change.state.start.adopted_from.as_deref() == Some(path)
        || (deltas::rule(change).is_some() && project.root.join(path).starts_with(SpecFolder::living(project).0))
}

/// What has been edited since this change and any later one finished, where this clone can tell.
pub fn edited_since(change: &Change, checkout: &mut Checkout) -> Option<Vec<String>> {
    let latest = change.state.finished.then(|| index::last_finished(change.workspace, None))??;
    let (work, now) = checkout.tree().ok()?;
    let last = work.recall(latest.last_tree()?, &latest).ok()?;
    let all = work.edits(&last, now).ok().filter(|_| last.clean || !last.dirty.is_empty())?;
    // A file that was never committed is in no other clone.
    let committed = work.committed(&last).ok()?;
    let is_stray =
        |edit: &FileChange| edit.after.is_empty() && committed.version(&work.in_repository(&edit.path)).is_empty();
    Some(
        all.into_iter()
            .filter(|edit| !tree::is_by_tool(&edit.path) && !is_stray(edit) && !is_kept_by(&latest, &edit.path))
            .map(|edit| edit.path)
            .collect(),
    )
}
