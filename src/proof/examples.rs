//! The examples in Rust's doc comments and Python's docstrings, which run as tests.

use git2::{DiffOptions, Patch};

use super::rust_tests::is_rust;

/// For each line, whether it is part of an example.
fn marks(path: &str, source: &str) -> Vec<bool> {
    let (mut is_inside, is_python) = (false, path.rsplit('.').next() == Some("py"));
    let mark = |line: &str| {
        if is_python {
            is_inside = line.starts_with(">>>")
                || (is_inside && !line.is_empty() && !line.contains("\"\"\"") && !line.contains("'''"));
            return is_inside;
        }
        let doc = line.strip_prefix("///").or_else(|| line.strip_prefix("//!")).filter(|_| is_rust(path));
        let is_fence = doc.is_some_and(|doc| doc.trim_start().starts_with("```"));
        is_inside = doc.is_some() && is_inside != is_fence;
        is_inside && !is_fence
    };
    source.lines().map(str::trim).map(mark).collect()
}

pub fn of(path: &str, source: &str) -> String {
    let lines = source.split_inclusive('\n').zip(marks(path, source));
    lines.filter(|(_, is_example)| *is_example).map(|(line, _)| line).collect()
}

/// The code, with the other's edits to the examples that both have. An example that came or went stays with its code.
pub fn crossed(path: &str, code: &str, other: &str) -> String {
    let (own, theirs) = (marks(path, code), marks(path, other));
    let (mut lines, others): (Vec<_>, Vec<_>) =
        (code.split_inclusive('\n').collect(), other.split_inclusive('\n').collect());
    let patch =
        Patch::from_buffers(code.as_bytes(), None, other.as_bytes(), None, Some(DiffOptions::new().context_lines(0)));
    let hunks = patch.iter().flat_map(|patch| (0..patch.num_hunks()).rev().filter_map(|at| patch.hunk(at).ok()));
    // A side with no lines is given by the line before it.
    let span = |start: u32, count: u32| (start - count.min(1)) as usize..(start - count.min(1) + count) as usize;
    let is_within = |marks: &[bool], span: &std::ops::Range<usize>| {
        let around = marks.iter().take(span.start + 1).skip(span.start.saturating_sub(1));
        if span.is_empty() {
            around.copied().any(|is_example| is_example)
        } else {
            marks.get(span.clone()).is_some_and(|all| !all.contains(&false))
        }
    };
    for (hunk, _) in hunks {
        let (from, to) = (span(hunk.old_start(), hunk.old_lines()), span(hunk.new_start(), hunk.new_lines()));
        if is_within(&own, &from) && is_within(&theirs, &to) {
            lines.splice(from, others[to].iter().copied());
        }
    }
    lines.concat()
}
