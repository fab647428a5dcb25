//! Finding the tasks: task headings, else top-level boxes, else numbered rows and references under a wave.

use std::{collections::HashSet, ops::Range};

use super::{
    Task,
    headings::{self, HeadingRole, Headings, LABEL},
    ids, sections,
};
use crate::{
    base::text,
    formats::markdown::{self, Checkbox, Line, LineKind},
};

/// A task's place in the file.
pub struct Found {
    pub lines: Range<usize>,
    pub id: Option<String>,
    title: String,
    former_title: String,
    /// Boxes that stand for it in an overview elsewhere in the file.
    listed_boxes: Vec<Checkbox>,
}

impl Found {
    fn new(lines: &[Line], range: Range<usize>) -> Self {
        let first = &lines[range.start];
        let leading = ids::leading(first.text);
        let title = match &leading {
            _ if first.kind == LineKind::Row => first.cells().nth(1).unwrap_or_default(),
            Some(leading) => leading.rest,
            None => first.text.strip_prefix("Task:").unwrap_or(first.text),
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

/// Whether a line would start a task if it were not in a sample.
pub fn looks_like_one(raw: &str) -> bool {
    markdown::lines(raw).any(|(_, line)| line.checkbox.is_some() || is_task_heading(&line))
}

fn is_task_heading(line: &Line) -> bool {
    line.level().is_some() && ids::leading(line.text).is_some_and(|id| id.named)
}

pub fn find(lines: &[Line], headings: &Headings, warnings: &mut Vec<String>) -> Vec<Found> {
    let mut tasks = from_headings(lines, headings);
    let boxes = top_level_boxes(lines, headings, &tasks);
    let (kept, asides) = sift(lines, headings, &tasks, boxes);
    tasks.extend(kept);
    tasks.sort_by_key(|task| task.lines.start);
    let heading_of = |aside: &Found| headings.above(aside.lines.start).next().map(|heading| heading.line);
    for list in asides.chunk_by(|a, b| heading_of(a) == heading_of(b)) {
        let heading = heading_of(&list[0]).map_or("the start", |at| lines[at].text);
        let (line, count, heading) = (list[0].lines.start + 1, list.len(), text::line(heading, 60));
        warnings.push(format!("line {line}: {count} box(es) under \"{heading}\" not read as tasks"));
    }
    let is_garbled = |line: &&Line| {
        line.kind == LineKind::Text && ["- [ ] ", "- [x] "].iter().any(|start| line.text.contains(start))
    };
    let garbled = lines.iter().filter(is_garbled).filter(|line| line.indent == 0 && !line.text.contains('`'));
    warnings.extend(
        garbled.map(|line| format!("line {}: something precedes this box, so it is not read as a task", line.number)),
    );
    for anywhere in [false, true] {
        if tasks.is_empty() {
            tasks = from_references(lines, headings, anywhere);
        }
    }
    count_up(lines, &mut tasks);
    tasks
}

/// A list that repeats one number, as mdformat writes it, is shown counting up. Its tasks are numbered as shown.
fn count_up(lines: &[Line], tasks: &mut [Found]) {
    let ordinal = |task: &Found| {
        let first = &lines[task.lines.start];
        first.ordinal.filter(|_| ids::leading(first.text).is_none())?.parse::<usize>().ok()
    };
    for list in tasks.chunk_by_mut(|a, b| a.lines.end == b.lines.start && ordinal(a) == ordinal(b)) {
        let Some(first) = ordinal(&list[0]) else { continue };
        for (at, task) in list.iter_mut().enumerate().skip(1) {
            task.id = Some(first.saturating_add(at).to_string());
        }
    }
}

/// Bold `**Task 1**` lines count only in a plan that has no real task heading.
fn from_headings(lines: &[Line], headings: &Headings) -> Vec<Found> {
    let real = headings.all.iter().any(|heading| heading.role == HeadingRole::Task && heading.level < LABEL);
    let mut tasks = Vec::new();
    for (at, heading) in headings.all.iter().enumerate() {
        if heading.role == HeadingRole::Task
            && (heading.level < LABEL) == real
            && !headings.is_under(heading.line, &[HeadingRole::Task])
        {
            let next = headings.all[at + 1..].iter().find(|next| next.level <= heading.level);
            tasks.push(Found::new(lines, heading.line..next.map_or(lines.len(), |next| next.line)));
        }
    }
    tasks
}

pub fn owner(tasks: &[Found], line: usize) -> Option<usize> {
    let after = tasks.partition_point(|task| task.lines.start <= line);
    after.checked_sub(1).filter(|&at| tasks[at].lines.contains(&line))
}

fn top_level_boxes(lines: &[Line], headings: &Headings, tasks: &[Found]) -> Vec<Found> {
    let mut boxes = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let start = at;
        at += 1;
        if lines[start].checkbox.is_some() && owner(tasks, start).is_none() {
            // A line belongs to one task only, or ticking one task would tick another.
            let next_task = tasks.get(tasks.partition_point(|task| task.lines.start < start));
            at = end_of_item(&lines[..next_task.map_or(lines.len(), |task| task.lines.start)], headings, start);
            boxes.push(Found::new(lines, start..at));
        }
    }
    boxes
}

/// An item runs through what is indented under it, and through unindented children such as `2.1` under `2.`.
fn end_of_item(lines: &[Line], headings: &Headings, start: usize) -> usize {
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

/// Separates the boxes that are tasks from those that are criteria or remarks.
fn sift(lines: &[Line], headings: &Headings, headed: &[Found], boxes: Vec<Found>) -> (Vec<Found>, Vec<Found>) {
    const GROUPS: [HeadingRole; 3] = [HeadingRole::Wave, HeadingRole::Phase, HeadingRole::Numbered];
    let written_id = |found: &Found| ids::leading(lines[found.lines.start].text).map(|leading| leading.id);
    let is_criterion = |found: &Found| {
        let mut roles = headings.above(found.lines.start).map(|heading| heading.role);
        roles.find(|role| matches!(role, HeadingRole::Criteria | HeadingRole::Wave | HeadingRole::Phase))
            == Some(HeadingRole::Criteria)
    };
    let group = |found: &Found, roles: &[HeadingRole]| {
        headings.above(found.lines.start).find(|heading| roles.contains(&heading.role)).map(|heading| heading.line)
    };
    if !headed.is_empty() {
        let index = ids::TaskIndex::of(headed.iter().map(|task| task.id.as_deref()));
        let taken: HashSet<_> = headed.iter().filter_map(|task| group(task, &GROUPS[..2])).collect();
        let unlisted = boxes.into_iter().filter(|found| written_id(found).and_then(|id| index.find(id)).is_none());
        return unlisted.partition(|found| {
            let named = ids::leading(lines[found.lines.start].text).is_some_and(|id| id.named);
            !is_criterion(found) && (named || group(found, &GROUPS[..2]).is_some_and(|line| !taken.contains(&line)))
        });
    }
    let work = || boxes.iter().filter(|found| !is_criterion(found));
    let numbered = work().filter_map(written_id).count() * 2 >= work().count().max(1);
    let used: HashSet<_> = work().filter_map(written_id).collect();
    let sections_with_ids: HashSet<_> =
        work().filter(|found| written_id(found).is_some()).map(|found| section(headings, found)).collect();
    boxes.into_iter().partition(|found| match written_id(found) {
        id if is_criterion(found) => numbered && id.is_some_and(|id| !used.contains(id)),
        Some(_) => true,
        None => !numbered || group(found, &GROUPS).is_some() || sections_with_ids.contains(&section(headings, found)),
    })
}

fn section(headings: &Headings, found: &Found) -> Option<usize> {
    headings.above(found.lines.start).find(|heading| heading.level < LABEL).map(|heading| heading.line)
}

/// Gives a task the box that an overview has for it, as in `- [x] task-01` above `### task-01`.
pub fn adopt_listed_boxes(lines: &[Line], index: &ids::TaskIndex, tasks: &mut [Found]) {
    for (at, line) in lines.iter().enumerate() {
        if let Some(checkbox) = line.checkbox.as_ref().filter(|_| owner(tasks, at).is_none())
            && let Some(task) = ids::leading(line.text).filter(|id| id.named).and_then(|id| index.find(id.id))
        {
            tasks[task].listed_boxes.push(checkbox.clone());
        }
    }
}

/// Outside a wave or phase, with `anywhere`, only an id that names a task counts.
fn from_references(lines: &[Line], headings: &Headings, anywhere: bool) -> Vec<Found> {
    let (mut tasks, mut seen) = (Vec::new(), HashSet::new());
    let mut has_wave_column = false;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let start = at;
        at += 1;
        if line.kind == LineKind::HeaderRow {
            has_wave_column = headings::wave_column(line).is_some();
        }
        let grouped = headings.is_under(start, &[HeadingRole::Wave, HeadingRole::Phase])
            && !headings.is_under(start, &[HeadingRole::Criteria]);
        let id = match line.kind {
            LineKind::Row if grouped || has_wave_column => line.cells().next().and_then(row_id),
            LineKind::Item if grouped => {
                ids::leading(line.text).filter(|id| id.named || id.id.contains('.')).map(|id| id.id)
            }
            LineKind::Row | LineKind::Item if anywhere => ids::leading(line.text).filter(|id| id.named).map(|id| id.id),
            _ => None,
        };
        if let Some(id) = id.filter(|id| id.bytes().all(|byte| byte.is_ascii_digit()) || seen.insert(*id)) {
            if line.kind == LineKind::Item {
                at = end_of_item(lines, headings, start);
            }
            tasks.push(Found { id: Some(id.to_owned()), ..Found::new(lines, start..at) });
        }
    }
    tasks
}

pub fn row_id(cell: &str) -> Option<&str> {
    let bare = !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    if bare { Some(cell) } else { ids::leading(cell).map(|leading| leading.id) }
}
