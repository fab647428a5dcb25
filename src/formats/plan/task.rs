//! A task, a wave of them, and the key that a task is known by.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Section, sections};
use crate::{
    base::{pattern, text},
    formats::markdown::{self, Checkbox},
};

#[derive(Debug, Serialize, Deserialize)]
pub struct Wave {
    pub title: String,
    pub tasks: Vec<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub done: bool,
    pub files: Vec<String>,
    pub needs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub line: usize,
    /// Identifies the task by its title, so that it survives renumbering and moving.
    pub key: String,
    /// The key that format 1 gave it, where that was another: it followed escapes, emphasis and wrapping.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_key: Option<String>,
    /// The sections that it has something in.
    pub filled: Vec<Section>,
    /// The start of that section, on one line.
    pub verification: String,
    /// These three are only in a plan that was just read.
    #[serde(skip)]
    pub boxes: Vec<Checkbox>,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub sections: Vec<(Section, String)>,
}

impl Task {
    pub fn section(&self, wanted: Section) -> String {
        let parts = self.sections.iter().filter(|(section, _)| *section == wanted);
        parts.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n")
    }

    pub fn has(&self, section: Section) -> bool {
        (section == Section::Files && !self.files.is_empty()) || self.filled.contains(&section)
    }

    /// Whether its files take in this path.
    pub fn lists(&self, path: &str) -> bool {
        self.files.iter().any(|listed| stands_for(listed, path))
    }

    /// The key that it would have without a closing remark, as in "Add login (src/login.rs)".
    pub fn key_without_remark(&self) -> String {
        let title = lasting(&self.title);
        let split = title.strip_suffix(')').and_then(|title| title.rsplit_once('('));
        split.map_or_else(|| self.key.clone(), |(name, _)| key(&plain_name(name), 0))
    }

    /// Tells a task from its namesake in another plan. Only the first file counts, as lists grow during the work.
    pub fn files_digest(&self) -> String {
        text::digest(self.files.first().map_or("", String::as_str))[..4].to_owned()
    }
}

/// Plans give a file by its path, by the end of that, by a folder or by a glob.
pub fn stands_for(listed: &str, path: &str) -> bool {
    let is_end = path.strip_suffix(listed).is_some_and(|start| start.is_empty() || start.ends_with('/'));
    is_end || (listed.ends_with('/') && path.starts_with(listed)) || pattern::matches(&[listed.to_owned()], path)
}

pub(super) fn assign_keys<'a>(tasks: &mut [Task], former_titles: impl Iterator<Item = &'a str>) {
    let next_key = |seen: &mut HashMap<String, usize>, title: String, id: &str| {
        let name = plain_name(if title.is_empty() { id } else { &title });
        key(&name, *seen.entry(name.clone()).and_modify(|count| *count += 1).or_default())
    };
    let (mut seen, mut formerly_seen) = (HashMap::new(), HashMap::new());
    for (task, former_title) in tasks.iter_mut().zip(former_titles) {
        task.key = next_key(&mut seen, lasting(&task.title), &task.id);
        let former = next_key(&mut formerly_seen, sections::without_annotations(former_title), &task.id);
        task.former_key = (former != task.key).then_some(former);
    }
}

/// What stays of a title while the task stays the same.
fn lasting(title: &str) -> String {
    sections::without_annotations(&markdown::unadorned(sections::before_label(title)))
}

fn plain_name(title: &str) -> String {
    text::folded(title).chars().filter(|c| !c.is_whitespace() && !".,:;()".contains(*c)).collect()
}

fn key(name: &str, repeat: usize) -> String {
    format!("{:.12}", text::digest(format!("{name}\n{repeat}")))
}
