//! Loading the named or the current change: from its cursor where that is up to date, else from its journal.

use anyhow::Result;

use super::{
    Change, Workspace,
    cursor::{self, Folded},
    read, selection,
};
use crate::base::{
    name,
    project::{Lock, no_change},
};

/// What a load may do about a cursor that is behind.
#[derive(Clone, Copy, PartialEq)]
enum Stale {
    GiveUp,
    Rebuild,
    /// Rebuild, and look at the other changes whether or not their folder changed.
    Resurvey,
}

/// Takes the lock only to rebuild a cursor.
pub(super) fn for_reading<'w>(workspace: &'w Workspace, name: Option<&str>) -> Result<Change<'w>> {
    if let Some(change) = load(workspace, name, None, Stale::GiveUp)? {
        return Ok(change);
    }
    // A read-only checkout can still be looked at.
    rebuilt(workspace, name, workspace.project.lock().ok().as_ref())
}

pub(super) fn rebuilt<'w>(workspace: &'w Workspace, name: Option<&str>, lock: Option<&Lock>) -> Result<Change<'w>> {
    load(workspace, name, lock, Stale::Rebuild)?.map_or_else(no_change, Ok)
}

pub(super) fn resurvey(workspace: &Workspace, lock: &Lock) -> Result<()> {
    load(workspace, None, Some(lock), Stale::Resurvey).map(drop)
}

fn load<'w>(
    workspace: &'w Workspace,
    wanted: Option<&str>,
    lock: Option<&Lock>,
    stale: Stale,
) -> Result<Option<Change<'w>>> {
    let project = &workspace.project;
    let wanted = wanted.map(|typed| project.change_named(typed));
    let wanted = wanted.as_deref();
    let cursor = cursor::read(&cursor::path(&workspace.project))?;
    let (recorded, mut folded) = cursor.map(|cursor| (cursor.current_change, cursor.folded)).unzip();
    let recorded = recorded.filter(|name| name::is_valid(name));
    let mut folded = folded.take().flatten();
    let mut selection = folded.as_ref().map(|folded| folded.selection.clone());
    let mut name = wanted.or(recorded.as_deref()).unwrap_or_default().to_owned();
    let exists = read::exists(project, &name);
    if wanted.is_some() && !exists {
        return read::unknown(workspace, &name);
    }
    let is_current = wanted.is_none() || wanted == recorded.as_deref();
    let is_fresh = exists && selection.as_ref().is_some_and(|selection| selection::is_fresh(selection, project));
    let surveyed = is_current && (!is_fresh || stale == Stale::Resurvey);
    if surveyed {
        if stale == Stale::GiveUp {
            return if project.exists { Ok(None) } else { no_change() };
        }
        let (chosen, survey) =
            selection::survey(workspace, Some(name.as_str()).filter(|name| !name.is_empty()), selection.as_ref())?;
        selection = wanted.is_none_or(|wanted| wanted == chosen).then_some(survey);
        if wanted.is_none() && chosen != name {
            (folded, name) = (read::side_cursor(workspace, &chosen), chosen);
        }
    } else if !is_current {
        (selection, folded) = (None, read::side_cursor(workspace, &name));
    }
    let plan = folded.as_mut().and_then(|folded| folded.plan.take());
    let (state, position, layout) =
        match folded.filter(|folded| folded.journal.is_current(&project.change_folder(&name))) {
            Some(Folded { state, journal, layout, .. }) => (state, journal, Some(layout)),
            None if stale == Stale::GiveUp => return Ok(None),
            None => read::replay(workspace, &name).map(|(state, position)| (state, position, None))?,
        };
    let change = Change { selection, ..Change::assemble(workspace, &name, state, position, plan)? };
    if surveyed || layout != Some(cursor::layout_digest(&change)) {
        if stale == Stale::GiveUp {
            return Ok(None);
        }
        if let Some(lock) = lock {
            // Looking must work on a full disk; a write reports the fault itself.
            cursor::write(&change, &change.position, lock).ok();
        }
    }
    Ok(Some(change))
}
