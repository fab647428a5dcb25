//! An earlier work tree whose commit was amended, rebased or squashed away, in a clone that never had it.

use std::iter::successors;

use git2::Commit;

use super::WorkTree;
use crate::{
    model::{Event, Tree, is_veiled},
    store::{Change, journal},
};

const MOST_COMMITS: usize = 200;

impl WorkTree {
    /// The commit that first tells of the lost one has all that this held, and perhaps later edits too. Unless the
    /// fingerprint rules those out, the tree is built on the commit before, so that no later edit goes unseen.
    pub(super) fn stand_in(&self, tree: &Tree, change: &Change) -> Option<Tree> {
        let (repository, lost) = (self.repository.as_ref()?, tree.head.as_ref()?);
        let (head, record) =
            (repository.head().ok()?.peel_to_commit().ok(), journal::Committed::of(repository, &change.folder())?);
        let tells = |commit: &Commit| record.mentions(commit.id(), lost);
        let first = successors(head, |commit| commit.parents().find(tells)).take(MOST_COMMITS).last()?;
        let on = |commit: Option<&Commit>| Tree { head: commit.map(|commit| commit.id().to_string()), ..tree.clone() };
        if !tells(&first) || self.sum(&on(Some(&first)), |_| true).ok()? == tree.id {
            return Some(on(Some(&first)));
        }
        let parent = first.parents().next();
        let mut earlier = (parent.is_some() || !repository.is_shallow()).then(|| on(parent.as_ref()))?;
        let commits = self.committed(&earlier).ok()?;
        for (path, before, after) in self.edits_until(tree, change) {
            if commits.version(&path) == before {
                earlier.dirty.entry(path).or_insert(after);
            }
        }
        Some(earlier)
    }

    /// What the journal says that the change had done by the time of that tree.
    fn edits_until(&self, tree: &Tree, change: &Change) -> Vec<(String, String, String)> {
        let (mut edits, mut is_reached) = (Vec::new(), false);
        let seen = change.replay(|entry| {
            let (recorded, news) = match entry.event {
                Event::Based { tree } | Event::Began { tree, .. } => (Some(tree), None),
                Event::Done(completion) => (completion.tree, completion.proof.edits),
                _ => return,
            };
            if let Some(news) = news.filter(|_| !is_reached) {
                edits = news.files;
            }
            is_reached |= recorded.is_some_and(|other| other.id == tree.id && other.head == tree.head);
        });
        let known = edits.into_iter().filter(|file| seen.is_ok() && is_reached && !is_veiled(&file.path));
        known.map(|file| (self.in_repository(&file.path), file.before, file.after)).collect()
    }
}
