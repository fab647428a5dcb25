//! Finding a section by its heading, and whether anything is written in it.

use super::{Line, LineKind};
use crate::base::{
    text::{folded, is_chinese_numeral},
    words::HEADINGS,
};

const PLACEHOLDERS: [&str; 11] =
    ["", "todo", "tbd", "tba", "fixme", "xxx", "placeholder", "tobedone", "待定", "待补充", "待填写"];

/// A heading without its number, emphasis or symbols, in lower case.
pub fn heading_name(heading: &str) -> String {
    let name = folded(heading);
    let name = name.trim_start_matches(|c: char| !c.is_alphabetic());
    let unnumbered =
        name.trim_start_matches(|c| is_chinese_numeral(c) || "ivx".contains(c)).strip_prefix([',', '.', ')']);
    unnumbered.unwrap_or(name).trim_matches(|c: char| !c.is_alphanumeric()).replace('-', " ").replace('&', "and")
}

/// The lines under the heading that best matches one of the names: exactly, else by its first words.
pub fn section<'a, 'b>(lines: &'a [Line<'b>], names: &[&str]) -> Option<&'a [Line<'b>]> {
    let names: Vec<_> = names.iter().map(|name| heading_name(name)).collect();
    let closeness = |line: &Line| {
        let heading = heading_name(line.text);
        let rests = names.iter().filter_map(|name| heading.strip_prefix(name.as_str()));
        rests.filter(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric())).map(|rest| !rest.is_empty()).min()
    };
    let headings = lines.iter().enumerate().filter_map(|(at, line)| Some((line.level()?, closeness(line)?, at)));
    let (level, _, at) = headings.min_by_key(|&(level, loose, at)| (loose, level == 1, at))?;
    let under = &lines[at + 1..];
    Some(&under[..under.iter().position(|line| line.level().is_some_and(|next| next <= level)).unwrap_or(under.len())])
}

/// A section's names: the alternatives that the stage gives as `A|B`, and their translations.
pub fn section_names(section: &str) -> Vec<&str> {
    let given = section.split('|').map(str::trim);
    let translated =
        |name| HEADINGS.iter().filter(move |pair| pair.0 == name || pair.1 == name).flat_map(|pair| [pair.0, pair.1]);
    given.clone().chain(given.flat_map(translated)).collect()
}

/// Only a line that is nothing but a placeholder counts as one.
pub fn has_content(lines: &[Line]) -> bool {
    lines.iter().filter(|line| !matches!(line.kind, LineKind::Blank | LineKind::Heading(_) | LineKind::HeaderRow)).any(
        |line| {
            let text = folded(line.text);
            let bracketed = [('<', '>'), ('[', ']')].iter().any(|&(open, close)| {
                text.strip_prefix(open)
                    .and_then(|inner| inner.strip_suffix(close))
                    .is_some_and(|inner| !inner.contains(close))
            });
            let word: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
            (!bracketed || line.kind == LineKind::Sample) && !PLACEHOLDERS.contains(&word.as_str())
        },
    )
}
