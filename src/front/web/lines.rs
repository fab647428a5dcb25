//! Numbered lines and diffs. Within an element that has `data-file`, a line's number takes a comment.

use maud::{Html, html};

use super::layout::Frame;
use crate::{base::text, run::tree};

/// A line of a unified diff, with its number before and after.
struct Row<'a> {
    old: Option<usize>,
    new: Option<usize>,
    text: &'a str,
}

/// The hunks of one file's diff.
fn hunks<'a>(patch: impl Iterator<Item = &'a str>) -> Vec<Vec<Row<'a>>> {
    let (mut all, mut next) = (Vec::<Vec<_>>::new(), [0, 0]);
    for text in patch.filter(|line| !line.starts_with('\\')) {
        if let Some(ranges) = text.strip_prefix("@@ -") {
            let start = |range: Option<&str>| range?.split([',', ' ']).next()?.parse().ok();
            next = [start(Some(ranges)), start(ranges.split('+').nth(1))].map(Option::unwrap_or_default);
            all.push(Vec::new());
        } else if let Some(hunk) = all.last_mut() {
            let mut number =
                |side: usize, other: char| (!text.starts_with(other)).then(|| (next[side], next[side] += 1).0);
            hunk.push(Row { old: number(0, '+'), new: number(1, '-'), text });
        }
    }
    all
}

/// For those who do not point at a line's number.
pub fn comment_button(frame: &Frame) -> Html {
    html! { button.plain.comment type="button" { (frame.words().page_comment_on) } }
}

pub fn numbered<'a>(lines: impl Iterator<Item = (usize, &'a str)>, is_marked: impl Fn(usize) -> bool) -> Html {
    html! {
        pre tabindex="0" {
            @for (number, line) in lines {
                span.marked[is_marked(number)] { small data-line=(number) { (number) } (text::inert(line)) "\n" }
            }
        }
    }
}

pub fn unified<'a>(patch: impl Iterator<Item = &'a str>) -> Html {
    html! {
        pre tabindex="0" {
            @for (at, hunk) in hunks(patch).iter().enumerate() {
                @if at > 0 { span.gap { "⋯\n" } }
                @for Row { old, new, text } in hunk {
                    span.added[old.is_none()].removed[new.is_none()] {
                        small data-line=[new.or(*old)] data-removed[new.is_none()] { @if let Some(number) = new.or(*old) { (number) } }
                        (text::inert(text)) "\n"
                    }
                }
            }
        }
    }
}

pub fn difference(title: &str, file: &str, before: &str, after: &str) -> Html {
    let patch = tree::unified(&format!("{before}\n"), &format!("{after}\n"), file).unwrap_or_default();
    html! { figure.code { figcaption { (file) " · " (title) } (unified(patch.lines())) } }
}

pub fn side_by_side<'a>(frame: &Frame, file: &str, patch: impl Iterator<Item = &'a str>) -> Html {
    let cell = |row: Option<&&Row>| {
        html! {
            td.added[row.is_some_and(|row| row.old.is_none())].removed[row.is_some_and(|row| row.new.is_none())] {
                @if let Some(row) = row { (text::inert(row.text.get(1..).unwrap_or_default())) }
            }
        }
    };
    let is_edit = |row: &Row| row.old.is_none() || row.new.is_none();
    html! {
        figure.code {
            figcaption { (file) }
            table.sides {
                thead { tr { th scope="col" { (frame.words().page_before) } th scope="col" { (frame.words().page_after) } } }
                @for hunk in hunks(patch) {
                    tbody {
                        @for rows in hunk.chunk_by(|a, b| is_edit(a) && is_edit(b)) {
                            @let old: Vec<_> = rows.iter().filter(|row| row.old.is_some()).collect();
                            @let new: Vec<_> = rows.iter().filter(|row| row.new.is_some()).collect();
                            @for at in 0..old.len().max(new.len()) { tr { (cell(old.get(at))) (cell(new.get(at))) } }
                        }
                    }
                }
            }
        }
    }
}

/// What a command or steprail printed. It is quoted as it was, in whatever language.
pub fn quoted(output: &str) -> Html {
    html! { pre.output tabindex="0" { (text::inert(output)) } }
}
