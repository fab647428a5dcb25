//! GSD's plans, whose tasks are `<task>` elements. Their text holds code as it is, so they are no valid XML.

use super::todo::Todo;
use crate::formats::{
    markdown::{Line, LineKind},
    plan::ids,
};

/// A checkpoint has no name, and goes by what it asks.
const TITLES: [&str; 6] = ["name", "n", "title", "what-built", "decision", "action"];

fn child<'a>(element: &'a str, name: &str) -> Option<&'a str> {
    Some(element.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0.trim())
}

fn attribute<'a>(element: &'a str, name: &str) -> Option<&'a str> {
    element.lines().next()?.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

pub(super) fn tasks(source: &str, lines: &[Line]) -> Vec<Todo> {
    let opens =
        |line: &&Line| line.kind == LineKind::Text && ["<task>", "<task "].iter().any(|tag| line.text.starts_with(tag));
    let starts: Vec<_> =
        lines.iter().filter(opens).filter_map(|line| Some(source.substr_range(line.text)?.start)).collect();
    let task = |(&at, &next): (&usize, &usize)| {
        let element = source[at..next].split_inclusive("</task>").next()?;
        let name =
            attribute(element, "name").into_iter().chain(TITLES.iter().filter_map(|name| child(element, name))).next();
        let name = name?.lines().next()?;
        let (id, title) = ids::leading(name).filter(|id| !id.rest.is_empty()).map_or(("", name), |id| (id.id, id.rest));
        let [files, verification] = ["files", "verify"].map(|name| child(element, name).unwrap_or_default().to_owned());
        Some(Todo {
            at,
            id: id.into(),
            title: title.into(),
            text: element.trim().into(),
            files,
            verification,
            ..Todo::default()
        })
    };
    starts.iter().zip(starts.iter().skip(1).chain([&source.len()])).filter_map(task).collect()
}
