//! What a merge leaves in a document where both sides changed the same lines.

use std::ops::Range;

use super::{Line, fences::fences, lines, without_ticks};
use crate::base::{
    code::Code,
    invocation::Invocation,
    phrase::say,
    problem::Problem,
    words::{refusals, tell},
};

pub struct Conflict {
    /// That of its first marker.
    line: usize,
    /// Its place in the source with what replaces it, if the sides differ only in ticks.
    settled: Option<(Range<usize>, String)>,
}

impl Conflict {
    pub fn is_of_ticks(&self) -> bool {
        self.settled.is_some()
    }

    pub fn problem(&self, file: &str) -> Problem {
        let fix = if self.is_of_ticks() {
            say!(refusals().settle_ticks, Invocation::of("doctor").flag("fix"))
        } else {
            refusals().settle_conflict.into()
        };
        Problem::new(Code::BadPlan, tell!(conflict, file, self.line), fix)
    }
}

fn is_marker(line: &Line, symbol: char) -> bool {
    let label = line.raw.trim_start_matches(symbol);
    line.raw.len() - label.len() >= 7 && (label.is_empty() || (symbol != '=' && label.starts_with(' ')))
}

/// Each conflict outside fenced code, and each marker that was left behind. A line of `=` alone is an underline.
pub fn find(source: &str) -> Vec<Conflict> {
    if !source.contains("<<<<<<<") && !source.contains(">>>>>>>") {
        return Vec::new();
    }
    let (mut starts, lines): (Vec<_>, Vec<_>) = lines(source).unzip();
    starts.push(source.len());
    let mut is_fenced = vec![false; lines.len()];
    fences(&lines).0.into_iter().for_each(|fence| is_fenced[fence].fill(true));
    let is_edge = |&at: &usize| is_marker(&lines[at], '<') || is_marker(&lines[at], '>');
    let (mut edges, mut conflicts) = ((0..lines.len()).filter(is_edge).peekable(), Vec::new());
    while let Some(first) = edges.find(|&at| !is_fenced[at]) {
        let last = edges.next_if(|&last| is_marker(&lines[first], '<') && is_marker(&lines[last], '>'));
        let whole = |line: &Line| &source[starts[line.number - 1]..starts[line.number]];
        let settled = last.and_then(|last| {
            Some((starts[first]..starts[last + 1], merged(&lines[first + 1..last])?.into_iter().map(whole).collect()))
        });
        conflicts.push(Conflict { line: first + 1, settled });
    }
    conflicts
}

/// For each line, the side that ticked it. What diff3 shows of the common ancestor is left out.
fn merged<'a, 'b>(inside: &'a [Line<'b>]) -> Option<Vec<&'a Line<'b>>> {
    // Either side may have underlined headings, so each line of `=` is tried as the divider.
    let mut dividers = (0..inside.len()).filter(|&at| is_marker(&inside[at], '='));
    let ancestor = inside.iter().position(|line| is_marker(line, '|'));
    dividers.find_map(|divider| {
        let (ours, theirs) = (&inside[..ancestor.unwrap_or(divider).min(divider)], &inside[divider + 1..]);
        (ours.len() == theirs.len()).then(|| ours.iter().zip(theirs).map(ticked).collect())?
    })
}

fn ticked<'a, 'b>((ours, theirs): (&'a Line<'b>, &'a Line<'b>)) -> Option<&'a Line<'b>> {
    if ours.raw == theirs.raw {
        return Some(ours);
    }
    let is_same = without_ticks(ours.raw) == without_ticks(theirs.raw);
    [ours, theirs].into_iter().find(|line| is_same && line.checkbox.as_ref().is_some_and(|checkbox| checkbox.ticked))
}

/// The source with those conflicts settled that are only of ticks.
pub fn settled(source: &str, conflicts: &[Conflict]) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (place, lines) in conflicts.iter().filter_map(|conflict| conflict.settled.as_ref()) {
        text.extend([&source[copied..place.start], lines]);
        copied = place.end;
    }
    text + &source[copied..]
}
