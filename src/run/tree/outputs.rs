//! Telling what a command wrote from what somebody edited while it ran.
//!
//! One run cannot tell them apart. So a file counts as edited, and the run as void, until it is known to be the
//! command's: by its name, by the command's settings, or because it changes in run after run.

use std::{collections::HashSet, fs, path::Path};

use anyhow::Result;

use super::{Scan, WorkTree, Written, written::Sightings};
use crate::{
    base::{files, pattern, syntax, text},
    formats::config::Command,
    model::Tree,
};

/// Tools write these as they go, and an edit by hand would change their manifest too.
const USUAL: [&str; 16] = [
    "**/Cargo.lock",
    "**/package-lock.json",
    "**/yarn.lock",
    "**/pnpm-lock.yaml",
    "**/bun.lock",
    "**/uv.lock",
    "**/poetry.lock",
    "**/go.sum",
    "**/*.egg-info/**",
    "**/coverage/**",
    "**/htmlcov/**",
    "**/coverage.{xml,out,json}",
    "**/.coverage.*",
    "**/.tox/**",
    "**/*.tsbuildinfo",
    "**/*.log",
];

const SOURCE_SUFFIXES: &str = "c cc cjs cpp cs css dart ex exs go h hpp java js jsx kt kts lua md mjs php py pyi rb rs rst \
                               scala sh sql svelte swift ts tsx vue zig";

/// Whether people and agents write such files. However often one changes, it is never learned to be a command's.
pub fn is_authored(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with(".env")) || is_source(path)
}

pub fn is_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, suffix)| SOURCE_SUFFIXES.split(' ').any(|known| known == suffix))
}

/// Whether tools write such files as they go.
pub fn is_by_tool(path: &str) -> bool {
    pattern::matches(&USUAL.map(str::to_owned), path)
}

/// A run, for working out what it wrote.
pub struct Span<'a> {
    pub command: &'a Command,
    pub before: &'a Scan,
    pub after: &'a Scan,
    /// By the file system's clock.
    pub started: u64,
}

/// Counts how many runs in a row each file changed in.
struct Tally {
    earlier: Sightings,
    now: Sightings,
}

impl Tally {
    fn sight(&mut self, name: String) -> u32 {
        let count = self.earlier.get(&name).map_or(1, |count| count.saturating_add(1));
        self.now.insert(name, count);
        count
    }
}

impl WorkTree {
    /// Notes what the command wrote, and returns the other paths that changed while it ran.
    pub fn edits_during(&self, span: &Span) -> Result<Vec<String>> {
        let Span { command, before, after, started } = *span;
        let mut written = Written::load(&self.project);
        let key = text::digest(syntax::json(command));
        let mut tally = Tally { earlier: written.sightings(&key).clone(), now: Sightings::new() };
        let declared = command.outputs.iter().cloned().chain(command.report.iter().map(|glob| command.prefix() + glob));
        let known: Vec<_> =
            declared.flat_map(|glob| [format!("{glob}/**"), glob]).chain(USUAL.map(str::to_owned)).collect();
        let is_known = |path: &str| pattern::matches(&known, path.trim_prefix(&self.prefix));
        let differences = self.differences(&before.tree, &after.tree)?;
        let mut edited = Vec::new();
        for (path, found, left) in &differences {
            if is_known(path) || (!is_authored(path) && self.recurs(path, found, span, &written, &mut tally)) {
                written.add_version(path.clone(), found.clone(), left.clone());
                continue;
            }
            if found.is_empty() && !is_authored(path) {
                written.add_unclaimed(path, left);
            }
            written.add_suspected(path.clone(), found.clone(), left.clone());
            edited.push(path.clone());
        }
        // A file may have been changed and put back, as by `git stash` and `git stash pop`.
        let changed: HashSet<_> = differences.iter().map(|(path, ..)| path).collect();
        let was_touched = |path: &str| {
            fs::symlink_metadata(self.top.join(path))
                .is_ok_and(|file| file.is_file() && files::changed_at(&file) > started)
        };
        for (path, version) in
            self.files(&after.tree)?.into_iter().filter(|(path, _)| !changed.contains(path) && was_touched(path))
        {
            if !is_known(&path)
                && tally.sight(format!("rewritten {path}")) < 2
                && !written.is_unclaimed(&path, &version)
            {
                edited.push(path);
            } else if written.is_unclaimed(&path, &version) {
                tally.now.insert(format!("rewritten {path}"), 2);
                written.add_version(path, String::new(), version);
            }
        }
        for path in self.ignored_changes(before, after, started).into_iter().filter(|path| !is_known(path)) {
            let (count, is_new) = (tally.sight(format!("ignored {path}")), !before.ignored.contains(&path));
            if is_authored(&path) || !(is_new || count > 1) {
                edited.push(path);
            }
        }
        if edited.is_empty() && before.tree.id != after.tree.id {
            written.add_origin(&before.tree.id, &after.tree.id);
            if let Some(scope) = command.scope() {
                written.add_origin(
                    &self.fingerprint_of(&before.tree, &scope)?,
                    &self.fingerprint_of(&after.tree, &scope)?,
                );
            }
        }
        // What was learned stays, since a run that fails early or takes a few tests writes less.
        tally.earlier.retain(|_, count| *count >= 3);
        tally.earlier.append(&mut tally.now);
        if *written.sightings(&key) != tally.earlier || !differences.is_empty() {
            *written.sightings(&key) = tally.earlier;
            written.store();
        }
        Ok(edited)
    }

    /// Notes that steprail wrote what differs at or below that place in the project.
    pub fn own_write(&self, before: &Tree, after: &Tree, place: &str) -> Result<()> {
        let (mut written, place) = (Written::load(&self.project), self.in_repository(place));
        let (own, others): (Vec<_>, Vec<_>) =
            self.differences(before, after)?.into_iter().partition(|(path, ..)| Path::new(path).starts_with(&place));
        if others.is_empty() && !own.is_empty() {
            written.add_origin(&before.id, &after.id);
        }
        for (path, found, left) in own {
            written.add_version(path, found, left);
        }
        written.store();
        Ok(())
    }

    /// Notes that steprail brought all that differs from elsewhere. It is not the agent's work, but needs testing.
    pub fn brought_in(&self, before: &Tree, after: &Tree) -> Result<()> {
        let mut written = Written::load(&self.project);
        for (path, found, left) in self.differences(before, after)? {
            written.add_version(path, found, left);
        }
        written.store();
        Ok(())
    }

    /// Whether the file has now changed in enough runs to be the command's.
    fn recurs(&self, path: &str, found: &str, span: &Span, written: &Written, tally: &mut Tally) -> bool {
        let name = format!("changed {path}");
        if found.is_empty() {
            // Each run may give its file a new name.
            let of_its_kind =
                tally.sight(format!("created *.{}", Path::new(path).extension().unwrap_or_default().display()));
            return (tally.sight(name) >= 2) | written.has_appeared_before(path) || of_its_kind >= 3;
        }
        // Somebody is at work on a file that had uncommitted edits before any run was seen to change it.
        if span.before.tree.dirty.contains_key(path) && self.is_tracked(path) && !tally.earlier.contains_key(&name) {
            return false;
        }
        tally.sight(name) >= if written.has_appeared_before(path) { 2 } else { 3 }
    }
}
