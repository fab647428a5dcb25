//! A step's checks in words, for its prompt.

use super::document;
use crate::{
    base::{
        invocation::Invocation,
        phrase::{Phrase, say},
        text,
        words::fill,
    },
    formats::{
        plan::Section,
        stage::{
            Rule,
            check::{Expect, SINCE_COMMIT, TEST_FILES},
        },
    },
    run,
    store::{Change, Step},
};

pub fn checks(change: &Change, slot: &Step) -> Option<Phrase> {
    let words = change.words();
    let phrases: Vec<_> = change
        .checks(slot)
        .iter()
        .filter_map(|check| {
            let phrase = rule(change, &check.rule)?;
            Some(if check.advisory { say!(words.check_advisory, phrase) } else { phrase })
        })
        .collect();
    let lead = if change.workspace.config.advises() { words.advised } else { words.checked };
    (!phrases.is_empty()).then(|| say!(lead, Phrase::join(phrases, words.semicolon)))
}

fn rule(change: &Change, rule: &Rule) -> Option<Phrase> {
    let (words, config) = (change.words(), &change.workspace.config);
    let files = |globs: &[String]| match globs {
        [all] if all == "**" => words.files.to_owned(),
        [tests] if tests == TEST_FILES => words.test_files.to_owned(),
        _ => change.glob_names(globs),
    };
    Some(
        match rule {
            Rule::Command(rule) if config.is_off(&rule.name) => return None,
            Rule::Command(rule) => {
                let Some(command) = config.command(&rule.name) else {
                    return Some(say!(
                        words.check_no_command,
                        &rule.name,
                        Invocation::set(&format!("commands.{}", rule.name)).blank("command")
                    ));
                };
                let phrase = if rule.expect == Expect::Fail { words.check_fails } else { words.check_passes };
                let took = run::last_duration(&change.workspace.project, &rule.name);
                let took = took.map(|milliseconds| fill(words.last_took, &[&text::duration(milliseconds)]));
                fill(phrase, &[&text::line(&command.run, 120)]) + &took.unwrap_or_default()
            }
            Rule::Document(rule) if rule.sections.is_empty() => fill(words.check_written, &[&rule.file]),
            Rule::Document(rule) => {
                let headings: Vec<_> =
                    rule.sections.iter().map(|section| document::heading(section, config.language)).collect();
                fill(words.check_sections, &[&rule.file, &headings.join(words.comma)])
            }
            Rule::Plan(rule) if rule.require.is_empty() => words.check_plan.to_owned(),
            Rule::Plan(rule) => {
                let names = rule
                    .require
                    .iter()
                    .filter_map(|name| Section::named(name))
                    .map(|section| words.task_section(section));
                fill(words.check_plan_sections, &[&names.collect::<Vec<_>>().join(words.comma)])
            }
            Rule::Changed(rule) => fill(words.check_changed, &[&files(&rule.globs)]),
            Rule::Unchanged(rule) if !rule.markers.is_empty() => fill(words.check_markers, &[&rule.markers.join("/")]),
            Rule::Unchanged(rule) if rule.since.as_deref() == Some(SINCE_COMMIT) => {
                fill(words.check_committed, &[&files(&rule.globs)])
            }
            Rule::Unchanged(rule) => fill(words.check_unchanged, &[&files(&rule.globs)]),
            Rule::Dependencies(_) => words.check_dependencies.to_owned(),
            Rule::Approved(rule) => fill(words.check_approved, &[&rule.files.join(words.comma)]),
            Rule::Verdict(_) => words.check_verdict.to_owned(),
            Rule::Scenarios(rule) if rule.defined => words.check_scenario_exists.to_owned(),
            Rule::Scenarios(_) => words.check_scenarios.to_owned(),
        }
        .into(),
    )
}
