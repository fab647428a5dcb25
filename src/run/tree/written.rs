//! What the project's commands wrote, which is neither the agent's work nor a cause of staleness.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{
    base::{files::Cache, project::Project},
    model::Fingerprint,
};

const KEPT_TREES: usize = 256;
const KEPT_VERSIONS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// A tree that commands produced, and the one that they started from.
    origins: IndexMap<Fingerprint, Fingerprint>,
    /// The versions that commands took a file through. The first is what they found.
    versions: IndexMap<String, Vec<String>>,
}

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

    pub(super) fn learn(
        mut self,
        before: &Fingerprint,
        after: &Fingerprint,
        differences: Vec<(String, String, String)>,
    ) {
        let origin = self.origin(before);
        let Record { origins, versions } = &mut self.0.value;
        origins.insert(after.clone(), origin);
        origins.drain(..origins.len().saturating_sub(KEPT_TREES));
        for (path, found, left) in differences {
            let chain = versions.entry(path).or_default();
            if chain.last() != Some(&found) {
                chain.retain(String::is_empty);
                chain.truncate(1);
                chain.push(found);
            }
            chain.push(left);
            chain.drain(1..chain.len().saturating_sub(KEPT_VERSIONS).max(1));
        }
        self.0.store();
    }
}
