//! The requirements of a spec-kit feature or a Kiro spec, as a delta.

use super::passage::{Passage, Requirement};
use crate::{
    base::text,
    formats::markdown::{self, Line, LineKind},
};

/// Where each of those tools keeps them, beside its tasks.
pub const FILES: [&str; 2] = ["requirements.md", "spec.md"];

const GROUPS: [&str; 4] = ["user story", "requirement", "用户故事", "需求"];
const LISTS: [&str; 4] = ["acceptance scenarios", "acceptance criteria", "验收场景", "验收标准"];

/// The name in `User Story 1 - Name (Priority: P1)` or `Requirement 1: Name`, or else the whole heading.
fn group_name<'a>(line: &Line<'a>) -> Option<&'a str> {
    let heading = text::folded(line.text);
    let is_numbered = |group| heading.strip_prefix(group).is_some_and(|rest| rest.trim().starts_with(char::is_numeric));
    line.level().filter(|_| GROUPS.into_iter().any(is_numbered))?;
    let name = line.text.trim_start_matches(|c: char| !c.is_numeric()).trim_start_matches(|c: char| !c.is_alphabetic());
    let name = name.split("(Priority").next().unwrap_or(name).trim();
    Some(if name.is_empty() { line.text } else { name })
}

fn requirement(name: &str, lines: &[Line], statement: &impl Fn(&str) -> String) -> Option<Requirement> {
    let opens_list = |line: &Line| LISTS.iter().any(|list| markdown::heading_name(line.text).starts_with(list));
    let (story, list) = lines.split_at(lines.iter().position(opens_list)?);
    let mut criteria = Vec::<(usize, String)>::new();
    for line in list[1..].iter().take_while(|line| line.level().is_none()).filter(|line| line.kind != LineKind::Blank) {
        match criteria.last_mut() {
            Some((indent, last)) if line.indent > *indent => last.extend([" ", line.text]),
            _ if line.kind == LineKind::Item => criteria.push((line.indent, line.text.to_owned())),
            _ => {}
        }
    }
    let story =
        story.iter().skip_while(|line| line.kind != LineKind::Text).take_while(|line| line.kind == LineKind::Text);
    let story = story.map(|line| line.text).collect::<Vec<_>>().join(" ");
    let story =
        story.strip_prefix("**").and_then(|labelled| labelled.split_once("**")).map_or(&*story, |(_, rest)| rest);
    let story = Some(story.trim_start_matches([':', '：', ' '])).filter(|story| !story.is_empty()).unwrap_or(name);
    let scenario = |((_, said), number): (&(usize, String), usize)| {
        Passage::scenario(&format!("{name} ({number})"), &format!("- {said}"))
    };
    let scenarios: Vec<_> = criteria.iter().zip(1..).map(scenario).collect();
    (!scenarios.is_empty()).then(|| Requirement { head: Passage::requirement(name, &statement(story)), scenarios })
}

/// Each user story or numbered requirement that lists scenarios or criteria. `statement` makes its story a rule.
pub fn delta(source: &str, statement: impl Fn(&str) -> String) -> Option<String> {
    let (lines, mut found) = (markdown::outline(source).lines, Vec::<Requirement>::new());
    for (at, line) in lines.iter().enumerate() {
        let Some(name) = group_name(line) else { continue };
        let name = if found.iter().any(|other| other.name() == name) { line.text } else { name };
        let length = lines[at + 1..].iter().take_while(|next| next.level().is_none() || next.level() > line.level());
        found.extend(requirement(name, &lines[at + 1..][..length.count()], &statement));
    }
    let texts: Vec<_> = found.iter().map(Requirement::text).collect();
    (!texts.is_empty()).then(|| format!("## ADDED Requirements\n\n{}\n", texts.join("\n\n")))
}
