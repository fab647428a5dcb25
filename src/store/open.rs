//! Loading a change: from its cursor where that is up to date, else from its journal.

use std::rc::Rc;

use anyhow::Result;

use super::{Change, Selection, Workspace, cursor, cursor::Folded, index};
use crate::{
    base::{
        code::Code,
        files, git, name,
        problem::{fail, suggest},
        project::{Lock, no_change},
        text,
    },
    model::State,
    store::{
        journal,
        journal::{Identity, Position},
    },
};

/// What a load may do about a cursor that is behind.
#[derive(Clone, Copy, PartialEq)]
enum Stale {
    GiveUp,
    Rebuild,
    /// Rebuild, and look at the other changes whether or not their folder changed.
    Resurvey,
}

impl<'w> Change<'w> {
    /// The named change, or the current one, for reading. Takes the lock only to rebuild a cursor.
    pub fn open(workspace: &'w Workspace, name: Option<&str>) -> Result<Self> {
        if let Some(change) = Self::load(workspace, name, None, Stale::GiveUp)? {
            return Ok(change);
        }
        // A read-only checkout can still be looked at.
        let lock = workspace.project.lock().ok().map(Rc::new);
        let mut change = Self::load(workspace, name, lock, Stale::Rebuild)?.map_or_else(no_change, Ok)?;
        change.unlock();
        Ok(change)
    }

    /// As `open`, holding the lock until the change is dropped.
    pub fn open_locked(workspace: &'w Workspace, name: Option<&str>) -> Result<Self> {
        Self::open_with(workspace, name, Rc::new(workspace.project.lock()?))
    }

    pub fn open_with(workspace: &'w Workspace, name: Option<&str>, lock: Rc<Lock>) -> Result<Self> {
        Self::load(workspace, name, Some(lock), Stale::Rebuild)?.map_or_else(no_change, Ok)
    }

    /// This change as it is once the lock is held.
    pub fn relock(self) -> Result<Self> {
        if self.is_locked() { Ok(self) } else { Self::open_locked(self.workspace, Some(&self.name)) }
    }

    /// Reads a change without regard to which is current, and writes nothing.
    pub fn peek(workspace: &'w Workspace, name: &str) -> Result<Self> {
        let (state, position) = state_of(workspace, name)?;
        Self::assemble(workspace, name, state, position, None)
    }

    /// Reads nothing but the journal.
    pub fn replayed(workspace: &'w Workspace, name: &str) -> Result<Self> {
        let (state, position) = replay(workspace, name)?;
        Self::assemble(workspace, name, state, position, None)
    }

    pub(super) fn resurvey(workspace: &Workspace, lock: &Rc<Lock>) -> Result<()> {
        Change::load(workspace, None, Some(Rc::clone(lock)), Stale::Resurvey).map(drop)
    }

    /// Makes this the current change. It must be locked and saved.
    pub fn make_current(&mut self) -> Result<()> {
        let former = Selection { branch: git::branch_at(&self.workspace.project.root), ..Selection::default() };
        self.selection = Some(Selection::survey(self.workspace, Some(&self.name), Some(former))?.1);
        self.write_cursor(self.position)
    }

    fn load(
        workspace: &'w Workspace,
        wanted: Option<&str>,
        lock: Option<Rc<Lock>>,
        stale: Stale,
    ) -> Result<Option<Self>> {
        let project = &workspace.project;
        let cursor = cursor::read(&workspace.cursor_path())?;
        let (recorded, mut folded) = cursor.map(|cursor| (cursor.current_change, cursor.folded)).unzip();
        let recorded = recorded.filter(|name| name::is_valid(name));
        let mut folded = folded.take().flatten();
        let mut selection = folded.as_ref().map(|folded| folded.selection.clone());
        let mut name = wanted.or(recorded.as_deref()).unwrap_or_default().to_owned();
        let identify = |name: &str| if name::is_valid(name) { Identity::at(&project.journal(name)) } else { Ok(None) };
        let mut identity = identify(&name)?;
        if wanted.is_some() && identity.is_none() {
            return unknown(workspace, &name);
        }
        let is_current = wanted.is_none() || wanted == recorded.as_deref();
        let is_fresh = identity.is_some() && selection.as_ref().is_some_and(|selection| selection.is_fresh(workspace));
        let surveyed = is_current && (!is_fresh || stale == Stale::Resurvey);
        if surveyed {
            if stale == Stale::GiveUp {
                return if project.exists { Ok(None) } else { no_change() };
            }
            let (chosen, survey) = Selection::survey(workspace, identity.map(|_| name.as_str()), selection)?;
            selection = Some(survey).filter(|_| wanted.is_none_or(|wanted| wanted == chosen));
            if wanted.is_none() && chosen != name {
                (identity, name, folded) = (identify(&chosen)?, chosen, None);
            }
        } else if !is_current {
            (selection, folded) = (None, side_cursor(workspace, &name));
        }
        let plan = folded.as_mut().and_then(|folded| folded.plan.take());
        let (state, position, layout) = match folded.filter(|folded| Some(folded.journal.identity) == identity) {
            Some(Folded { state, journal, layout, .. }) => (state, journal, Some(layout)),
            None if stale == Stale::GiveUp => return Ok(None),
            None => replay(workspace, &name).map(|(state, position)| (state, position, None))?,
        };
        let change = Self { selection, lock, ..Self::assemble(workspace, &name, state, position, plan)? };
        if surveyed || layout != Some(change.layout_digest()) {
            if stale == Stale::GiveUp {
                return Ok(None);
            }
            if change.is_locked() {
                // Looking must work on a full disk; a write reports the fault itself.
                change.write_cursor(position).ok();
            }
        }
        Ok(Some(change))
    }
}

/// The cursor of a change that is not current. Nothing else reads it, so a damaged one is simply made again.
fn side_cursor(workspace: &Workspace, name: &str) -> Option<Folded> {
    cursor::read(&workspace.side_cursor_path(name)).ok()??.folded
}

pub(super) fn state_of(workspace: &Workspace, name: &str) -> Result<(State, Position)> {
    let identity = if name::is_valid(name) { Identity::at(&workspace.project.journal(name))? } else { None };
    if identity.is_none() {
        return unknown(workspace, name);
    }
    match side_cursor(workspace, name).filter(|folded| Some(folded.journal.identity) == identity) {
        Some(folded) => Ok((folded.state, folded.journal)),
        None => replay(workspace, name),
    }
}

fn replay(workspace: &Workspace, name: &str) -> Result<(State, Position)> {
    let (path, mut state) = (workspace.project.journal(name), State::default());
    let position = journal::replay(&path, |entry| state.apply(entry))?;
    if state.start.stages.is_empty() {
        let fix = "Restore the file from git, or move the change's folder away and start it again.";
        return fail(
            Code::BadJournal,
            format!("{}:1: the journal does not say how the change started", files::label(&path)),
            fix,
        );
    }
    Ok((state, position))
}

pub fn unknown<T>(workspace: &Workspace, name: &str) -> Result<T> {
    let known = index::summaries(workspace)?.into_iter().map(|change| change.name);
    fail(Code::UnknownChange, format!("there is no change `{}`", text::line(name, 80)), suggest(name, known))
}
