//! One marked block in a Markdown file that is otherwise the user's.

use std::ops::Range;

use anyhow::{Result, bail};

const BEGIN: &str = "<!-- steprail:begin -->";
const END: &str = "<!-- steprail:end -->";

/// From the first marker to the end of the last. A marker counts only alone on its line.
fn find(source: &str) -> Result<Option<Range<usize>>> {
    let places = |marker| super::lines(source).filter(move |(_, line)| line.raw == marker).map(|(offset, _)| offset);
    match (&places(BEGIN).collect::<Vec<_>>()[..], &places(END).collect::<Vec<_>>()[..]) {
        ([], []) => Ok(None),
        (&[begin], &[end]) if begin < end => Ok(Some(begin..end + END.len())),
        _ => bail!("its steprail markers do not make one pair; mend or remove them"),
    }
}

fn newline(source: &str) -> &'static str {
    if source.contains("\r\n") { "\r\n" } else { "\n" }
}

pub fn content(source: &str) -> Result<Option<&str>> {
    Ok(find(source)?.map(|block| source[block.start + BEGIN.len()..block.end - END.len()].trim()))
}

/// A file with no final newline still has none, so that `without` can restore it exactly.
pub fn with(source: &str, content: &str) -> Result<String> {
    let newline = newline(source);
    let block = [BEGIN, content, END].join(newline);
    Ok(match find(source)? {
        Some(old) => [&source[..old.start], &block, &source[old.end..]].concat(),
        None if source.is_empty() => block + newline,
        None if source.ends_with('\n') => [source, newline, &block, newline].concat(),
        None => [source, newline, newline, &block].concat(),
    })
}

pub fn without(source: &str) -> Result<String> {
    let Some(block) = find(source)? else { return Ok(source.to_owned()) };
    let newline = newline(source);
    let (before, after) = (&source[..block.start], &source[block.end..]);
    let separated = before.strip_suffix(newline).filter(|rest| rest.ends_with(newline)).unwrap_or(before);
    Ok(match after.strip_prefix(newline) {
        Some(rest) => [separated, rest].concat(),
        None => separated.trim_suffix(newline).to_owned(),
    })
}
