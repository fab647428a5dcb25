//! task-master's `tasks.json`, with its tasks at the top or under a tag.

use anyhow::Result;
use jsonc_parser::ast::{Object, Value};

use super::todo::{Todo, WrittenStatus, words};
use crate::base::{code::Code, problem::fail, syntax, text};

const USUAL_TAG: &str = "master";

fn objects<'a, 'b>(object: &'a Object<'b>, key: &str) -> impl Iterator<Item = &'a Object<'b>> + use<'a, 'b> {
    object.get_array(key).into_iter().flat_map(|list| &list.elements).filter_map(Value::as_object)
}

fn values(object: &Object, key: &str) -> Vec<String> {
    object.get(key).map_or_default(|property| words(&property.value.clone().into()))
}

fn status(task: &Object) -> Option<WrittenStatus> {
    task.get_string("status").map(|it| (it.value.to_lowercase(), it.range.start + 1..it.range.end - 1))
}

fn item(task: &Object) -> Todo {
    let said = |object: &Object, keys: &[&str]| {
        keys.iter().flat_map(|key| values(object, key)).filter(|it| !it.is_empty()).collect::<Vec<_>>()
    };
    let parts = objects(task, "subtasks").map(|part| format!("- {}", said(part, &["title", "description"]).join(": ")));
    let lines = said(task, &["title", "description", "details", "testStrategy"]).into_iter().chain(parts);
    Todo {
        at: task.range.start,
        id: values(task, "id").concat(),
        title: values(task, "title").concat(),
        text: lines.collect::<Vec<_>>().join("\n"),
        verification: values(task, "testStrategy").concat(),
        // `3.2` is a subtask of task 3.
        needs: values(task, "dependencies")
            .iter()
            .filter_map(|need| need.split('.').next())
            .map(str::to_owned)
            .collect(),
        status: status(task),
        parts: objects(task, "subtasks").filter_map(status).collect(),
        ..Todo::default()
    }
}

pub(super) fn tasks(source: &str, file: &str, warnings: &mut Vec<String>) -> Result<Vec<Todo>> {
    let root = match syntax::loose_json(source) {
        Ok(root) => root,
        Err(cause) => return fail(Code::BadPlan, format!("{file} is no valid JSON: {cause}"), "Correct it there."),
    };
    let Some(root) = root.as_object() else { return Ok(Vec::new()) };
    let tags = root.properties.iter().filter_map(|tag| Some((tag.name.as_str(), tag.value.as_object()?)));
    let mut tags: Vec<_> =
        [("", root)].into_iter().chain(tags).filter(|(_, tag)| objects(tag, "tasks").next().is_some()).collect();
    tags.sort_by_key(|(name, _)| *name != USUAL_TAG);
    let Some(((name, tag), others)) = tags.split_first() else { return Ok(Vec::new()) };
    if !others.is_empty() {
        let (line, others): (_, Vec<_>) =
            (syntax::line_at(source, tag.range.start), others.iter().map(|(name, _)| name).collect());
        warnings.push(format!(
            "line {line}: the tag \"{}\" was taken, and not {}",
            text::line(name, 60),
            text::listed(&others, 5)
        ));
    }
    Ok(objects(tag, "tasks").map(item).collect())
}
