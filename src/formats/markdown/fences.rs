//! Where fenced code begins and ends.

use std::ops::Range;

use super::{Line, LineKind};

/// The fenced line ranges, and the line of a fence that nothing closes.
pub(super) fn fences(lines: &[Line]) -> (Vec<Range<usize>>, Option<usize>) {
    match paired(lines, true) {
        (_, Some(_)) => paired(lines, false),
        balanced => balanced,
    }
}

/// Authors nest fences of one length, which `CommonMark` forbids: with `nesting`, a fence
/// that names a language opens an inner sample where the standard would ignore it.
fn paired(lines: &[Line], nesting: bool) -> (Vec<Range<usize>>, Option<usize>) {
    let mut found = Vec::new();
    let mut open: Option<(usize, char, usize)> = None;
    let mut depth = 0;
    let margin = |line: &Line| line.indent + line.raw.trim_start().len() - line.text.len();
    for (index, line) in lines.iter().enumerate() {
        let may_open = line.kind == LineKind::Text || (line.kind == LineKind::Item && open.is_none());
        let Some(symbol) = line.text.chars().next().filter(|c| may_open && matches!(c, '`' | '~')) else { continue };
        let info = line.text.trim_start_matches(symbol);
        let length = line.text.len() - info.len();
        match open {
            _ if length < 3 || info.contains(symbol) => {}
            None => (open, depth) = (Some((index, symbol, length)), 1),
            Some((start, opening, least)) if symbol == opening && length >= least => {
                if !info.is_empty() {
                    depth += usize::from(nesting);
                } else if depth > 1 || line.indent < margin(&lines[start]) + 4 {
                    depth -= 1;
                }
                if depth == 0 {
                    found.push(start..index + 1);
                    open = None;
                }
            }
            Some(_) => {}
        }
    }
    let unclosed = open.map(|(start, ..)| start);
    found.extend(unclosed.map(|start| start..lines.len()));
    (found, unclosed)
}
