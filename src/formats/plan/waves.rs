//! The author's own grouping of tasks: waves, else phases, else numbered sections.

use indexmap::IndexMap;

use super::{
    Wave,
    found::{Found, owner, row_id},
    headings::{self, HeadingRole, Headings, LABEL, wave_number},
    ids::{self, References, TaskIndex},
};
use crate::{
    base::text::folded,
    formats::markdown::{Line, LineKind},
};

pub fn group(
    lines: &[Line],
    headings: &Headings,
    tasks: &[Found],
    index: &TaskIndex,
    warnings: &mut Vec<String>,
) -> Option<Vec<Wave>> {
    let under = |role| by_heading(lines, headings, tasks, role);
    // Tasks that merely follow the last line of an overview are not all in that wave.
    let headed = tasks.iter().filter(|task| headings.is_under(task.lines.start, &[HeadingRole::Wave])).count();
    let (nested, overview) = match under(HeadingRole::Wave) {
        Some(waves) if waves.len() > 1 && headed == tasks.len() => (Some(waves), None),
        partial => (None, partial),
    };
    let waves = nested.or_else(|| by_reference(lines, headings, tasks, index, warnings));
    let (most, few) = if headed * 2 >= tasks.len() { (overview, None) } else { (None, overview) };
    waves.or(most).or_else(|| under(HeadingRole::Phase)).or(few).or_else(|| under(HeadingRole::Numbered))
}

/// Groups by the outermost heading in that role. Tasks outside them go by their own section of the same rank.
fn by_heading(lines: &[Line], headings: &Headings, tasks: &[Found], role: HeadingRole) -> Option<Vec<Wave>> {
    let grouping = |task: &Found| headings.above(task.lines.start).filter(|heading| heading.role == role).last();
    let level = tasks.iter().find_map(grouping)?.level;
    let mut waves: Vec<(Option<usize>, Wave)> = Vec::new();
    for (at, task) in tasks.iter().enumerate() {
        let heading = grouping(task).or_else(|| headings.above(task.lines.start).find(|other| other.level <= level));
        let line = heading.map(|heading| heading.line);
        match waves.last_mut() {
            Some((open, wave)) if *open == line => wave.tasks.push(at),
            _ => {
                let title = line.map_or_default(|line| lines[line].text.replace("**", ""));
                waves.push((line, Wave { title, tasks: vec![at] }));
            }
        }
    }
    Some(waves.into_iter().map(|(_, wave)| wave).collect())
}

/// Waves that name their tasks: `Wave 1: Task 1 + Task 2`, such a line over a list, or a table.
fn by_reference(
    lines: &[Line],
    headings: &Headings,
    tasks: &[Found],
    index: &TaskIndex,
    warnings: &mut Vec<String>,
) -> Option<Vec<Wave>> {
    let mut waves: IndexMap<String, Vec<usize>> = IndexMap::new();
    let mut placed = vec![false; tasks.len()];
    let (mut wave_column, mut last_named) = (None, None);
    for (at, line) in lines.iter().enumerate() {
        let inside = owner(tasks, at).filter(|_| line.kind != LineKind::Row);
        let opens = inside.filter(|&task| tasks[task].lines.start == at);
        // An overview can follow the last task's heading without a heading of its own.
        if opens.is_none() && inside.is_some_and(|task| task + 1 < tasks.len() || line.kind == LineKind::Sample) {
            continue;
        }
        if line.level().is_some()
            || opens.is_some()
            || headings.above(at).next().is_some_and(|label| label.line + 1 == at && label.level > LABEL)
        {
            last_named = None;
        }
        let declared = match line.kind {
            LineKind::HeaderRow => {
                wave_column = headings::wave_column(line);
                None
            }
            LineKind::Row => in_row(line, wave_column, index),
            LineKind::Blank => None,
            _ if opens.is_some() => parent(lines, at)
                .and_then(|parent| on_line(parent, index))
                .map(|(number, _)| (number, References { tasks: opens.into_iter().collect(), unknown: Vec::new() })),
            _ => on_line(line, index)
                .inspect(|(number, _)| last_named = Some(number.clone()))
                .or_else(|| in_list(line, last_named.as_ref(), index)),
        };
        let Some((number, references)) = declared else { continue };
        let unknown = references.unknown.iter();
        warnings
            .extend(unknown.map(|id| format!("line {}: the wave names `{id}`, which is no task here", line.number)));
        for task in references.tasks.into_iter().filter(|&task| !std::mem::replace(&mut placed[task], true)) {
            waves.entry(number.clone()).or_default().push(task);
        }
    }
    if waves.is_empty() {
        return None;
    }
    waves.sort_by_cached_key(|number, _| number.parse::<u64>().ok());
    let mut waves: Vec<_> =
        waves.into_iter().map(|(number, tasks)| Wave { title: format!("Wave {number}"), tasks }).collect();
    let own_wave = |task: usize| {
        headings
            .above(tasks[task].lines.start)
            .find(|heading| heading.role == HeadingRole::Wave)
            .map(|heading| heading.line)
    };
    let unplaced: Vec<_> = (0..tasks.len()).filter(|&task| !placed[task]).collect();
    for rest in unplaced.chunk_by(|&a, &b| own_wave(a).is_some() && own_wave(a) == own_wave(b)) {
        let title = own_wave(rest[0]).map(|line| lines[line].text.to_owned());
        if title.is_none() {
            warnings.push(format!("line {}: this task is in no wave, so it runs last", tasks[rest[0]].lines.start + 1));
        }
        waves.push(Wave { title: title.unwrap_or_default(), tasks: rest.to_vec() });
    }
    Some(waves)
}

fn on_line(line: &Line, index: &TaskIndex) -> Option<(String, References)> {
    let text = folded(line.text);
    let (number, rest) = wave_number(text.trim_start_matches(|c: char| !c.is_alphanumeric()))?;
    // What a wave waits for, as in "(after Task 1)", is not in it.
    let own = rest.split_inclusive(')').map(|part| ids::split_at_phrase(part).map_or(part, |(before, _)| before));
    Some((number.to_owned(), index.references(&own.collect::<Vec<_>>().join(" "), false)))
}

/// The line that an indented item is listed under.
fn parent<'a, 'b>(lines: &'a [Line<'b>], at: usize) -> Option<&'a Line<'b>> {
    let above = lines[..at].iter().rev().take(if lines[at].indent == 0 { 0 } else { 200 });
    above.filter(|line| line.kind != LineKind::Blank).find(|line| line.indent < lines[at].indent)
}

/// A task that is listed, as a bullet or a branch of a drawn tree, under the wave last named.
fn in_list(line: &Line, wave: Option<&String>, index: &TaskIndex) -> Option<(String, References)> {
    let is_listed = line.kind == LineKind::Item || line.text.starts_with(['├', '└', '-', '*']);
    let id = ids::leading(line.text).filter(|id| id.named && is_listed)?;
    Some((wave?.clone(), index.references(id.id, true)))
}

fn in_row(row: &Line, wave_column: Option<usize>, index: &TaskIndex) -> Option<(String, References)> {
    let cell = folded(row.cells().nth(wave_column.unwrap_or(0))?);
    let bare = || cell.split(|c: char| !c.is_ascii_digit()).find(|digits| wave_column.is_some() && !digits.is_empty());
    let number = wave_number(&cell).map(|(number, _)| number).or_else(bare)?.to_owned();
    let references = match wave_column {
        Some(1..) => index.references(row_id(row.cells().next()?)?, true),
        _ => index.references(row.cells().nth(1)?, true),
    };
    Some((number, references))
}
