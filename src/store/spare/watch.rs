//! Telling, with a few looks, whether git may have taken anything from the changes that were last written.

use std::{fs, path::PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::{
    files::{self, Cache, Stamp},
    git,
    project::{JOURNAL, Project, SEGMENTS},
    text,
};

const WATCHED_CHANGES: usize = 8;

/// A journal's files, in a way that adding an event to one of them does not alter.
fn outline(project: &Project, change: &str) -> String {
    let folder = project.change_folder(change);
    let first = fs::metadata(folder.join(JOURNAL)).ok().map(|file| file.created().ok());
    text::digest(format!("{first:?}{:?}", Stamp::at(&folder.join(SEGMENTS))))
}

#[derive(Default, Serialize, Deserialize)]
pub struct Watch {
    branch: Option<String>,
    folder: Option<Stamp>,
    changes: IndexMap<String, String>,
}

impl Watch {
    pub fn load(project: &Project) -> Cache<Option<Self>> {
        Cache::load(project.runtime("spare/watch.json"))
    }

    /// As things stand, with these changes after the ones that were watched so far.
    pub fn renewed(self, project: &Project, written: Option<&str>) -> Self {
        let others = self.changes.into_keys().filter(|name| Some(name.as_str()) != written);
        let names: Vec<_> = others.chain(written.map(str::to_owned)).collect();
        let latest = names[names.len().saturating_sub(WATCHED_CHANGES)..].iter();
        Self {
            branch: git::branch_at(&project.root),
            folder: Stamp::at(&project.path("changes")),
            changes: latest.map(|name| (name.clone(), outline(project, name))).collect(),
        }
    }

    pub fn is_quiet(&self, project: &Project) -> bool {
        self.changes.iter().all(|(name, then)| outline(project, name) == *then)
            && self.folder == Stamp::at(&project.path("changes"))
            && self.branch == git::branch_at(&project.root)
    }

    pub fn has(&self, change: &str) -> bool {
        self.changes.contains_key(change)
    }
}

/// It stands for the project's folder on that branch.
pub fn shelf(project: &Project, branch: Option<&str>) -> PathBuf {
    project.runtime("spare").join(text::digest(branch.unwrap_or_default()))
}

/// Where each branch would have its spare of the change.
pub fn spares(project: &Project, change: &str) -> Result<Vec<PathBuf>> {
    let all = project.runtime("spare");
    Ok(files::names_in(&all)?.into_iter().map(|branch| all.join(branch).join("changes").join(change)).collect())
}
