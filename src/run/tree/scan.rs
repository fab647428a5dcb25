//! Fingerprinting a work tree, with the repositories inside it: the sum for each commit, and what differs from that.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use anyhow::Result;
use git2::{Oid, Repository};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{
    commits,
    hashes::Hashes,
    noise::Noise,
    status::{Standing, Status, Stored},
    version::{self, EXECUTABLE, PLAIN, SUBMODULE},
};
use crate::{
    base::{
        files::{self, Cache},
        git,
        project::Project,
        text,
    },
    model::Tree,
};

const KEPT_SUMS: usize = 64;

/// The work tree at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scan {
    pub tree: Tree,
    /// The topmost paths in the repository that git ignores, less steprail's own and well-known caches. Installed
    /// packages are among them whenever they differ from the commit.
    pub ignored: Vec<String>,
}

/// A commit's share of the fingerprint, and the version of each of its submodules.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Sum {
    files: u64,
    submodules: BTreeMap<String, String>,
}

/// Another checkout inside this one, as hosts make for their helpers. What is edited there is not what runs here.
pub fn is_linked_worktree(folder: &Path) -> bool {
    fs::read_to_string(folder.join(".git"))
        .is_ok_and(|link| link.replace('\\', "/").contains("/worktrees/") && !link.contains("/modules/"))
}

pub struct Scanner<'a> {
    project: &'a Project,
    top: &'a Path,
    noise: &'a Noise,
    hashes: Hashes,
    sums: Cache<IndexMap<String, Sum>>,
    sum: u64,
    heads: Tree,
    dirty: Vec<(String, String)>,
    pub ignored: BTreeSet<String>,
    /// Each by its folder, which ends in a slash. One comes before those inside it.
    inner: Vec<(String, Repository)>,
}

impl<'a> Scanner<'a> {
    pub fn new(project: &'a Project, top: &'a Path, noise: &'a Noise) -> Self {
        Self {
            project,
            top,
            noise,
            hashes: Hashes::load(project),
            sums: Cache::load(project.runtime("sums.json")),
            sum: 0,
            heads: Tree::default(),
            dirty: Vec::new(),
            ignored: BTreeSet::new(),
            inner: Vec::new(),
        }
    }

    pub fn finish(self) -> (Scan, Vec<(String, Repository)>) {
        self.hashes.store(self.project);
        let (id, clean, dirty) = (self.sum.into(), self.dirty.is_empty(), self.dirty.into_iter().collect());
        let is_input = |path: &String| Noise::is_installed(path) || !self.noise.covers(path);
        let ignored = self.ignored.into_iter().filter(is_input).collect();
        (Scan { tree: Tree { id, clean, dirty, ..self.heads }, ignored }, self.inner)
    }

    pub fn scan_inner(&mut self, path: &str) -> Result<()> {
        let (folder, repository, at) = (format!("{path}/"), git::open(&self.top.join(path))?, self.inner.len());
        self.scan(&repository, &folder)?;
        self.inner.insert(at, (folder, repository));
        Ok(())
    }

