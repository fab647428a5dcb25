//! A task's place in the file, and what is read from there.

use std::ops::Range;

use super::{Task, headings::Headings, ids, sections};
use crate::formats::markdown::{self, Checkbox, Line, LineKind};

/// A task's place in the file.
pub struct Found {
    pub lines: Range<usize>,
    pub id: Option<String>,
    title: String,
    former_title: String,
    /// Boxes that stand for it in an overview elsewhere in the file.
    pub listed_boxes: Vec<Checkbox>,
}

impl Found {
    pub fn new(lines: &[Line], range: Range<usize>) -> Self {
        let first = &lines[range.start];
        let leading = ids::leading(first.text);
        let title = match &leading {
            _ if first.kind == LineKind::Row => first.cells().nth(1).unwrap_or_default(),
            Some(leading) => leading.rest,
            None => first.text.trim_prefix("Task:"),
        };
        let joined = |continues: fn(&Line, &Line) -> bool| {
            let pairs = lines[range.clone()].windows(2);
            let wrapped = pairs.take_while(|pair| first.kind == LineKind::Item && continues(&pair[0], &pair[1]));
            let title = wrapped.fold(title.trim().to_owned(), |title, pair| title + " " + pair[1].text);
            if title.matches("**").count() % 2 == 1 { title.replacen("**", "", 1) } else { title }
        };
        let title = joined(|above, line| sections::continues_title(line) || sections::is_wrapped(above, line));
        let former_title = joined(|_, line| sections::continues_title(line));
        let id = leading.map(|leading| leading.id).or(first.ordinal).map(str::to_owned);
        Self { lines: range, id, title, former_title, listed_boxes: Vec::new() }
    }

    pub fn titled(lines: Range<usize>, id: String, title: String) -> Self {
        Self { lines, id: Some(id), former_title: title.clone(), title, listed_boxes: Vec::new() }
    }

    pub fn with_id(self, id: &str) -> Self {
        Self { id: Some(id.to_owned()), ..self }
    }

    /// The title as format 1 read it.
    pub fn former_title(&self) -> &str {
        &self.former_title
    }

    pub fn read(&self, lines: &[Line], position: usize) -> Task {
        let own = &lines[self.lines.clone()];
        let all_boxes = own.iter().filter_map(|line| line.checkbox.clone());
        let required = all_boxes
            .enumerate()
            .filter(|(at, checkbox)| !checkbox.optional || (*at == 0 && own[0].checkbox.is_some()));
        let boxes: Vec<_> = required.map(|(_, checkbox)| checkbox).chain(self.listed_boxes.clone()).collect();
        let sections = sections::of(&own[1..]);
        let text = markdown::joined(own);
        Task {
            id: self.id.clone().unwrap_or_else(|| (position + 1).to_string()),
            title: self.title.clone(),
            done: !boxes.is_empty() && boxes.iter().all(|checkbox| checkbox.ticked),
            files: sections::files(if own[0].kind == LineKind::Row { own[0].text } else { &self.title }, &sections),
            model: sections::model(&text),
            line: own[0].number,
            filled: sections.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(section, _)| *section).collect(),
            boxes,
            text,
            sections,
            ..Task::default()
        }
    }
}

/// An item runs through what is indented under it, and through unindented children such as `2.1` under `2.`.
pub fn end_of_item(lines: &[Line], headings: &Headings, start: usize) -> usize {
    let first = &lines[start];
    let id = ids::leading(first.text).map(|leading| leading.id).or(first.ordinal);
    let is_child = |line: &Line| {
        let rest = ids::leading(line.text).zip(id).and_then(|(child, id)| child.id.strip_prefix(id));
        line.kind == LineKind::Item && rest.is_some_and(|rest| rest.starts_with('.'))
    };
    let ends = |&at: &usize| match (&lines[at], first.level()) {
        (line, Some(level)) => line.level().is_some_and(|next| next <= level),
        (Line { kind: LineKind::Blank | LineKind::Sample, .. }, _) => false,
        (Line { kind: LineKind::Heading(_), .. }, _) => true,
        (line, _) if line.indent > first.indent + 1 => false,
        (line @ Line { kind: LineKind::Text, .. }, _) => {
            lines[at - 1].kind == LineKind::Blank
                || headings.all.binary_search_by_key(&at, |heading| heading.line).is_ok() && !sections::is_label(line)
        }
        (line, _) => !is_child(line),
    };
    (start + 1..lines.len()).find(ends).unwrap_or(lines.len())
}

pub fn row_id(cell: &str) -> Option<&str> {
    let bare = !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    if bare { Some(cell) } else { ids::leading(cell).map(|leading| leading.id) }
}

pub fn owner(tasks: &[Found], line: usize) -> Option<usize> {
    let after = tasks.partition_point(|task| task.lines.start <= line);
    after.checked_sub(1).filter(|&at| tasks[at].lines.contains(&line))
}
