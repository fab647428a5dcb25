//! What `OpenSpec`'s strict validation wants of a requirement: what one lacks, and how to write one that passes.

use super::{
    file::unfenced,
    passage::{Passage, Requirement},
};
use crate::base::{
    text,
    words::{Words, fill, refusals},
};

/// In UTF-16 units, as JavaScript counts.
const LONGEST_STATEMENT: usize = 500;
/// Leaves room for the words that make a goal a rule.
const LONGEST_OPENING: usize = 450;

const TRIGGERS: [&str; 2] = ["WHEN", "GIVEN"];
const OUTCOMES: [&str; 1] = ["THEN"];

fn is_rule(statement: &str) -> bool {
    ["SHALL", "MUST"].iter().any(|word| text::mentions(statement, word))
}

/// Fenced code does not count, and nor does a line such as `**Priority**: high`.
fn is_too_long(statement: &str) -> bool {
    let is_labelled = |line: &str| {
        line.strip_prefix("**").and_then(|rest| rest.split_once("**:")).is_some_and(|(label, _)| !label.contains('*'))
    };
    let lines = unfenced(statement).map(|(.., line)| line.trim()).filter(|line| !line.is_empty() && !is_labelled(line));
    lines.collect::<Vec<_>>().join("\n").encode_utf16().count() > LONGEST_STATEMENT
}

/// A step's word is in capitals, or else bold.
fn has_step(scenario: &Passage, steps: &[&str]) -> bool {
    unfenced(&scenario.body).any(|(.., line)| {
        let bold = line.to_ascii_uppercase().replace("__", "**").replace(":**", "**");
        line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| steps.contains(&word))
            || steps.iter().any(|step| bold.contains(&format!("**{step}**")))
    })
}

pub fn has_steps(scenario: &Passage) -> bool {
    has_step(scenario, &TRIGGERS) && has_step(scenario, &OUTCOMES)
}

/// Gives a scenario its WHEN and THEN, if its outcome is plain: it has a THEN, or it is one line.
pub fn add_steps(scenario: &mut Passage, words: &Words) {
    let said = scenario.body.trim();
    let outcome = match (has_step(scenario, &OUTCOMES), said.lines().count()) {
        (true, _) => said.to_owned(),
        (false, 1) => format!("- **THEN** {}", ["- ", "* ", "+ "].into_iter().fold(said, str::trim_prefix)),
        (false, _) => return,
    };
    scenario.body = format!("\n- **WHEN** {}\n{outcome}", words.spec_trigger);
}

/// As much of a goal as a statement can hold, up to the end of a sentence or a word if there is one.
fn opening(goal: &str) -> &str {
    let mut units = 0;
    let room = goal.find(|c: char| {
        units += c.len_utf16();
        units > LONGEST_OPENING
    });
    let most = &goal[..room.unwrap_or(goal.len())];
    let end = |mark: &str| most.rfind(mark).map(|at| at + mark.len());
    &most[..end(". ").max(end("。")).or_else(|| end(" ")).unwrap_or(most.len())]
}

/// A goal as a requirement's statement. What is too much for one follows on a labelled line.
pub fn statement(words: &Words, goal: &str) -> String {
    let rule = |goal: &str| {
        if is_rule(goal) && goal.starts_with(char::is_alphanumeric) {
            goal.to_owned()
        } else {
            fill(words.spec_statement, &[goal])
        }
    };
    let goal = text::line(goal, 4000);
    let whole = rule(&goal);
    if !is_too_long(&whole) {
        return whole;
    }
    let (opening, rest) = goal.split_at(opening(&goal).len());
    format!("{}\n\n**{}**: {rest}", rule(opening.trim_end()), words.spec_continued)
}

/// Matters of style count only where `OpenSpec` itself will read the requirement.
pub fn lacks(requirement: &Requirement, is_for_openspec: bool) -> Vec<&'static str> {
    let Requirement { head, scenarios } = requirement;
    let is_labelled = |scenario: &&Passage| scenario.heading.to_lowercase().contains("scenario:");
    let all = [
        (!is_rule(&head.body), refusals().lacks_rule),
        (scenarios.iter().all(|scenario| scenario.body.is_empty()), refusals().lacks_scenario),
        (is_for_openspec && !scenarios.iter().filter(is_labelled).all(has_steps), refusals().lacks_steps),
        (is_for_openspec && is_too_long(&head.body), refusals().lacks_brevity),
    ];
    all.into_iter().filter_map(|(is_lacking, lack)| is_lacking.then_some(lack)).collect()
}
