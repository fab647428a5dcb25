//! What git ignores and a run may still depend on: `.env`, installed packages, another repository.
//! It has no fingerprint, so it goes by when it last changed.

use std::{collections::BTreeSet, fs};

use super::{Scan, WorkTree, scan};
use crate::{
    base::{files, pattern, project::FOLDER},
    formats::config::Command,
};

/// What tools and editors rewrite at will, and no test reads.
const CACHES: [&str; 23] = [
    ".git",
    FOLDER,
    "__pycache__",
    ".cache",
    ".vite",
    ".vite-temp",
    ".tmp",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".eslintcache",
    ".tox",
    ".nox",
    ".turbo",
    "coverage",
    "htmlcov",
    ".idea",
    ".vscode",
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".DS_Store",
];
const CACHE_SUFFIXES: [&str; 5] = [".log", ".pyc", ".swp", ".tsbuildinfo", "~"];

pub fn is_cache(name: &str) -> bool {
    CACHES.contains(&name)
        || CACHE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || name.starts_with(".coverage")
}

/// The spans of time in which only commands wrote, by the file system's clock.
pub type Windows = Vec<(u64, u64)>;

impl WorkTree {
    /// Whether anything at or below the path changed at a time that `counts`.
    fn has_changed(&self, path: &str, counts: impl Fn(u64) -> bool) -> bool {
        let is_input = |entry: &walkdir::DirEntry| !is_cache(&entry.file_name().to_string_lossy());
        let top = self.top.join(path);
        let mut entries = walkdir::WalkDir::new(&top).into_iter().filter_entry(is_input).flatten();
        let is_changed = |file: fs::Metadata| counts(files::changed_at(&file));
        !scan::is_linked_worktree(&top)
            && (top.metadata().is_ok_and(is_changed)
                || entries.any(|entry| entry.path().symlink_metadata().is_ok_and(is_changed)))
    }

    pub fn inputs(ignored: &[String]) -> impl Iterator<Item = &String> {
        ignored.iter().filter(|path| !path.split('/').any(is_cache))
    }

    /// The ignored files and repositories that came, went or changed in a run. What it writes inside other ignored
    /// folders is its own.
    pub(super) fn ignored_changes(&self, before: &Scan, after: &Scan, started: u64) -> Vec<String> {
        let is_watched = |path: &str| self.top.join(path).is_file() || self.top.join(path).join(".git").exists();
        let changed =
            Self::inputs(&after.ignored).filter(|path| is_watched(path) && self.has_changed(path, |at| at > started));
        let gone = Self::inputs(&before.ignored).filter(|path| self.top.join(path).symlink_metadata().is_err());
        changed.chain(gone).cloned().collect()
    }

    /// Whether the ignored files that a command could depend on are as they were when its run ended.
    pub fn is_ignored_as_left(
        &self,
        command: &Command,
        left: &[String],
        ended: u64,
        now: &Scan,
        windows: &Windows,
    ) -> bool {
        let (scope, folder) = (command.scope(), self.in_repository(&command.prefix()));
        let is_relevant = |path: &&String| {
            let is_above = folder.starts_with(&path[..path.rfind('/').map_or(0, |at| at + 1)]);
            let inside = path.strip_prefix(&self.prefix);
            is_above || inside.is_some_and(|path| scope.as_ref().is_none_or(|scope| pattern::matches(scope, path)))
        };
        let counts = |at: u64| at > ended && !windows.iter().any(|&(from, to)| from < at && at <= to);
        let watched: BTreeSet<_> = Self::inputs(left).chain(Self::inputs(&now.ignored)).filter(is_relevant).collect();
        Self::inputs(left).filter(is_relevant).all(|path| self.top.join(path).symlink_metadata().is_ok())
            && !watched.into_iter().any(|path| self.has_changed(path, counts))
    }
}
