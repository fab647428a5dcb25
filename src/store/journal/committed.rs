//! A change's folder as git has stored it.

use std::{
    cell::RefCell,
    collections::HashMap,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use git2::{BranchType, Oid, Repository, Tree, TreeEntry};
use indexmap::IndexSet;

use crate::base::{
    git,
    project::{JOURNAL, SEGMENTS},
};

pub struct Committed<'r> {
    repository: &'r Repository,
    /// From the top of the repository.
    folder: PathBuf,
    /// Most commits leave the folder as it was.
    searched: RefCell<HashMap<(Oid, String), bool>>,
}

impl<'r> Committed<'r> {
    pub fn of(repository: &'r Repository, folder: &Path) -> Option<Self> {
        let folder = folder.strip_prefix(git::locate(folder.parent()?)?.0).ok()?.to_owned();
        Some(Self { repository, folder, searched: RefCell::default() })
    }

    fn folder_in(&self, commit: Oid) -> Option<Tree<'r>> {
        let entry = self.repository.find_commit(commit).ok()?.tree().ok()?.get_path(&self.folder).ok()?;
        self.repository.find_tree(entry.id()).ok()
    }

    pub fn has(&self, commit: Oid, file: &str) -> bool {
        self.folder_in(commit).is_some_and(|folder| folder.get_path(Path::new(file)).is_ok())
    }

    /// Whether its journal there has this id, of an event or of a commit.
    pub fn mentions(&self, commit: Oid, id: &str) -> bool {
        let Some(folder) = self.folder_in(commit) else { return false };
        let search = || {
            let later = folder.get_name(SEGMENTS).and_then(|entry| self.repository.find_tree(entry.id()).ok());
            let has_id = |entry: TreeEntry| {
                let blob = self.repository.find_blob(entry.id());
                blob.is_ok_and(|blob| String::from_utf8_lossy(blob.content()).contains(&format!("\"{id}\"")))
            };
            later.iter().flat_map(|later| later.iter().rev()).chain(folder.get_name(JOURNAL)).any(has_id)
        };
        *self.searched.borrow_mut().entry((folder.id(), id.to_owned())).or_insert_with(search)
    }

    /// The commits that were checked out at that time or since, the latest first.
    pub fn checked_out_since(&self, time: SystemTime) -> IndexSet<Oid> {
        let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().cast_signed();
        let log = git::reflog(self.repository, "HEAD");
        let recent =
            log.iter().flat_map(git2::Reflog::iter).take_while(|entry| entry.committer().when().seconds() >= seconds);
        git::head(self.repository)
            .into_iter()
            .chain(recent.flat_map(|entry| [entry.id_new(), entry.id_old()]))
            .collect()
    }

    /// For each stash, the commits of its tracked and its untracked files.
    pub fn stashed(&self) -> Vec<Oid> {
        let log = git::reflog(self.repository, "refs/stash");
        let stashes = log
            .iter()
            .flat_map(git2::Reflog::iter)
            .filter_map(|entry| self.repository.find_commit(entry.id_new()).ok());
        stashes.flat_map(|stash| [Some(stash.id()), stash.parent_id(2).ok()]).flatten().collect()
    }

    pub fn branches(&self) -> Vec<(String, Oid)> {
        let all = self.repository.branches(Some(BranchType::Local)).into_iter().flatten().flatten();
        all.filter_map(|(branch, _)| Some((branch.name().ok()?.to_owned(), branch.get().target()?))).collect()
    }
}
