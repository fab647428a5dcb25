//! Finding the tasks: task headings, else top-level boxes, else whatever a plan without either has.

use std::collections::HashSet;

use super::{
    boxless,
    found::{Found, end_of_item, owner},
    headings::{HeadingRole, Headings, LABEL},
    ids,
};
use crate::{
    base::text,
    formats::markdown::{self, Line, LineKind},
};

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

    if tasks.is_empty() {
        tasks = boxless::find(lines, headings, warnings);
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

/// Bold `**Task 1**` lines count only in a plan that has no real task heading. One that comes again among the
/// criteria is the same task.
fn from_headings(lines: &[Line], headings: &Headings) -> Vec<Found> {
    let real = headings.all.iter().any(|heading| heading.role == HeadingRole::Task && heading.level < LABEL);
    let (mut tasks, mut ids) = (Vec::new(), HashSet::new());
    for (at, heading) in headings.all.iter().enumerate() {
        if heading.role == HeadingRole::Task
            && (heading.level < LABEL) == real
            && !headings.is_under(heading.line, &[HeadingRole::Task])
            && (ids.insert(ids::leading(lines[heading.line].text).map(|it| it.id))
                || !headings.is_under(heading.line, &[HeadingRole::Criteria]))
        {
            let next = headings.all[at + 1..].iter().find(|next| next.level <= heading.level);
            tasks.push(Found::new(lines, heading.line..next.map_or(lines.len(), |next| next.line)));
        }
    }
    tasks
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
