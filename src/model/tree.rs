//! A work tree as the journal refers to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Fingerprint;
use crate::base::{syntax::is_default, text};

/// No path from git begins so.
const VEIL: char = '/';

/// A work tree: its fingerprint, the commit that it grew from and, where they are few, the files that differ.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree {
    pub id: Fingerprint,
    #[serde(default, skip_serializing_if = "is_default")]
    pub head: Option<String>,
    /// The commit of each repository inside it, by its veiled folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inner: BTreeMap<String, String>,
    /// Nothing differs from the commits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clean: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dirty: BTreeMap<String, String>,
}

impl Tree {
    pub fn without_files(&self) -> Self {
        Self { id: self.id.clone(), clean: self.clean, ..self.commits() }
    }

    /// What its commits hold. That has no fingerprint of its own.
    pub fn commits(&self) -> Self {
        Self { head: self.head.clone(), inner: self.inner.clone(), ..Self::default() }
    }

    /// The commit of the repository in that folder, which is empty for the outermost.
    pub fn head_in(&self, folder: &str) -> Option<&String> {
        if folder.is_empty() { self.head.as_ref() } else { self.inner.get(&veiled(folder)) }
    }

    pub fn set_head(&mut self, folder: &str, commit: &impl ToString) {
        if folder.is_empty() {
            self.head = Some(commit.to_string());
        } else {
            self.inner.insert(veiled(folder), commit.to_string());
        }
    }
}

/// Stands in the journal for a path that git does not track. A clone that has the file can tell which is meant.
pub fn veiled(path: &str) -> String {
    format!("{VEIL}{}", text::digest(path))
}

pub fn is_veiled(path: &str) -> bool {
    path.starts_with(VEIL)
}
