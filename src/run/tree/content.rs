//! The text of what changed.

use std::{fs, path::PathBuf};

use anyhow::Result;
use git2::{Patch, Repository};

use super::{FileChange, WorkTree, version::ID_DIGITS};
use crate::{
    base::{git, limits, text},
    model::Tree,
};

impl WorkTree {
    /// A version's bytes, where this clone has them.
    pub fn content(&self, version: &str) -> Option<Vec<u8>> {
        if version.is_empty() {
            return Some(Vec::new());
        }
        let from_git = |(_, repository): (&str, &Repository)| {
            Some(git::blob_by_prefix(repository, version.get(..ID_DIGITS)?)?.content().to_vec())
        };
        fs::read(self.copy(version)).ok().or_else(|| self.repositories().find_map(from_git))
    }

    /// Where this clone keeps a version that was not committed.
    pub fn copy(&self, version: &str) -> PathBuf {
        self.project.runtime("copies").join(version.replace(|c: char| !c.is_ascii_alphanumeric(), ""))
    }

    pub(super) fn on_disk(&self, path: &str, most: u64) -> Option<Vec<u8>> {
        let file = self.top.join(path);
        fs::symlink_metadata(&file).ok().filter(|metadata| metadata.is_file() && metadata.len() <= most)?;
        fs::read(file).ok()
    }

    /// A changed file's text before and after. Content that this clone never saw gives way to the nearest it has.
    pub fn texts(&self, change: &FileChange, old: &Tree) -> (String, String) {
        let path = self.in_repository(&change.path);
        let in_commit = || Some(self.committed(old).ok()?.content(&path)?.0);
        let before = self.content(&change.before).or_else(in_commit);
        let after = self.content(&change.after).or_else(|| self.on_disk(&path, limits::DOCUMENT.bytes as u64));
        let text =
            |bytes: Option<Vec<u8>>| encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0.replace("\r\n", "\n");
        (text(before), text(after))
    }

    pub fn patch(&self, change: &FileChange, old: &Tree) -> Result<String> {
        let (before, after) = self.texts(change, old);
        unified(&before, &after, &change.path)
    }

    /// The added lines that hold one of the words, as `path:line: text`. Prose files are not searched.
    pub fn marked_lines(&self, changes: &[FileChange], old: &Tree, words: &[impl AsRef<str>]) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for change in changes.iter().filter(|change| !is_prose(&change.path)) {
            let (before, after) = self.texts(change, old);
            let added = line_changes(&before, &after)?.into_iter().filter_map(|(number, text)| Some((number?, text)));
            let marked = added.filter(|(_, text)| words.iter().any(|word| text::mentions(text, word.as_ref())));
            found.extend(marked.map(|(number, text)| format!("{}:{number}: {}", change.path, text.trim())));
        }
        Ok(found)
    }
}

pub fn is_prose(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, suffix)| ["md", "txt", "rst", "adoc"].contains(&suffix))
}

/// The lines that were added, each with its number, and those that were removed.
pub fn line_changes(before: &str, after: &str) -> Result<Vec<(Option<u32>, String)>> {
    let mut lines = Vec::new();
    Patch::from_buffers(before.as_bytes(), None, after.as_bytes(), None, None)?.print(&mut |_, _, line| {
        if matches!(line.origin(), '+' | '-') {
            lines.push((line.new_lineno(), String::from_utf8_lossy(line.content()).into_owned()));
        }
        true
    })?;
    Ok(lines)
}

/// A unified diff, headed by the path alone.
pub fn unified(before: &str, after: &str, path: &str) -> Result<String> {
    let patch = Patch::from_buffers(before.as_bytes(), None, after.as_bytes(), None, None)?.to_buf()?;
    let patch = String::from_utf8_lossy(&patch);
    Ok(format!("--- {path}\n{}", patch.find("\n@@").map_or("", |at| &patch[at + 1..])))
}
