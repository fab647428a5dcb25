//! Bringing into a copy what no commit holds: installed packages, `.env` and generated files.
//! Installs are linked. The rest is copied, since a run may write to it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::{
    base::{
        files::{self, Cache},
        project::Project,
    },
    formats::config::Command,
    run::{
        job,
        results::Ledger,
        tree::{self, Scan, WorkTree},
    },
};

/// An ignored file or folder that is larger is left out.
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 200 << 20;

/// What was brought, and when by the file system's clock.
#[derive(Default, Serialize, Deserialize)]
struct Brought {
    paths: Vec<String>,
    at: u64,
}

pub struct Furnishing<'a> {
    work: &'a WorkTree,
    top: &'a Path,
    /// The work tree, with only what is to be brought as ignored.
    scan: Scan,
}

impl<'a> Furnishing<'a> {
    pub fn of(work: &'a WorkTree, scan: &Scan, top: &'a Path, is_prepared: bool) -> Self {
        let is_wanted = |path: &&String| {
            let found = work.top.join(path);
            let is_output = found.join("CACHEDIR.TAG").exists() && !is_environment(&found);
            !is_prepared && !is_output && !tree::is_linked_worktree(&found)
        };
        let ignored = WorkTree::inputs(&scan.ignored).filter(is_wanted).cloned().collect();
        Self { work, top, scan: Scan { ignored, tree: scan.tree.clone() } }
    }

    pub fn ignore_rules(&self) -> String {
        let escaped = |c: char| r"\*?[ ".contains(c).then_some('\\').into_iter().chain([c]);
        self.scan
            .ignored
            .iter()
            .flat_map(|path| ['/'].into_iter().chain(path.chars().flat_map(escaped)).chain(['\n']))
            .collect()
    }

    /// Nothing is touched while the originals are as they were, so results from the copy stay good.
    pub fn renew(&self, original: &Project, copy: &Project, show_present: impl Fn() -> Result<()>) -> Result<()> {
        let (paths, mut brought) = (&self.scan.ignored, Cache::<Brought>::load(copy.runtime("brought.json")));

        let (earlier, windows) = (&brought.value, Ledger::load(original).value.windows);
        if earlier.paths == *paths
            && self.work.is_ignored_as_left(&Command::default(), paths, earlier.at, &self.scan, &windows)
        {
            return Ok(());
        }
        earlier.paths.iter().chain(paths).for_each(|path| remove(&self.top.join(path)));
        // Build output must be older than the sources that are put in place later.
        show_present()?;
        let at = files::changed_at(&job::mark(original)?);
        for path in paths {
            self.bring(&self.work.top.join(path)).with_context(|| format!("cannot copy {path}"))?;
        }
        brought.value = Brought { paths: paths.clone(), at };
        brought.store();
        Ok(())
    }

    /// For a worktree, where somebody may be at work on what was brought before.
    pub fn bring_missing(&self) -> Result<()> {
        for path in self.scan.ignored.iter().filter(|path| self.top.join(path).symlink_metadata().is_err()) {
            self.bring(&self.work.top.join(path)).with_context(|| format!("cannot copy {path}"))?;
        }
        Ok(())
    }

    fn place_of(&self, original: &Path) -> PathBuf {
        self.work.in_copy(self.top, original)
    }

    fn bring(&self, original: &Path) -> io::Result<()> {
        let name = original.file_name().unwrap_or_default().to_string_lossy();
        self.place_of(original).parent().map_or(Ok(()), fs::create_dir_all)?;
        if original.is_dir() && (name == "node_modules" || is_environment(original)) {
            return self.link_entries(original);
        }
        // Secrets stay where they are.
        if name.starts_with(".env") {
            return link(original, &self.place_of(original));
        }
        let walk = WalkDir::new(original).follow_root_links(false).into_iter();
        let entries: Vec<_> =
            walk.filter_entry(|entry| entry.file_name() != ".git").flatten().take(MOST_FILES + 1).collect();
        let bytes: u64 = entries.iter().filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum();
        for entry in entries.iter().filter(|_| entries.len() <= MOST_FILES && bytes <= MOST_BYTES) {
            match entry.file_type() {
                kind if kind.is_dir() => fs::create_dir_all(self.place_of(entry.path()))?,
                kind if kind.is_symlink() => self.link_alike(entry.path())?,
                kind if kind.is_file() => drop(fs::copy(entry.path(), self.place_of(entry.path()))?),
                _ => {}
            }
        }
        Ok(())
    }

    /// A folder of links, so that what a tool adds or removes at its top stays in the copy. What is committed of it is
    /// in place already, and stays.
    fn link_entries(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(self.place_of(folder))?;
        for entry in fs::read_dir(folder)?.flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let placed = self.place_of(&path).symlink_metadata();
            match () {
                () if tree::is_cache(&name) => {}
                () if placed.as_ref().is_ok_and(fs::Metadata::is_dir) && path.is_dir() => self.link_entries(&path)?,
                () if placed.is_ok() => {}
                () if path.is_symlink() => self.link_alike(&path)?,
                () if path.is_dir() && (name.starts_with('@') || name == ".bin") => self.link_entries(&path)?,
                () => link(&path, &self.place_of(&path))?,
            }
        }
        Ok(())
    }

    /// A link into the project, such as a workspace's package, leads to the same place in the copy.
    fn link_alike(&self, original: &Path) -> io::Result<()> {
        link(&self.place_of(&original.canonicalize().or_else(|_| fs::read_link(original))?), &self.place_of(original))
    }
}

fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists()
}

/// Links are not followed.
pub fn remove(path: &Path) {
    fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)).ok();
}

pub fn link(target: &Path, place: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, place);
    #[cfg(windows)]
    return if target.is_file() {
        std::os::windows::fs::symlink_file(target, place)
    } else {
        std::os::windows::fs::symlink_dir(target, place)
    };
}
