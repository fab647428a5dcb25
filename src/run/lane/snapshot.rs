//! All of a work tree that can be somebody's work: its files, and those documents of steprail's that are no record.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::{
    base::{
        files,
        project::{FOLDER, JOURNAL, SEGMENTS},
        text,
    },
    run::{
        copy::Content,
        tree::{self, Commits, Scan, WorkTree},
    },
};

/// Its paths are from the top of the work tree.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub scan: Scan,
    /// Each with a digest.
    papers: BTreeMap<String, String>,
}

/// Of the changes' documents, it takes those of this one.
fn papers(top: &Path, prefix: &str, change: &str) -> BTreeMap<String, String> {
    let folder = top.join(prefix).join(FOLDER);
    let is_wanted = |entry: &walkdir::DirEntry| {
        let inside = files::slashed(entry.path().strip_prefix(&folder).unwrap_or(entry.path()));
        match inside.split('/').collect::<Vec<_>>()[..] {
            [".runtime"] | ["changes", _, JOURNAL | SEGMENTS] => false,
            ["changes", name] => name == change,
            _ => true,
        }
    };
    let paper = |entry: walkdir::DirEntry| {
        let digest = text::digest(Content::on_disk(entry.path())?.bytes);
        Some((files::slashed(entry.path().strip_prefix(top).ok()?), digest))
    };
    WalkDir::new(&folder).into_iter().filter_entry(is_wanted).flatten().filter_map(paper).collect()
}

impl Snapshot {
    pub fn of((work, scan): &(WorkTree, Scan), change: &str) -> Self {
        Self { scan: scan.clone(), papers: papers(&work.top, &work.prefix, change) }
    }

    /// The files in which a fresh worktree of its commits may differ from it.
    pub fn uncommitted_in(&self, top: &Path, prefix: &str, change: &str) -> BTreeSet<String> {
        self.uncommitted().cloned().chain(papers(top, prefix, change).into_keys()).collect()
    }

    fn uncommitted(&self) -> impl Iterator<Item = &String> {
        self.scan.tree.dirty.keys().chain(self.papers.keys())
    }

    /// A file that git ignores on one side only has not come or gone.
    pub fn differing_from(&self, other: &Self, work: &WorkTree) -> Result<BTreeSet<String>> {
        let ignored: BTreeSet<_> = self.scan.ignored.iter().chain(&other.scan.ignored).map(Path::new).collect();
        let files = work.differences(&self.scan.tree, &other.scan.tree)?.into_iter().map(|(path, ..)| path);
        let files = files.filter(|path| !Path::new(path).ancestors().any(|start| ignored.contains(start)));
        let papers = self.papers.keys().chain(other.papers.keys());
        Ok(files.chain(papers.filter(|path| self.papers.get(*path) != other.papers.get(*path)).cloned()).collect())
    }

    /// What was written since `base`, with new files of the kind that people write even if git ignores them.
    pub fn edits_since(&self, base: &Self, work: &WorkTree) -> Result<BTreeSet<String>> {
        let is_new = |path: &&String| {
            let is_file = || work.top.join(path).symlink_metadata().is_ok_and(|found| found.is_file());
            tree::is_authored(path) && !base.scan.ignored.contains(path) && is_file()
        };
        let mut edits = self.differing_from(base, work)?;
        edits.extend(self.scan.ignored.iter().filter(is_new).cloned());
        Ok(edits)
    }

    fn place_in(&self, store: &Path, path: &str) -> Option<PathBuf> {
        let version = self.scan.tree.dirty.get(path).or_else(|| self.papers.get(path))?;
        Some(store.join(text::digest([path, version].concat())))
    }

    /// Copies its uncommitted files from the work tree that it was just taken of.
    pub fn keep(&self, top: &Path, store: &Path) -> Result<()> {
        fs::create_dir_all(store)?;
        for (path, place) in self.uncommitted().filter_map(|path| Some((path, self.place_in(store, path)?))) {
            Content::on_disk(&top.join(path)).map_or(Ok(()), |content| content.put(&place, store, false))?;
        }
        Ok(())
    }

    /// A file as it was. One that equals any of `likely` needs no pass through git's filters.
    pub fn content(
        &self,
        path: &str,
        (commits, store): (&Commits, &Path),
        likely: &[&Option<Content>],
    ) -> Option<Content> {
        if let Some(place) = self.place_in(store, path) {
            return Content::on_disk(&place);
        }
        let stored = Content::committed(commits, path).filter(|_| !path.split('/').any(|part| part == FOLDER))?;
        if stored.mode == tree::version::LINK || likely.iter().any(|other| other.as_ref() == Some(&stored)) {
            return Some(stored);
        }
        Some(Content { bytes: commits.filtered(path).unwrap_or(stored.bytes), ..stored })
    }
}
