//! Plans that list their tasks as data, where nothing has to be told from prose.

pub mod cursor;
mod gsd;
mod taskmaster;

use std::ops::Range;

use anyhow::Result;

use super::{Section, Task, sections};
use crate::{
    base::{syntax, text},
    formats::markdown::{Checkbox, Line},
};

/// Those of a task that is not to be done.
const DROPPED: [&str; 3] = ["cancelled", "canceled", "deferred"];
const DONE: [&str; 3] = ["completed", "complete", "done"];

/// A status, and where it is written.
type Status = (String, Range<usize>);

#[derive(Default)]
struct Item {
    /// Where it begins in the source.
    at: usize,
    id: String,
    title: String,
    text: String,
    files: String,
    verification: String,
    needs: Vec<String>,
    status: Option<Status>,
    /// Those of its subtasks, which are ticked along with it.
    parts: Vec<Status>,
}

pub struct Listed {
    pub tasks: Vec<Task>,
    /// What a finished task's status becomes.
    pub mark: &'static str,
    pub warnings: Vec<String>,
}

fn is_json(source: &str) -> bool {
    source.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
}

/// Gives nothing for a plan of any other kind.
pub fn read(source: &str, lines: &[Line], file: &str) -> Result<Option<Listed>> {
    let mut warnings = Vec::new();
    let (items, mark) = match cursor::todos(source) {
        _ if is_json(source) => (taskmaster::tasks(source, file, &mut warnings)?, "done"),
        todos if !todos.is_empty() => (todos, "completed"),
        _ => (gsd::tasks(source, lines), ""),
    };
    if items.is_empty() && !is_json(source) {
        return Ok(None);
    }
    let is_dropped = |status: &Status| DROPPED.contains(&status.0.as_str());
    let (dropped, items): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.status.as_ref().is_some_and(is_dropped));
    let ends: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |item: &Item| ends.partition_point(|&end| end < item.at) + 1;
    for (item, (status, _)) in dropped.iter().filter_map(|item| Some((item, item.status.as_ref()?))) {
        warnings.push(format!(
            "line {}: task {} is {status}, so it is left out",
            line_of(item),
            text::line(&item.id, 60)
        ));
    }
    let task = |(mut item, number): (Item, usize)| {
        let checkbox =
            |(status, mark): Status| Checkbox { mark, ticked: DONE.contains(&status.as_str()), optional: false };
        let (line, own) = (line_of(&item), item.status.map(checkbox));
        let mut sections = vec![(Section::Files, item.files), (Section::Verification, item.verification)];
        sections.retain(|(_, text)| !text.trim().is_empty());
        item.needs.retain(|need| !dropped.iter().any(|other| other.id == *need));
        Task {
            id: if item.id.is_empty() { number.to_string() } else { item.id },
            done: own.as_ref().is_some_and(|own| own.ticked),
            files: sections::files(&item.title, &sections),
            title: item.title.split_whitespace().collect::<Vec<_>>().join(" "),
            needs: item.needs,
            model: sections::model(&item.text),
            line,
            filled: sections.iter().map(|(section, _)| *section).collect(),
            boxes: own
                .into_iter()
                .chain(item.parts.into_iter().filter(|part| !is_dropped(part)).map(checkbox))
                .collect(),
            text: item.text,
            sections,
            ..Task::default()
        }
    };
    Ok(Some(Listed { tasks: items.into_iter().zip(1..).map(task).collect(), mark, warnings }))
}

/// The items of a list, or a single one.
fn words(value: &serde_json::Value) -> Vec<String> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter(|it| !it.is_null())
        .map(syntax::word)
        .collect()
}
