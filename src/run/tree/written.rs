//! What the project's commands wrote, which is neither the agent's work nor a cause of staleness.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{
    base::{files::Cache, project::Project},
    model::Fingerprint,
};

const KEPT_TREES: usize = 256;
const KEPT_COMMANDS: usize = 32;
const KEPT_VERSIONS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// A tree that commands produced, and the one that they started from.
    origins: IndexMap<Fingerprint, Fingerprint>,
    /// The versions that commands took a file through. The first is what they found.
    versions: IndexMap<String, Vec<String>>,
    /// The same, for files that changed during runs and are not known to be a command's.
    suspected: IndexMap<String, Vec<String>>,
    /// Files that appeared during a run, and the version that it left.
    unclaimed: IndexMap<String, String>,
    /// For each command, what changed while it ran, and in how many runs in a row.
    sightings: IndexMap<String, Sightings>,
}

pub type Sightings = BTreeMap<String, u32>;

pub struct Written(Cache<Record>);

impl Written {
    pub fn load(project: &Project) -> Self {
        Self(Cache::load(project.runtime("written.json")))
    }

    /// The fingerprint that evidence for this tree is filed under.
    pub fn origin(&self, tree: &Fingerprint) -> Fingerprint {
        self.0.value.origins.get(tree).unwrap_or(tree).clone()
    }

    /// A file that a command created stays its output until it is committed, whoever runs that command next.
    pub(super) fn explains(&self, path: &str, before: &str, after: &str, is_tracked: impl Fn() -> bool) -> bool {
        self.0.value.versions.get(path).is_some_and(|versions| {
            let from = versions.iter().position(|version| version == before);
            from.is_some_and(|from| versions[from..].iter().any(|version| version == after))
                || (versions.first().is_some_and(String::is_empty) && !is_tracked())
        })
    }

    pub(super) fn is_unclaimed(&self, path: &str, version: &str) -> bool {
        self.0.value.unclaimed.get(path).is_some_and(|left| left == version)
    }

    pub(super) fn has_appeared_before(&self, path: &str) -> bool {
        self.0.value.unclaimed.contains_key(path)
    }

    pub(super) fn add_unclaimed(&mut self, path: &str, version: &str) {
        let unclaimed = &mut self.0.value.unclaimed;
        unclaimed.insert(path.to_owned(), version.to_owned());
        unclaimed.drain(..unclaimed.len().saturating_sub(KEPT_TREES));
    }

    pub(super) fn sightings(&mut self, command: &str) -> &mut Sightings {
        let all = &mut self.0.value.sightings;
        all.drain(..all.len().saturating_sub(KEPT_COMMANDS));
        all.entry(command.to_owned()).or_default()
    }

    /// Commands alone made one tree from the other.
    pub(super) fn add_origin(&mut self, before: &Fingerprint, after: &Fingerprint) {
        let origin = self.origin(before);
        let origins = &mut self.0.value.origins;
        origins.insert(after.clone(), origin);
        origins.drain(..origins.len().saturating_sub(KEPT_TREES));
    }

    pub(super) fn store(&self) {
        self.0.store();
    }

    pub(super) fn add_suspected(&mut self, path: String, found: String, left: String) {
        let suspected = &mut self.0.value.suspected;
        suspected.drain(..suspected.len().saturating_sub(KEPT_TREES));
        extend(suspected.entry(path).or_default(), found, left);
    }

    /// What the file went through while it was only suspected was the command's doing too.
    pub(super) fn add_version(&mut self, path: String, found: String, left: String) {
        let earlier = self.0.value.suspected.shift_remove(&path);
        extend(self.0.value.versions.entry(path).or_insert(earlier.unwrap_or_default()), found, left);
    }
}

fn extend(chain: &mut Vec<String>, found: String, left: String) {
    if chain.last() != Some(&found) {
        chain.retain(String::is_empty);
        chain.truncate(1);
        chain.push(found);
    }
    chain.push(left);
    chain.drain(1..chain.len().saturating_sub(KEPT_VERSIONS).max(1));
}
