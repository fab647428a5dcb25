//! Fingerprinting a work tree. The fingerprint is a sum over files, so it is the same before and after a commit.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};
use git2::{Commit, Delta, DiffDelta, DiffOptions, Index, ObjectType, Odb, Oid, Repository};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::noise::Noise;
use crate::{
    base::{
        files::{self, Stamp},
        text,
    },
    model::Tree,
};

pub const ID_DIGITS: usize = 16;
const EXECUTABLE: u32 = 0o100_755;
pub const SUBMODULE: u32 = 0o160_000;
const CONFLICT_FLAGS: u16 = 0x3000;
/// Larger files are hashed as a stream, and so without git's line-ending filter.
const FILTERED_BYTES: u64 = 4 << 20;

/// The content id of each uncommitted file, with the stamp that it had.
pub type Hashes = HashMap<String, (Stamp, String)>;

pub fn version(id: Oid, mode: u32) -> String {
    with_mode(short(id), mode)
}

fn short(id: Oid) -> String {
    let mut head = [0; ID_DIGITS / 2];
    head.copy_from_slice(&id.as_bytes()[..ID_DIGITS / 2]);
    format!("{:016x}", u64::from_be_bytes(head))
}

fn with_mode(id: String, mode: u32) -> String {
    if mode == EXECUTABLE { id + "x" } else { id }
}

pub fn path_of(delta: &DiffDelta) -> String {
    String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default()).trim_end_matches('/').to_owned()
}

/// A file's share of the fingerprint.
pub fn term(path: &str, version: &str) -> u64 {
    if version.is_empty() { 0 } else { xxh3_64_with_seed(version.as_bytes(), xxh3_64_with_seed(path.as_bytes(), 0)) }
}

/// The version of each file whose entry in the index differs from the commit.
fn staged(repository: &Repository, index: &mut Index, head: Option<&Commit>) -> Result<BTreeMap<String, String>> {
    // The index remembers its tree until something is staged. Asked for it with nowhere to store a new one, it
    // answers or fails at once, and the usual scan reads no tree object.
    let remembered = index.write_tree_to(&Repository::from_odb(Odb::new()?)?).ok();
    if remembered.is_some() && remembered == head.map(Commit::tree_id) {
        return Ok(BTreeMap::new());
    }
    let committed = head.map(Commit::tree).transpose()?;
    let options = &mut DiffOptions::new();
    let diff =
        repository.diff_tree_to_index(committed.as_ref(), Some(index), Some(options.include_typechange(true)))?;
    let staged_version = |delta: DiffDelta| {
        let file = delta.new_file();
        (path_of(&delta), if file.exists() { version(file.id(), file.mode().into()) } else { String::new() })
    };
    Ok(diff.deltas().map(staged_version).collect())
}

/// Another checkout inside this one, as hosts make for their helpers. What is edited there is not what runs here.
pub fn is_linked_worktree(folder: &Path) -> bool {
    fs::read_to_string(folder.join(".git"))
        .is_ok_and(|link| link.replace('\\', "/").contains("/worktrees/") && !link.contains("/modules/"))
}

pub struct Scanner {
    known: Hashes,
    used: Hashes,
    learned: bool,
    /// The topmost paths that git ignores, or that are noise.
    pub ignored: Vec<String>,
}

impl Scanner {
    pub fn new(known: Hashes) -> Self {
        Self { known, used: Hashes::new(), learned: false, ignored: Vec::new() }
    }

    pub fn into_learned(self) -> Option<Hashes> {
        self.learned.then_some(self.used)
    }

