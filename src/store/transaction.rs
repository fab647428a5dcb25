//! The only way to add to a journal. A transaction owns the project's lock, and reads like the change that it holds.

use std::ops::Deref;

use anyhow::Result;

use super::{Change, change::Selection, cursor, journal, load, selection};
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
        let publish = |position| cursor::write(&self.change, position, &self.lock);
        self.change.position = journal::append(&self.journal(), self.position, &self.unsaved, publish)?;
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

    /// Saves, and makes this the current change.
    pub fn make_current(&mut self) -> Result<()> {
        self.save()?;
        cursor::read(&cursor::path(&self.workspace.project))?;
        let former = Selection { branch: git::branch_at(&self.workspace.project.root), ..Selection::default() };
        self.change.selection = Some(selection::survey(self.workspace, Some(&self.name), Some(&former))?.1);
        cursor::write(&self.change, self.position, &self.lock)
    }
}
