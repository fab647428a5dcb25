//! The worktree in which merged work is tested, before the checkout gets it.

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    base::project::Project,
    formats::config::TEST,
    run::{
        Checkout, Ticker,
        copy::{self, Content},
        job,
        lane::{self, carry::Destination, snapshot::Snapshot, worktree},
    },
    store::{Change, Workspace},
};

pub struct Bench {
    pub workspace: Workspace,
    pub files: Destination,
    /// The checkout, as this was made like it.
    pub snapshot: Snapshot,
}

impl Bench {
    /// With the checkout's files as they are. It stays from one landing to the next, and its build output with it.
    pub fn like_checkout(change: &Change) -> Result<Self> {
        let (original, mut checkout) = (change.workspace, Checkout::new(change.workspace));
        let scanned = checkout.scan()?;
        let (work, snapshot) = (&scanned.0, Snapshot::of(scanned, &change.name));
        let top: PathBuf = worktree::top_in(&lane::yard(&original.project, change.id())?.join("landing"), work)?;
        let project = Project::at(top.join(&work.prefix), None);
        let paths = if top.exists() {
            let own = Workspace { project: project.clone(), ..Workspace::of(original.project.clone())? };
            job::wait_for(&own, TEST, None, &mut Ticker::new(original, TEST))?;
            worktree::follow(work, &snapshot.scan.tree, &top)?;
            Snapshot::of(Checkout::new(&own).scan()?, &change.name).differing_from(&snapshot, work)?
        } else {
            worktree::add(&original.project, work, &snapshot.scan.tree, &top)?;
            snapshot.uncommitted_in(&top, &work.prefix, &change.name)
        };
        let files = Destination { top, scratch: project.runtime("scratch"), is_synced: false };
        files.mirror(paths.iter(), |path| Content::on_disk(&work.top.join(path)))?;
        let workspace = worktree::furnished(original, scanned, &files.top, &copy::shelf(&project)?.join("built"))?;
        Ok(Self { workspace, files, snapshot })
    }
}