    pub fn scan(&mut self, repository: &Repository, noise: &Noise) -> Result<Tree> {
        let top = repository.workdir().context("the repository has no work tree")?;
        let mut index = repository.index()?;
        index.read(false)?;
        let mut unstaged = self.unstaged(repository, &index, top, noise)?;
        let mut sum = 0_u64;
        for entry in index.iter().filter(|entry| entry.flags & CONFLICT_FLAGS == 0) {
            let path = String::from_utf8_lossy(&entry.path);
            if noise.covers(&path) {
                continue;
            }
            sum = sum.wrapping_add(term(&path, &version(entry.id, entry.mode)));
            if entry.mode == SUBMODULE && top.join(&*path).join(".git").exists() {
                unstaged.insert(path.to_string(), self.hash(repository, &top.join(&*path))?);
            }
        }
        for (path, now) in &unstaged {
            let indexed = index.get_path(Path::new(path), 0).map(|entry| version(entry.id, entry.mode));
            sum = sum.wrapping_sub(term(path, &indexed.unwrap_or_default())).wrapping_add(term(path, now));
        }
        let head = repository.head().ok().and_then(|head| head.peel_to_commit().ok());
        let mut dirty = staged(repository, &mut index, head.as_ref())?;
        dirty.retain(|path, _| !noise.covers(path));
        dirty.extend(unstaged);
        Ok(Tree { id: sum.into(), head: head.map(|head| head.id().to_string()), clean: dirty.is_empty(), dirty })
    }

    /// The version of each file that differs from the index.
    fn unstaged(
        &mut self,
        repository: &Repository,
        index: &Index,
        top: &Path,
        noise: &Noise,
    ) -> Result<BTreeMap<String, String>> {
        repository.add_ignore_rule(&noise.rules())?;
        let mut options = DiffOptions::new();
        options
            .include_ignored(true)
            .include_untracked(true)
            .recurse_untracked_dirs(true)
            .include_typechange(true)
            .ignore_submodules(true)
            // Left unset, libgit2 writes what it learns into the user's index.
            .update_index(false);
        let mut unstaged = BTreeMap::new();
        for delta in repository.diff_index_to_workdir(Some(index), Some(&mut options))?.deltas() {
            let path = path_of(&delta);
            let file = delta.new_file().path().map(|path| top.join(path)).unwrap_or_default();
            if delta.status() == Delta::Ignored {
                self.ignored.push(path);
            } else if !(noise.covers(&path) || (delta.status() == Delta::Untracked && is_linked_worktree(&file))) {
                let id = if delta.status() == Delta::Deleted { String::new() } else { self.hash(repository, &file)? };
                unstaged.insert(path, with_mode(id, delta.new_file().mode().into()));
            }
        }
        Ok(unstaged)
    }

    /// The id that the file would have in a commit. A nested repository goes by its own fingerprint.
    fn hash(&mut self, repository: &Repository, file: &Path) -> Result<String> {
        let Ok(metadata) = fs::symlink_metadata(file) else { return Ok(String::new()) };
        if metadata.is_dir() {
            let outer = std::mem::take(&mut self.ignored);
            let inner = self.scan(&Repository::open(file)?, &Noise::default());
            self.ignored = outer;
            return Ok(inner?.id.to_string());
        }
        let (key, stamp) = (text::digest(file.as_os_str().as_encoded_bytes()), Stamp::of(&metadata));
        let known = self.known.remove(&key).filter(|(then, _)| *then == stamp).map(|(_, id)| id);
        // A file written just now could change again without its stamp changing.
        let settled = metadata.modified()?.elapsed().is_ok_and(|age| age > Duration::from_secs(2));
        self.learned |= settled && known.is_none();
        let computed =
            || content_id(repository, file, &metadata).with_context(|| format!("cannot read {}", file.display()));
        let id = known.map_or_else(|| computed().map(short), Ok)?;
        if settled {
            self.used.insert(key, (stamp, id.clone()));
        }
        Ok(id)
    }
}

fn content_id(repository: &Repository, file: &Path, metadata: &fs::Metadata) -> Result<Oid> {
    if metadata.len() > FILTERED_BYTES {
        return Ok(Oid::hash_file(ObjectType::Blob, file)?);
    }
    let content =
        if metadata.is_symlink() { files::slashed(&fs::read_link(file)?).into_bytes() } else { fs::read(file)? };
    if !content.contains(&b'\r') {
        return Ok(Oid::hash_object(ObjectType::Blob, &content)?);
    }
    // libgit2 applies its filters only while storing a blob, so this one is stored in memory.
    let (scratch, memory) = (Repository::open(repository.path())?, Odb::new()?);
    memory.add_new_mempack_backend(1)?;
    scratch.set_odb(&memory)?;
    Ok(scratch.blob_path(file)?)
}
