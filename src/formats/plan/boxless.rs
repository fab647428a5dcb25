//! The tasks of a plan that has no boxes and no task headings. What rests on a guess gets a warning.

use std::collections::HashSet;

use super::{
    Task,
    found::{Found, end_of_item, row_id},
    headings::{self, HeadingRole, Headings, LABEL},
    ids, vocabulary,
};
use crate::{
    base::text,
    formats::markdown::{Line, LineKind},
};

pub fn find(lines: &[Line], headings: &Headings, warnings: &mut Vec<String>) -> Vec<Found> {
    let grouped = from_references(lines, headings, false);
    if !grouped.is_empty() {
        return grouped;
    }
    let numbered = |is_wanted: &dyn Fn(&Line) -> bool| {
        from_parts(lines, headings, |line| {
            ids::leading(line.text).filter(|_| is_wanted(line)).map(|id| (id.id.to_owned(), id.rest))
        })
    };
    let is_in_task_list = |line: &Line| {
        let above = headings.above(line.number - 1).next().map(|heading| text::folded(lines[heading.line].text));
        above.is_some_and(|above| vocabulary::all(|words| words.task).any(|word| text::mentions(&above, word)))
    };
    let guesses: [(&dyn Fn() -> Vec<Found>, &str); 4] = [
        (&|| from_parts(lines, headings, |line| headings::numbered_part(line.text)), "each numbered phase or step"),
        (&|| numbered(&is_in_task_list), "each numbered heading"),
        (&|| from_references(lines, headings, true), "each line that begins with a task's id"),
        (&|| numbered(&|_| true), "each numbered heading"),
    ];
    let Some((tasks, what)) = guesses.iter().map(|(guess, what)| (guess(), what)).find(|(tasks, _)| !tasks.is_empty())
    else {
        return Vec::new();
    };
    warnings.push(format!(
        "line {}: the plan has no boxes or task headings, so {what} is taken for a task",
        tasks[0].lines.start + 1
    ));
    tasks
}

/// The outermost headings that `numbered` gives a number and a title.
fn from_parts<'a>(
    lines: &[Line<'a>],
    headings: &Headings,
    numbered: impl Fn(&Line<'a>) -> Option<(String, &'a str)>,
) -> Vec<Found> {
    let mut tasks = Vec::<Found>::new();
    let has_title = lines.iter().filter(|line| line.level() == Some(1)).count() == 1;
    let is_part =
        |heading: &&headings::Heading| heading.level > usize::from(has_title) && heading.role != HeadingRole::Criteria;
    let is_real = headings.all.iter().filter(is_part).any(|it| it.level < LABEL && numbered(&lines[it.line]).is_some());
    for (at, heading) in headings.all.iter().enumerate().filter(|(_, it)| is_part(it) && (it.level < LABEL) == is_real)
    {
        let is_inside = tasks.last().is_some_and(|last| last.lines.contains(&heading.line));
        let Some((id, title)) = numbered(&lines[heading.line]).filter(|_| !is_inside) else { continue };
        let next = headings.all[at + 1..].iter().find(|next| next.level <= heading.level);
        let title =
            if title.trim().is_empty() { lines[heading.line].text } else { title }.trim_matches(['*', ' ']).to_owned();
        let range = heading.line..next.map_or(lines.len(), |next| next.line);
        tasks.push(Found::titled(range, id, title));
    }
    tasks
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
            tasks.push(Found::new(lines, start..at).with_id(id));
        }
    }
    tasks
}

/// A task with no box is taken as done by a ✅ after its title, or at the start of a cell in its row.
pub fn heed_check_marks(lines: &[Line], index: &ids::TaskIndex, tasks: &mut [Task], warnings: &mut Vec<String>) {
    // Other tables number their rows too.
    let is_of_tasks = |table: &&[Line]| {
        table[0].kind == LineKind::HeaderRow
            && table[0].cells().any(|cell| vocabulary::all(|words| words.task).any(|word| word == text::folded(cell)))
    };
    let rows =
        lines.chunk_by(|_, next| matches!(next.kind, LineKind::Row | LineKind::Blank)).filter(is_of_tasks).flatten();
    let rows = rows.filter(|row| row.kind == LineKind::Row && row.cells().any(|cell| cell.starts_with('✅')));
    let rows: HashSet<_> = rows.filter_map(|row| index.find(row_id(row.cells().next()?)?)).collect();
    let mut marked = Vec::new();
    for (at, task) in tasks.iter_mut().enumerate().filter(|(_, task)| task.boxes.is_empty()) {
        let after = task.title.split_once('✅').filter(|(before, _)| !before.is_empty()).map(|(_, after)| after);
        task.done = rows.contains(&at) || after.is_some_and(|after| after.split_whitespace().count() <= 1);
        marked.extend(task.done.then_some(task.line));
    }
    if let Some(first) = marked.first() {
        warnings.push(format!("line {first}: {} task(s) with no box are taken as done, by their ✅", marked.len()));
    }
}
