//! Plans that list their tasks as data, where nothing has to be told from prose.

pub mod cursor;
mod gsd;
mod taskmaster;
mod todo;

use anyhow::Result;

use self::todo::{Todo, WrittenStatus};
use super::{Section, Task, sections};
use crate::{
    base::text,
    formats::markdown::{Checkbox, Line},
};

/// Those of a task that is not to be done.
const DROPPED: [&str; 3] = ["cancelled", "canceled", "deferred"];
const DONE: [&str; 3] = ["completed", "complete", "done"];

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
    let (todos, mark) = match cursor::todos(source) {
        _ if is_json(source) => (taskmaster::tasks(source, file, &mut warnings)?, "done"),
        todos if !todos.is_empty() => (todos, "completed"),
        _ => (gsd::tasks(source, lines), ""),
    };
    if todos.is_empty() && !is_json(source) {
        return Ok(None);
    }
    let is_dropped = |status: &WrittenStatus| DROPPED.contains(&status.0.as_str());
    let (dropped, todos): (Vec<_>, Vec<_>) =
        todos.into_iter().partition(|todo| todo.status.as_ref().is_some_and(is_dropped));
    let ends: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |todo: &Todo| ends.partition_point(|&end| end < todo.at) + 1;
    for (todo, (status, _)) in dropped.iter().filter_map(|todo| Some((todo, todo.status.as_ref()?))) {
        warnings.push(format!(
            "line {}: task {} is {status}, so it is left out",
            line_of(todo),
            text::line(&todo.id, 60)
        ));
    }
    let task = |(mut todo, number): (Todo, usize)| {
        let checkbox =
            |(status, mark): WrittenStatus| Checkbox { mark, ticked: DONE.contains(&status.as_str()), optional: false };
        let (line, own) = (line_of(&todo), todo.status.map(checkbox));
        let mut sections = vec![(Section::Files, todo.files), (Section::Verification, todo.verification)];
        sections.retain(|(_, text)| !text.trim().is_empty());
        todo.needs.retain(|need| !dropped.iter().any(|other| other.id == *need));
        Task {
            id: if todo.id.is_empty() { number.to_string() } else { todo.id },
            done: own.as_ref().is_some_and(|own| own.ticked),
            files: sections::files(&todo.title, &sections),
            title: todo.title.split_whitespace().collect::<Vec<_>>().join(" "),
            needs: todo.needs,
            model: sections::model(&todo.text),
            line,
            filled: sections.iter().map(|(section, _)| *section).collect(),
            boxes: own
                .into_iter()
                .chain(todo.parts.into_iter().filter(|part| !is_dropped(part)).map(checkbox))
                .collect(),
            text: todo.text,
            sections,
            ..Task::default()
        }
    };
    Ok(Some(Listed { tasks: todos.into_iter().zip(1..).map(task).collect(), mark, warnings }))
}
