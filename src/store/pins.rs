//! The settings that a change began with. One that differs is a question, until it is put back or accepted.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{Change, Workspace};
use crate::{
    base::{
        text,
        words::{Language, fill},
    },
    formats::{
        questions::QuestionId,
        stage::{Library, Rule, Stage, StepDefinition},
    },
    model::{AnswerEffect, Choice, Question, QuestionKind},
};

const REMOVED: &str = "no checks";

/// What is pinned: the settings, and each gate of the project's own stages that is not the built-in one.
pub fn of(workspace: &Workspace, stages: &[Rc<Stage>], format: u32) -> BTreeMap<String, String> {
    let mut pins = workspace.config.pins();
    for stage in stages.iter().filter(|stage| stage.own) {
        let (own, built_in) = (gates(stage), built_in_gates(&stage.name));
        pins.extend(built_in.keys().filter(|key| !own.contains_key(*key)).map(|key| (key.clone(), REMOVED.to_owned())));
        let then = if format == 1 { format_1_gates(&stage.name) } else { BTreeMap::new() };
        pins.extend(own.into_iter().filter(|(key, gate)| ![built_in.get(key), then.get(key)].contains(&Some(gate))));
    }
    pins
}

fn gates(stage: &Stage) -> BTreeMap<String, String> {
    stage
        .steps
        .iter()
        .filter_map(|step| Some((format!("{}/{}", stage.name, step.id), StepDefinition::gate(step)?)))
        .collect()
}

fn built_in_gates(stage: &str) -> BTreeMap<String, String> {
    Library::built_in(stage, Language::En).as_ref().map(gates).unwrap_or_default()
}

/// A format 1 journal pins only what differed from the built-in stages of its time, which lacked these checks.
fn format_1_gates(stage: &str) -> BTreeMap<String, String> {
    let Some(mut stage) = Library::built_in(stage, Language::En) else { return BTreeMap::new() };
    for step in &mut stage.steps {
        step.checks.retain(|check| !matches!(check.rule, Rule::Acceptance(_) | Rule::TaskFiles(_)));
    }
    gates(&stage)
}

pub fn question(change: &Change) -> Option<Question> {
    let (pinned, now) = (&change.state.start.pins, of(change.workspace, &change.stages, change.state.format));
    let keys: BTreeSet<_> = pinned.keys().chain(now.keys()).filter(|key| pinned.get(*key) != now.get(*key)).collect();
    if keys.is_empty() {
        return None;
    }
    let words = change.words();
    let value = |key: &String, value: Option<&String>| {
        let built_in = || built_in_gates(key.split_once('/')?.0).remove(key);
        text::line(&value.cloned().or_else(built_in).unwrap_or_else(|| words.not_set.to_owned()), 400)
    };
    let lines =
        keys.iter().map(|key| format!("{key}: {} → {}", value(key, pinned.get(*key)), value(key, now.get(*key))));
    let context = lines.collect::<Vec<_>>().join("\n");
    let changed: BTreeMap<_, _> = keys.iter().map(|&key| (key.clone(), now.get(key).cloned())).collect();
    Some(Question {
        id: QuestionId::Name(format!("settings-{:.6}", text::digest(format!("{changed:?}")))),
        kind: QuestionKind::Settings,
        title: fill(words.settings_changed, &[&keys.into_iter().cloned().collect::<Vec<_>>().join(", ")]),
        context,
        options: vec![
            Choice::new("accept", words.accept_settings, Some(AnswerEffect::Pin(changed))),
            Choice::new("reject", words.reject_settings, Some(AnswerEffect::Stop)),
        ],
        ..Question::default()
    })
}
