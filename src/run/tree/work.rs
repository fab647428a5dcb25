//! The work tree: its fingerprint, and what changed between two of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use git2::{Oid, Repository};
use serde::{Deserialize, Serialize};

use super::{noise::Noise, scan, upstream, written::Written};
use crate::{
    base::{
        code::Code,
        files::{self, Cache},
        git,
        invocation::Invocation,
        pattern,
        phrase::say,
        problem::fail,
        project::Project,
        text,
    },
    model::{Event, Fingerprint, Tree},
    store::journal,
};

/// How many differing files a journal line carries, for a fresh clone to compare with.
const JOURNALLED_FILES: usize = 64;
/// How much uncommitted content is kept to show diffs from.
const COPIED_FILES: usize = 500;
const COPIED_BYTES: u64 = 512 << 10;

pub struct WorkTree {
    pub repository: Repository,
    pub(super) project: Project,
    pub top: PathBuf,
    /// The project's folder within the repository: empty, or ending in a slash.
    pub prefix: String,
    noise: Noise,
}

/// The work tree at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scan {
    pub tree: Tree,
    /// The topmost paths in the repository that git ignores, less steprail's own and well-known caches.
    pub ignored: Vec<String>,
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
        let repository = git::open(&project.root)?;
        let top = fs::canonicalize(repository.workdir().unwrap_or(&project.root))?;
        let inside = files::slashed(fs::canonicalize(&project.root)?.strip_prefix(&top)?);
        let prefix = if inside.is_empty() { inside } else { inside + "/" };
        Ok(Self { noise: Noise::of(&project.root, &prefix), repository, project: project.clone(), top, prefix })
    }

    pub fn scan(&self) -> Result<Scan> {
        let mut hashes = Cache::load(self.project.runtime("hashes.json"));
        let mut scanner = scan::Scanner::new(std::mem::take(&mut hashes.value));
        let tree = scanner.scan(&self.repository, &self.noise)?;
        let is_input = |path: &String| Noise::is_installed(path) || !self.noise.covers(path);
        let ignored = std::mem::take(&mut scanner.ignored).into_iter().filter(is_input).collect();
        if let Some(learned) = scanner.into_learned().filter(|_| self.project.prepare_runtime().is_ok()) {
            hashes.value = learned;
            hashes.store();
        }
        Ok(Scan { tree, ignored })
    }

    /// Each file of the tree just scanned, by its path in the repository, with its version.
    pub fn files(&self, tree: &Tree) -> Result<Vec<(String, String)>> {
        let index = self.repository.index()?;
        let indexed = index
            .iter()
            .map(|entry| (String::from_utf8_lossy(&entry.path).into_owned(), scan::version(entry.id, entry.mode)));
        let clean = indexed.filter(|(path, _)| !tree.dirty.contains_key(path) && !self.noise.covers(path));
        Ok(clean.chain(tree.dirty.clone()).collect())
    }

    /// The fingerprint of just the project's files that match.
    pub fn fingerprint_of(&self, tree: &Tree, globs: &[String]) -> Result<Fingerprint> {
        let is_inside = |path: &str| path.strip_prefix(&self.prefix).is_some_and(|path| pattern::matches(globs, path));
        let files = self.files(tree)?.into_iter().filter(|(path, _)| is_inside(path));
        Ok(files.fold(0_u64, |sum, (path, version)| sum.wrapping_add(scan::term(&path, &version))).into())
    }

    pub fn last_commit(&self) -> Tree {
        let head = self.repository.head().ok().and_then(|head| head.target());
        Tree { head: head.map(|id| id.to_string()), ..Tree::default() }
    }

    fn stored(&self, tree: &Tree) -> PathBuf {
        self.project.runtime(format!("trees/{}", text::digest(format!("{}{:?}", tree.id, tree.head))))
    }

    /// Keeps what a later comparison with the tree just scanned will need, and returns the form for the journal.
    pub fn remember(&self, tree: &Tree) -> Result<Tree> {
        if !tree.dirty.is_empty() && !self.stored(tree).exists() {
            for (path, version) in tree.dirty.iter().filter(|(_, version)| !version.is_empty()).take(COPIED_FILES) {
                if let Some(content) = self.on_disk(path, COPIED_BYTES).filter(|_| !self.copy(version).exists()) {
                    files::replace(&self.copy(version), &content)?;
                }
            }
            files::replace(&self.stored(tree), &serde_json::to_vec(&tree.dirty)?)?;
        }
        Ok(if tree.dirty.len() <= JOURNALLED_FILES { tree.clone() } else { tree.without_files() })
    }

    /// A remembered tree with its files: from this clone's store, or else from the journal.
    pub fn recall(&self, tree: &Tree, journal: &Path) -> Result<Tree> {
        let mut dirty = Cache::<BTreeMap<_, _>>::load(self.stored(tree)).value;
        if dirty.is_empty() && !tree.clean {
            journal::replay(journal, |entry| {
                let other = match entry.event {
                    Event::Began { tree, .. } => Some(tree),
                    Event::Done(completion) => completion.tree,
                    _ => None,
                };
                let same = other.filter(|other| other.id == tree.id && other.head == tree.head);
                dirty.extend(same.into_iter().flat_map(|same| same.dirty));
            })?;
        }
        Ok(Tree { dirty, ..tree.clone() })
    }

    pub fn copy(&self, version: &str) -> PathBuf {
        self.project.runtime("copies").join(version.replace(|c: char| !c.is_ascii_alphanumeric(), ""))
    }

    pub(super) fn on_disk(&self, path: &str, most: u64) -> Option<Vec<u8>> {
        let file = self.top.join(path);
        fs::symlink_metadata(&file).ok().filter(|metadata| metadata.is_file() && metadata.len() <= most)?;
        fs::read(file).ok()
    }

    pub fn committed(&self, tree: &Tree) -> Result<Option<git2::Tree<'_>>> {
        let Some(head) = &tree.head else { return Ok(None) };
        match Oid::from_str(head).and_then(|id| self.repository.find_commit(id)?.tree()) {
            Ok(tree) => Ok(Some(tree)),
            Err(_) => {
                let fix = say!(
                    "Fetch it from a clone that has it. If it was rewritten, send `{0}` in place of `{1}`, for the user to decide.",
                    Invocation::blocked(),
                    Invocation::flagged("done")
                );
                fail(Code::LostCommit, format!("commit {head:.12}, where this work began, is not in this clone"), fix)
            }
        }
    }

    pub fn has_commit_of(&self, tree: &Tree) -> bool {
        self.committed(tree).is_ok()
    }

    /// Every difference, by its path in the repository.
    pub fn differences(&self, old: &Tree, new: &Tree) -> Result<Vec<(String, String, String)>> {
        if old.id == new.id {
            return Ok(Vec::new());
        }
        let (old_commit, new_commit) = (self.committed(old)?, self.committed(new)?);
        let mut paths: BTreeSet<String> =
            old.dirty.keys().chain(new.dirty.keys()).filter(|path| !self.noise.covers(path)).cloned().collect();
        if old.head != new.head {
            let between = self.repository.diff_tree_to_tree(old_commit.as_ref(), new_commit.as_ref(), None)?;
            paths.extend(between.deltas().map(|delta| scan::path_of(&delta)).filter(|path| !self.noise.covers(path)));
        }
        let version = |tree: &Tree, commit: &Option<git2::Tree>, path: &str| {
            tree.dirty
                .get(path)
                .cloned()
                .unwrap_or_else(|| commit.as_ref().map(|commit| version_in(commit, path)).unwrap_or_default())
        };
        let versions =
            paths.into_iter().map(|path| (version(old, &old_commit, &path), version(new, &new_commit, &path), path));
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

    /// The same, less what came from the underlying branch meanwhile.
    pub fn own_changes(&self, old: &Tree, new: &Tree) -> Result<Vec<FileChange>> {
        let mut changes = self.changes(old, new)?;
        if let Some(commits) = upstream::shift(&self.repository, old, new) {
            let tree = |commit| self.repository.find_commit(commit)?.tree();
            let (before, after) = (tree(commits[0])?, tree(commits[1])?);
            for change in &mut changes {
                let path = self.in_repository(&change.path);
                if change.before == version_in(&before, &path) {
                    change.before = version_in(&after, &path);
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
        self.repository.head().and_then(|head| head.peel_to_tree()?.get_path(Path::new(path))).is_ok()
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

pub fn version_in(commit: &git2::Tree, path: &str) -> String {
    commit
        .get_path(Path::new(path))
        .map(|entry| scan::version(entry.id(), entry.filemode().cast_unsigned()))
        .unwrap_or_default()
}

/// Whether a path in the project is part of its fingerprint.
pub fn counts(project: &Project, path: &str) -> bool {
    let is_ignored = |work: WorkTree| work.repository.is_path_ignored(work.in_repository(path)).unwrap_or(false);
    !Noise::of(&project.root, "").covers(path) && !WorkTree::open(project).is_ok_and(is_ignored)
}
