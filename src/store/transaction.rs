//! The only way to add to a journal. A transaction owns the project's lock, and reads like the change that it holds.

use std::{ops::Deref, path::PathBuf};

use anyhow::Result;

use super::{
    Change, cursor,
    journal::{self, Position},
    load, moving, selection, spare,
};
use crate::{
    base::{git, project::Lock},
    model::{Entry, Event},
};

pub struct Transaction<'w> {
    change: Change<'w>,
    lock: Lock,
    unsaved: Vec<Entry>,
    was_open: bool,
}

impl<'w> Deref for Transaction<'w> {
    type Target = Change<'w>;

    fn deref(&self) -> &Change<'w> {
        &self.change
    }
}

impl<'w> Transaction<'w> {
    /// `unsaved` is what the change's state already holds, and its journal does not.
    pub(super) fn new(change: Change<'w>, lock: Lock, unsaved: Vec<Entry>) -> Self {
        Self { was_open: change.state.is_open(), change, lock, unsaved }
    }

    /// Applies an event now; `save` puts it on disk.
    pub fn record(&mut self, event: Event) {
        self.record_entry(Entry::now(event));
    }

    pub fn record_entry(&mut self, entry: Entry) {
        self.change.state.apply(entry.clone());
        self.unsaved.push(entry);
    }

    /// Appends the recorded events and replaces the cursor, or leaves both as they were.
    pub fn save(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let publish = |position: &Position| cursor::write(&self.change, position, &self.lock);
        let position = journal::append(&self.folder(), &self.position, &self.unsaved, publish)?;
        let before = std::mem::replace(&mut self.change.position, position);
        // The events are on record, whether or not there is room for a spare.
        spare::keep(&self.change, &before, &self.lock).ok();
        self.unsaved.clear();
        let is_open = self.state.is_open();
        if std::mem::replace(&mut self.was_open, is_open) != is_open && self.selection.is_none() {
            // The current change's cursor says whether another is open. It heals at the next survey if this fails.
            load::resurvey(self.workspace, &self.lock).ok();
        }
        Ok(())
    }

    /// Saves, and lets go of the lock.
    pub fn commit(mut self) -> Result<Change<'w>> {
        self.save()?;
        Ok(self.change)
    }

    /// Moves the change to a folder of another name, and leaves any twin where it is. Gives the lock back.
    pub fn rename(self, name: &str) -> Result<Lock> {
        moving::rename(&self.change, name, &self.lock).map(|()| self.lock)
    }

    /// Takes the change's folder out of the project, and says where it went.
    pub fn remove(self) -> Result<PathBuf> {
        moving::remove(&self.change, &self.lock)
    }

    /// Saves, and hands the lock on.
    pub fn into_lock(mut self) -> Result<Lock> {
        self.save().map(|()| self.lock)
    }

    /// Saves, and makes this the current change.
    pub fn make_current(&mut self) -> Result<()> {
        self.save()?;
        let (left, former) = cursor::read(&cursor::path(&self.workspace.project))?
            .map(|cursor| (cursor.current_change, cursor.folded))
            .unzip();
        let mut former = former.flatten().map_or_default(|folded| folded.selection);
        let branch = git::branch_at(&self.workspace.project.root);
        former.elsewhere.extend(std::mem::replace(&mut former.branch, branch).zip(left));
        self.change.selection = Some(selection::survey(self.workspace, Some(&self.name), Some(&former))?.1);
        cursor::write(&self.change, &self.position, &self.lock)
    }
}
