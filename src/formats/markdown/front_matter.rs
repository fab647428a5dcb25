//! The YAML front matter of a document.

use super::{Line, LineKind, lines};
use crate::base::text::folded;

/// How many lines the YAML front matter takes.
pub(super) fn front_matter(lines: &[Line]) -> usize {
    let opens = matches!(lines, [first, second, ..] if first.raw == "---" && second.kind == LineKind::Text);
    let closing = || lines.iter().skip(1).position(|line| line.raw == "---");
    opens.then(closing).flatten().map_or(0, |at| at + 2)
}

/// The `key: value` pairs of the front matter.
pub fn properties(source: &str) -> Vec<(String, String)> {
    let lines: Vec<_> = lines(source).map(|(_, line)| line).collect();
    let pair = |line: &Line| {
        let (key, value) = line.raw.split_once([':', '：'])?;
        Some((folded(key.trim()), value.split(" #").next()?.trim().trim_matches(['"', '\'']).to_owned()))
    };
    lines[..front_matter(&lines)].iter().filter_map(pair).collect()
}

/// A property's items, whether they follow it with commas between them, or under it as bullets.
pub fn listed(source: &str, key: &str) -> Vec<String> {
    let mut rest = lines(split(source).0).map(|(_, line)| line);
    let own = rest.find_map(|line| line.raw.split_once([':', '：']).filter(|(name, _)| folded(name.trim()) == key));
    let own = own.map_or("", |(_, items)| items.trim());
    let own = own.strip_circumfix('[', ']').unwrap_or(own).split([',', '，', '、']);
    let items = own.chain(rest.take_while(|line| line.kind == LineKind::Item).map(|line| line.text));
    items.map(|item| item.trim().trim_matches(['"', '\'', '`']).to_owned()).filter(|item| !item.is_empty()).collect()
}

/// The front matter without its dashes, and the text after it.
pub fn split(source: &str) -> (&str, &str) {
    let (starts, lines): (Vec<_>, Vec<_>) = lines(source).unzip();
    match front_matter(&lines) {
        0 => ("", source),
        length => (&source[starts[1]..starts[length - 1]], starts.get(length).map_or("", |&start| &source[start..])),
    }
}

pub fn body(source: &str) -> &str {
    split(source).1.trim()
}
