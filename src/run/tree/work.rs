//! The work tree: its fingerprint, and what changed between two of them.

use std::{
    cell::OnceCell,
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use git2::Repository;

use super::{
    commits::Commits,
    members::Members,
    noise::Noise,
    scan::{Scan, Scanner},
    upstream, version,
    written::Written,
};
use crate::{
    base::{code::Code, files, git, pattern, problem::has_code, project::Project},
    model::{Fingerprint, Tree},
};

pub struct WorkTree {
    /// There is none around a project that is a folder of repositories.
    pub repository: Option<Repository>,
    members: Members,
    /// The repositories inside it, which the first scan finds.
    inner: OnceCell<Vec<(String, Repository)>>,
    pub(super) project: Project,
    pub top: PathBuf,
    /// The project's folder within the repository: empty, or ending in a slash.
    pub prefix: String,
    noise: Noise,
}

/// A file's version is a short content id, or empty where the file is absent.
#[derive(Debug, Clone)]
pub struct FileChange {
    /// Relative to the project.
    pub path: String,
    pub before: String,
    pub after: String,
    /// A project command wrote it, so it is not the agent's work.
    pub by_command: bool,
    /// It appeared while a command ran, and nothing says who wrote it.
    pub is_unclaimed: bool,
}

impl WorkTree {
    pub fn open(project: &Project) -> Result<Self> {
        let root = fs::canonicalize(&project.root)?;
        let top = git::locate(&root).map_or(root.as_path(), |(top, _)| top).to_owned();
        let inside = files::slashed(root.strip_prefix(&top)?);
        let prefix = if inside.is_empty() { inside } else { inside + "/" };
        let noise = Noise::of(&root, &prefix);
        let (repository, members) = match git::open(&root) {
            Err(error) if has_code(&error, Code::NoGit) => match Members::of(&root, &noise) {
                members if members.repositories.is_empty() => return Err(error),
                members => (None, members),
            },
            opened => (Some(opened?), Members::default()),
        };
        Ok(Self { repository, members, inner: OnceCell::new(), project: project.clone(), top, prefix, noise })
    }

    pub fn scanned(project: &Project) -> Result<(Self, Scan)> {
        let work = Self::open(project)?;
        work.scan().map(|scan| (work, scan))
    }

    pub fn scan(&self) -> Result<Scan> {
        let mut scanner = Scanner::new(&self.project, &self.top, &self.noise);
        self.repository.iter().try_for_each(|repository| scanner.scan(repository, ""))?;
        self.members.repositories.iter().try_for_each(|path| scanner.scan_inner(path))?;
        scanner.ignored.extend(self.members.loose.iter().cloned());
        let (scan, inner) = scanner.finish();
        self.inner.get_or_init(|| inner);
        Ok(scan)
    }

    /// Each with its folder, outermost first. Those inside are known once it was scanned.
    pub fn repositories(&self) -> impl DoubleEndedIterator<Item = (&str, &Repository)> {
        let inner = self.inner.get().into_iter().flatten().map(|(folder, repository)| (folder.as_str(), repository));
        self.repository.iter().map(|repository| ("", repository)).chain(inner)
    }

    /// Each file of the tree just scanned, by its path in the repository, with its version.
    pub fn files(&self, tree: &Tree) -> Result<Vec<(String, String)>> {
        let mut files = Vec::new();
        self.committed(tree)?.walk(|path, version| {
            if !tree.dirty.contains_key(&path) && !self.noise.covers(&path) {
                files.push((path, version));
            }
        })?;
        files.extend(tree.dirty.clone());
        Ok(files)
    }

    /// The fingerprint of just the project's files that match.
    pub fn fingerprint_of(&self, tree: &Tree, globs: &[String]) -> Result<Fingerprint> {
        self.sum(tree, |path| path.strip_prefix(&self.prefix).is_some_and(|path| pattern::matches(globs, path)))
    }

    pub(super) fn sum(&self, tree: &Tree, is_wanted: impl Fn(&str) -> bool) -> Result<Fingerprint> {
        let files = self.files(tree)?.into_iter().filter(|(path, _)| is_wanted(path));
        Ok(files.fold(0_u64, |sum, (path, version)| sum.wrapping_add(version::term(&path, &version))).into())
    }

    pub fn last_commit(&self) -> Tree {
        let mut tree = Tree::default();
        for (folder, repository) in self.repositories() {
            git::head(repository).inspect(|head| tree.set_head(folder, head));
        }
        tree
    }

    pub fn committed(&self, tree: &Tree) -> Result<Commits<'_>> {
        Commits::of(self.repositories(), tree)
    }

    pub fn has_commit_of(&self, tree: &Tree) -> bool {
        self.committed(tree).is_ok()
    }

    /// Every difference, by its path in the repository.
    pub fn differences(&self, old: &Tree, new: &Tree) -> Result<Vec<(String, String, String)>> {
        if old.id == new.id {
            return Ok(Vec::new());
        }
        let (old_commits, new_commits) = (self.committed(old)?, self.committed(new)?);
        let [old_files, new_files] = [old, new].map(|tree| tree.dirty.iter().collect::<BTreeSet<_>>());
        let mut paths: BTreeSet<_> =
            old_files.symmetric_difference(&new_files).map(|&(path, _)| path.clone()).collect();
        paths.extend(old_commits.differing_from(&new_commits)?);
        paths.retain(|path| !self.noise.covers(path) && !new_commits.is_repository(path));
        let version = |tree: &Tree, commits: &Commits, path: &str| {
            tree.dirty.get(path).cloned().unwrap_or_else(|| commits.version(path))
        };
        let versions =
            paths.into_iter().map(|path| (version(old, &old_commits, &path), version(new, &new_commits, &path), path));
        Ok(versions
            .filter(|(before, after, _)| before != after)
            .map(|(before, after, path)| (path, before, after))
            .collect())
    }

    /// What differs inside the project.
    pub fn changes(&self, old: &Tree, new: &Tree) -> Result<Vec<FileChange>> {
        let written = Written::load(&self.project);
        let inside = self.differences(old, new)?.into_iter().filter_map(|(path, before, after)| {
            let by_command = written.explains(&path, &before, &after, || self.is_tracked(&path));
            let is_unclaimed = written.is_unclaimed(&path, &after);
            Some(FileChange {
                path: path.strip_prefix(&self.prefix)?.to_owned(),
                before,
                after,
                by_command,
                is_unclaimed,
            })
        });
        Ok(inside.collect())
    }

    /// The underlying branches as the old tree had them and as the new one has, where merges, rebases or pulls moved one.
    pub fn shift(&self, old: &Tree, new: &Tree) -> Option<[Tree; 2]> {
        let (mut trees, commits) = ([Tree::default(), Tree::default()], self.committed(new).ok()?);
        // A submodule follows the repository around it.
        for (folder, repository) in self.repositories().filter(|(folder, _)| commits.submodule(folder).is_none()) {
            let [old, new] = [old, new].map(|tree| git::id(repository, tree.head_in(folder)?));
            let moved = old.zip(new).and_then(|(old, new)| upstream::shift(repository, old, new));
            for (tree, commit) in trees.iter_mut().zip(moved.or(old.map(|old| [old; 2])).into_iter().flatten()) {
                tree.set_head(folder, &commit);
            }
        }
        (trees[0] != trees[1]).then_some(trees)
    }

    /// What differs inside the project, less what came from the underlying branch meanwhile.
    pub fn own_changes(&self, old: &Tree, new: &Tree) -> Result<Vec<FileChange>> {
        let mut changes = self.changes(old, new)?;
        if let Some([before, after]) = self.shift(old, new) {
            let (before, after) = (self.committed(&before)?, self.committed(&after)?);
            for change in &mut changes {
                let path = self.in_repository(&change.path);
                if change.before == before.version(&path) {
                    change.before = after.version(&path);
                }
            }
        }
        Ok(changes.into_iter().filter(|change| change.before != change.after).collect())
    }

    /// The agent's own edits.
    pub fn edits(&self, old: &Tree, new: &Tree) -> Result<Vec<FileChange>> {
        Ok(self.own_changes(old, new)?.into_iter().filter(|change| !change.by_command).collect())
    }

    /// By its path in the repository.
    pub fn is_tracked(&self, path: &str) -> bool {
        self.repositories().any(|(folder, repository)| {
            let entry =
                || repository.head().ok()?.peel_to_tree().ok()?.get_path(Path::new(path.strip_prefix(folder)?)).ok();
            entry().is_some()
        })
    }

    /// Where a path lies in a copy at `top`. One outside the repository stays as it is.
    pub fn in_copy(&self, top: &Path, path: &Path) -> PathBuf {
        path.strip_prefix(&self.top).map_or_else(|_| path.to_owned(), |inside| top.join(inside))
    }

    pub fn in_repository(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    /// Whether a path in the project was uncommitted in that tree.
    pub fn was_dirty(&self, tree: &Tree, path: &str) -> bool {
        tree.dirty.contains_key(&self.in_repository(path))
    }
}

/// Whether a path in the project is part of its fingerprint.
pub fn counts(project: &Project, path: &str) -> bool {
    !Noise::of(&project.root, "").covers(path) && !git::ignores(&project.root.join(path))
}
