//! The text of what changed.

use std::{fs, path::Path};

use anyhow::Result;
use git2::Patch;

use super::{FileChange, WorkTree, scan};
use crate::{
    base::{limits, text},
    model::Tree,
};

impl WorkTree {
    fn content(&self, version: &str) -> Option<Vec<u8>> {
        if version.is_empty() {
            return Some(Vec::new());
        }
        let from_git = || {
            Some(
                self.repository
                    .find_object_by_prefix(version.get(..scan::ID_DIGITS)?, None)
                    .ok()?
                    .as_blob()?
                    .content()
                    .to_vec(),
            )
        };
        fs::read(self.copy(version)).ok().or_else(from_git)
    }

    /// A changed file's text before and after. Content that this clone never saw gives way to the nearest it has.
    pub fn texts(&self, change: &FileChange, old: &Tree) -> (String, String) {
        let path = self.in_repository(&change.path);
        let in_commit = || {
            let entry = self.committed(old).ok()??.get_path(Path::new(&path)).ok()?;
            Some(self.repository.find_blob(entry.id()).ok()?.content().to_vec())
        };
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
        let is_prose = |path: &str| {
            path.rsplit_once('.').is_some_and(|(_, suffix)| ["md", "txt", "rst", "adoc"].contains(&suffix))
        };
        let mut found = Vec::new();
        for change in changes.iter().filter(|change| !is_prose(&change.path)) {
            let (before, after) = self.texts(change, old);
            Patch::from_buffers(before.as_bytes(), None, after.as_bytes(), None, None)?.print(&mut |_, _, line| {
                let text = String::from_utf8_lossy(line.content());
                if line.origin() == '+' && words.iter().any(|word| text::mentions(&text, word.as_ref())) {
                    found.push(format!("{}:{}: {}", change.path, line.new_lineno().unwrap_or_default(), text.trim()));
                }
                true
            })?;
        }
        Ok(found)
    }
}

/// A unified diff, headed by the path alone.
pub fn unified(before: &str, after: &str, path: &str) -> Result<String> {
    let patch = Patch::from_buffers(before.as_bytes(), None, after.as_bytes(), None, None)?.to_buf()?;
    let patch = String::from_utf8_lossy(&patch);
    Ok(format!("--- {path}\n{}", patch.find("\n@@").map_or("", |at| &patch[at + 1..])))
}
