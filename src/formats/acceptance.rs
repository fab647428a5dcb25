//! Acceptance items, as a document's section lists them.

use serde::Serialize;

use super::markdown::{self, Line, LineKind};
use crate::base::text;

const USUAL_SECTION: &str = "Acceptance";
pub const MARKS: [(Need, [&str; 2]); 2] = [(Need::Kept, ["[kept]", "[保持]"]), (Need::Manual, ["[manual]", "[人工]"])];

/// What it takes to prove an item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Need {
    /// A test of its own that fails without the change.
    Shown,
    /// A passing test.
    Kept,
    /// The agent's account.
    Manual,
}

#[derive(Debug, Clone)]
pub struct Criterion {
    pub text: String,
    /// It follows the words, and not their case, emphasis, escapes or wrapping.
    pub key: String,
    pub need: Need,
}

impl Criterion {
    pub fn new(said: &str) -> Self {
        let words: String = text::folded(&markdown::unadorned(said)).split_whitespace().collect();
        let marked = MARKS.iter().find(|(_, marks)| marks.iter().any(|mark| words.contains(mark)));
        Self {
            text: said.trim().to_owned(),
            key: format!("{:.12}", text::digest(&words)),
            need: marked.map_or(Need::Shown, |(need, _)| *need),
        }
    }
}

/// The file and the section that `FILE#Section` names.
pub fn place(list: &str) -> (&str, &str) {
    list.split_once('#').unwrap_or((list, USUAL_SECTION))
}

fn is_scenario(line: &Line) -> bool {
    let name = markdown::heading_name(line.text);
    line.level().is_some() && (name.starts_with("scenario") || name.starts_with("场景"))
}

/// The section's scenarios, or else its outermost bullets and its table rows. Prose is no list.
pub fn read(source: &str, section: &str) -> Vec<Criterion> {
    let outline = markdown::outline(source);
    let lines = markdown::section(&outline.lines, &markdown::section_names(section)).unwrap_or_default();
    let has_scenarios = lines.iter().any(is_scenario);
    let (mut items, mut open) = (Vec::<String>::new(), None::<&Line>);
    for (at, line) in lines.iter().enumerate() {
        let is_under = |opening: &Line| match line.kind {
            LineKind::Heading(_) | LineKind::Row | LineKind::HeaderRow if opening.level().is_none() => false,
            _ if opening.level().is_some() => line.level().is_none(),
            LineKind::Item => line.indent > opening.indent + 1,
            _ => line.indent > opening.indent || lines[at - 1].kind != LineKind::Blank,
        };
        match (line.kind, items.last_mut()) {
            (LineKind::Blank, _) => {}
            (_, Some(last)) if open.is_some_and(is_under) => last.extend([" ", line.text]),
            _ if has_scenarios && !is_scenario(line) => open = None,
            (LineKind::Row, _) => {
                items.push(line.cells().filter(|cell| cell.parse::<u32>().is_err()).collect::<Vec<_>>().join(": "));
                open = None;
            }
            (kind, _) if has_scenarios || kind == LineKind::Item => {
                items.push(line.text.to_owned());
                open = Some(line);
            }
            _ => open = None,
        }
    }
    items.iter().filter(|item| !item.trim().is_empty()).map(|item| Criterion::new(item)).collect()
}
