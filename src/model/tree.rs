//! A work tree as the journal refers to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Fingerprint;
use crate::base::syntax::is_default;

/// A work tree: its fingerprint, the commit that it grew from and, where they are few, the files that differ.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree {
    pub id: Fingerprint,
    #[serde(default, skip_serializing_if = "is_default")]
    pub head: Option<String>,
    /// Nothing differs from the commit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clean: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dirty: BTreeMap<String, String>,
}

impl Tree {
    pub fn without_files(&self) -> Self {
        Self { id: self.id.clone(), head: self.head.clone(), clean: self.clean, dirty: BTreeMap::new() }
    }
}
