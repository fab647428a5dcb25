//! Earlier work trees: what the journal gets of one, and bringing it back.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

use anyhow::Result;

use super::WorkTree;
use crate::{
    base::{
        files::{self, Cache},
        text,
    },
    model::{Event, Tree, is_veiled, veiled},
    store::Change,
};

/// How many differing files a journal line carries, for a fresh clone to compare with.
const JOURNALLED_FILES: usize = 64;
/// How much uncommitted content is kept to show diffs from.
const COPIED_FILES: usize = 500;
const COPIED_BYTES: u64 = 512 << 10;

impl WorkTree {
    fn stored(&self, tree: &Tree) -> PathBuf {
        self.project.runtime(format!("trees/{}", text::digest(format!("{}{:?}", tree.id, tree.head))))
    }

    /// Keeps what a later comparison with the tree just scanned will need, and returns the form for the journal.
    pub fn remember(&self, tree: &Tree) -> Result<Tree> {
        if !self.stored(tree).exists() {
            for (path, version) in tree.dirty.iter().filter(|(_, version)| !version.is_empty()).take(COPIED_FILES) {
                if let Some(content) = self.on_disk(path, COPIED_BYTES).filter(|_| !self.copy(version).exists()) {
                    files::replace_privately(&self.copy(version), &content)?;
                }
            }
        }
        self.for_journal(tree, JOURNALLED_FILES)
    }

    /// With its files, if there are at most so many. The names of those that are in no commit stay in this clone.
    pub fn for_journal(&self, tree: &Tree, most: usize) -> Result<Tree> {
        if !tree.dirty.is_empty() && !self.stored(tree).exists() {
            files::replace_privately(&self.stored(tree), &serde_json::to_vec(&tree.dirty)?)?;
        }
        if tree.dirty.is_empty() || tree.dirty.len() > most {
            return Ok(tree.without_files());
        }
        let commits = self.committed(tree)?;
        let named = |path: &String| if commits.version(path).is_empty() { veiled(path) } else { path.clone() };
        let dirty = tree.dirty.iter().map(|(path, version)| (named(path), version.clone())).collect();
        Ok(Tree { dirty, ..tree.without_files() })
    }

    /// A remembered tree with its files: from this clone's store, or else from the journal.
    pub fn recall(&self, tree: &Tree, change: &Change) -> Result<Tree> {
        let mut dirty = Cache::<BTreeMap<_, _>>::load(self.stored(tree)).value;
        if dirty.is_empty() && !tree.clean {
            dirty = if tree.dirty.is_empty() { journalled(tree, change)? } else { tree.dirty.clone() };
        }
        if dirty.keys().any(|path| is_veiled(path)) {
            let names = self.veiled_names(&self.scan()?.tree)?;
            // A file that this clone lacks was somebody's stray one.
            let name = |path: String| if is_veiled(&path) { names.get(&path).cloned() } else { Some(path) };
            dirty = dirty.into_iter().filter_map(|(path, version)| Some((name(path)?, version))).collect();
        }
        let tree = Tree { dirty, ..tree.without_files() };
        Ok(if self.has_commit_of(&tree) { tree } else { self.stand_in(&tree, change).unwrap_or(tree) })
    }

    /// The path of each file of the tree just scanned, by its veiled form.
    pub fn veiled_names(&self, tree: &Tree) -> Result<HashMap<String, String>> {
        Ok(self.files(tree)?.into_iter().map(|(path, _)| (veiled(&path), path)).collect())
    }
}

fn journalled(tree: &Tree, change: &Change) -> Result<BTreeMap<String, String>> {
    let mut dirty = BTreeMap::new();
    change.replay(|entry| {
        let other = match entry.event {
            Event::Began { tree, .. } => Some(tree),
            Event::Done(completion) => completion.tree,
            Event::Shifted { trees } => trees.into_iter().map(|(_, new)| new).find(|new| new.id == tree.id),
            _ => None,
        };
        let same = other.filter(|other| other.id == tree.id && other.head == tree.head);
        dirty.extend(same.into_iter().flat_map(|same| same.dirty));
    })?;
    Ok(dirty)
}
