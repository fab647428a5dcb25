//! What is kept on disk about changes: their journals, cursors and index.

pub mod acceptance;
pub mod approvals;
mod change;
pub mod cursor;
pub mod deltas;
pub mod index;
pub mod journal;
mod load;
mod moving;
pub mod pins;
mod progress;
mod read;
pub mod schedule;
mod selection;
pub mod sightings;
pub mod spare;
pub mod staleness;
mod step;
mod transaction;
mod workspace;

use anyhow::Result;

pub use self::{
    change::Change,
    step::Step,
    transaction::Transaction,
    workspace::{DRIVEN_VARIABLE, Observer, Progress, WORKER_VARIABLE, Workspace},
};
use crate::{base::project::Lock, model::Entry};

/// The changes of one workspace. Where a name is optional, the current change is meant without it.
#[derive(Clone, Copy)]
pub struct Store<'w>(&'w Workspace);

impl Workspace {
    pub fn store(&self) -> Store<'_> {
        Store(self)
    }
}

impl<'w> Store<'w> {
    pub fn open(self, name: Option<&str>) -> Result<Change<'w>> {
        load::for_reading(self.0, name)
    }

    /// As `open`, and writes nothing, not even a cursor that is behind.
    pub fn peek(self, name: &str) -> Result<Change<'w>> {
        read::peek(self.0, name)
    }

    /// Trusts nothing but the journal.
    pub fn replay(self, name: &str) -> Result<Change<'w>> {
        let (state, position) = read::replay(self.0, name)?;
        Change::assemble(self.0, name, state, position, None)
    }

    /// As `replay`, for each change that has this name.
    pub fn replay_twins(self, name: &str) -> Result<Vec<Change<'w>>> {
        let all = read::replay_twins(self.0, name)?.into_iter();
        all.map(|(state, position)| Change::assemble(self.0, name, state, position, None)).collect()
    }

    pub fn names(self) -> Result<Vec<String>> {
        read::names(&self.0.project)
    }

    pub fn has(self, name: &str) -> bool {
        read::exists(&self.0.project, name)
    }

    pub fn begin(self, name: Option<&str>, lock: Lock) -> Result<Transaction<'w>> {
        Ok(Transaction::new(load::rebuilt(self.0, name, Some(&lock))?, lock, Vec::new()))
    }

    /// A new change, which exists once it is saved.
    pub fn create(self, name: &str, start: Entry, lock: Lock) -> Result<Transaction<'w>> {
        Ok(Transaction::new(Change::preview(self.0, name, start.clone())?, lock, vec![start]))
    }
}
