//! What a tree's commits hold: that of the repository, and those of the repositories inside it, as one set of files.

use std::path::Path;

use anyhow::Result;
use git2::{ObjectType, Oid, Repository, TreeWalkMode, TreeWalkResult};

use super::version::{self, SUBMODULE};
use crate::{
    base::{
        code::Code,
        git,
        invocation::Invocation,
        phrase::say,
        problem::fail,
        words::{refusals, tell},
    },
    model::Tree,
};

pub struct Commit<'w> {
    /// Empty for the outermost repository, or else ending in a slash.
    pub folder: &'w str,
    pub repository: &'w Repository,
    pub files: Option<git2::Tree<'w>>,
}

/// A repository comes before those inside it.
pub struct Commits<'w>(pub Vec<Commit<'w>>);

/// Visits each file and submodule, with its id and mode.
pub fn walk(files: &git2::Tree, folder: &str, visit: &mut dyn FnMut(String, Oid, u32)) -> Result<()> {
    Ok(files.walk(TreeWalkMode::PreOrder, |inside, entry| {
        if entry.kind() != Some(ObjectType::Tree) {
            let path = [folder, inside, &String::from_utf8_lossy(entry.name_bytes())].concat();
            visit(path, entry.id(), entry.filemode().cast_unsigned());
        }
        TreeWalkResult::Ok
    })?)
}

impl<'w> Commits<'w> {
    pub(super) fn of(repositories: impl Iterator<Item = (&'w str, &'w Repository)>, tree: &Tree) -> Result<Self> {
        let mut commits = Self(Vec::new());
        for (folder, repository) in repositories {
            let files_of = |commit: Oid| repository.find_commit(commit).and_then(|commit| commit.tree()).ok();
            let named = |head: &String| files_of(git::id(repository, head)?);
            let present = || files_of(git::head(repository)?);
            let files = match (tree.head_in(folder), commits.submodule(folder)) {
                (Some(head), _) if folder.is_empty() => Some(named(head).map_or_else(|| lost(head), Ok)?),
                // Submodules are often cloned without their history.
                (Some(head), _) => named(head).or_else(present),
                (None, Some(commit)) => files_of(commit).or_else(present),
                // Format 1 has such a repository as one file.
                (None, None) => tree.dirty.get(folder.trim_end_matches('/')).and_then(|_| present()),
            };
            commits.0.push(Commit { folder, repository, files });
        }
        Ok(commits)
    }

    fn entry(&self, path: &str) -> Option<(&'w Repository, Oid, u32)> {
        self.0.iter().rev().find_map(|part| {
            let entry = part.files.as_ref()?.get_path(Path::new(path.strip_prefix(part.folder)?)).ok()?;
            (entry.kind() != Some(ObjectType::Tree))
                .then(|| (part.repository, entry.id(), entry.filemode().cast_unsigned()))
        })
    }

    /// The commit that the repository around it has for the one in this folder.
    pub fn submodule(&self, folder: &str) -> Option<Oid> {
        self.entry(folder.strip_suffix('/')?).filter(|&(.., mode)| mode == SUBMODULE).map(|(_, commit, _)| commit)
    }

    pub fn version(&self, path: &str) -> String {
        self.entry(path).map_or_default(|(_, id, mode)| version::of(id, mode))
    }

    /// A file's bytes and mode.
    pub fn content(&self, path: &str) -> Option<(Vec<u8>, u32)> {
        let (repository, id, mode) = self.entry(path).filter(|&(.., mode)| mode != SUBMODULE)?;
        // A partial clone has git fetch it.
        let fetched = |_| {
            git::run(git::program(repository.path()).args(["--git-dir=.", "cat-file", "blob", &id.to_string()]), b"")
        };
        Some((repository.find_blob(id).map(|blob| blob.content().to_vec()).or_else(fetched).ok()?, mode))
    }

    /// A file's bytes as git writes them into a work tree, through its filters.
    pub fn filtered(&self, path: &str) -> Option<Vec<u8>> {
        let ((repository, id, _), part) =
            (self.entry(path)?, self.0.iter().rfind(|part| path.starts_with(part.folder))?);
        let mut ask = git::program(repository.workdir()?);
        ask.args(["cat-file", "--filters", &format!("--path={}", &path[part.folder.len()..]), &id.to_string()]);
        git::run(&mut ask, b"").ok()
    }

    /// Whether the file is in them, and its content cannot be had.
    pub fn lacks(&self, path: &str) -> bool {
        self.entry(path).is_some_and(|(.., mode)| mode != SUBMODULE) && self.content(path).is_none()
    }

    /// A repository is no file of its own, where its files can be seen.
    pub(super) fn is_repository(&self, path: &str) -> bool {
        self.0.iter().any(|part| part.folder.strip_suffix('/') == Some(path))
    }

    pub(super) fn walk(&self, mut visit: impl FnMut(String, String)) -> Result<()> {
        for (folder, files) in self.0.iter().filter_map(|part| Some((part.folder, part.files.as_ref()?))) {
            walk(files, folder, &mut |path, id, mode| {
                if mode != SUBMODULE || !self.is_repository(&path) {
                    visit(path, version::of(id, mode));
                }
            })?;
        }
        Ok(())
    }

    pub(super) fn differing_from(&self, other: &Self) -> Result<Vec<String>> {
        let (mut paths, id) = (Vec::new(), |part: &Commit| part.files.as_ref().map(git2::Tree::id));
        for (own, other) in self.0.iter().zip(&other.0).filter(|(own, other)| id(own) != id(other)) {
            for delta in own.repository.diff_tree_to_tree(own.files.as_ref(), other.files.as_ref(), None)?.deltas() {
                let path = String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default());
                paths.push([own.folder, &path].concat());
            }
        }
        Ok(paths)
    }
}

fn lost<T>(commit: &str) -> Result<T> {
    let fix = say!(refusals().fetch_commit, Invocation::blocked(), Invocation::flagged("done"));
    fail(Code::LostCommit, tell!(lost_commit, format!("{:.12}", commit)), fix)
}