    pub fn scan(&mut self, repository: &Repository, folder: &str) -> Result<()> {
        let top = self.top.join(folder);
        let (status, head) = (Status::of(&top)?, git::head(repository));
        let Sum { files, submodules } = self.sum_of(repository, head, folder)?;
        self.sum = self.sum.wrapping_add(files);
        head.inspect(|head| self.heads.set_head(folder, head));
        let mut repositories: BTreeSet<_> = submodules.keys().cloned().collect();
        let (mut wanted, mut unread, mut unindexed) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (bytes, standing) in status.entries() {
            let path = [folder, String::from_utf8_lossy(bytes).trim_end_matches('/')].concat();
            match (standing, self.noise.root_of(&path)) {
                (_, Some(root)) => self.ignore(root),
                (Standing::Ignored, None) => self.ignore(&path),
                (Standing::Tracked { committed, indexed, mode }, None) => {
                    let committed = if committed.1 == SUBMODULE { (0, 0) } else { committed };
                    match (indexed, mode) {
                        (_, SUBMODULE) => {
                            self.differ(path.clone(), committed, (0, 0));
                            repositories.insert(path);
                        }
                        // A file that is only out of the index comes again below, as untracked.
                        (_, 0) => drop(unindexed.insert(path, committed)),
                        (Some(id), _) => self.differ(path, committed, (id, mode)),
                        (None, _) => {
                            wanted.push((bytes, committed));
                            unread.push((path, Some(mode)));
                        }
                    }
                }
                (Standing::Untracked, None) if bytes.ends_with(b"/") => drop(repositories.insert(path)),
                (Standing::Untracked, None) => {
                    wanted.push((bytes, unindexed.remove(&path).unwrap_or_default()));
                    unread.push((path, None));
                }
            }
        }
        for (path, committed) in unindexed {
            self.differ(path, committed, (0, 0));
        }
        let found = self.hashes.of(repository, &top, &wanted)?;
        let has_modes = || repository.config().and_then(|config| config.get_bool("core.fileMode")).unwrap_or(true);
        let is_executable_lost = found.iter().any(|&(_, mode)| mode == EXECUTABLE) && !has_modes();
        for (((path, tracked_as), (_, committed)), (id, mode)) in unread.into_iter().zip(wanted).zip(found) {
            let new_as = if mode == EXECUTABLE && is_executable_lost { PLAIN } else { mode };
            self.differ(path, committed, (id, tracked_as.filter(|_| mode != 0).unwrap_or(new_as)));
        }
        for path in repositories {
            let place = self.top.join(&path);
            if place.join(".git").exists() && !is_linked_worktree(&place) {
                self.scan_inner(&path)?;
            } else if let Some(version) = submodules.get(&path) {
                self.sum = self.sum.wrapping_add(version::term(&path, version));
            }
        }
        Ok(())
    }

    /// A Python environment ignores its own content, and counts as a whole.
    fn ignore(&mut self, path: &str) {
        if let Some(environment) = path.strip_suffix("/pyvenv.cfg") {
            self.ignored.retain(|other| !Path::new(other).starts_with(environment));
            self.ignored.insert(environment.to_owned());
        } else if !self.ignored.contains(path)
            && !self.ignored.contains(&files::slashed(Path::new(path).parent().unwrap_or(Path::new(""))))
        {
            self.ignored.insert(path.to_owned());
        }
    }

    fn differ(&mut self, path: String, committed: Stored, now: Stored) {
        let [before, now] = [committed, now].map(|(id, mode)| version::of_short(id, mode));
        if before != now {
            self.sum = self.sum.wrapping_sub(version::term(&path, &before)).wrapping_add(version::term(&path, &now));
            self.dirty.push((path, now));
        }
    }

    fn sum_of(&mut self, repository: &Repository, head: Option<Oid>, folder: &str) -> Result<Sum> {
        let Some(head) = head else { return Ok(Sum::default()) };
        let key = text::digest(format!("{head}{folder}{:?}", self.noise));
        if let Some(sum) = self.sums.value.get(&key) {
            return Ok(sum.clone());
        }
        let mut sum = Sum::default();
        commits::walk(&repository.find_commit(head)?.tree()?, folder, &mut |path, id, mode| match mode {
            _ if self.noise.covers(&path) => {}
            SUBMODULE => drop(sum.submodules.insert(path, version::of(id, mode))),
            _ => sum.files = sum.files.wrapping_add(version::term(&path, &version::of(id, mode))),
        })?;
        let all = &mut self.sums.value;
        all.insert(key, sum.clone());
        all.drain(..all.len().saturating_sub(KEPT_SUMS));
        if self.project.prepare_runtime().is_ok() {
            self.sums.store();
        }
        Ok(sum)
    }
}
