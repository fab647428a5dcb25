//! The settings that a change began with. One that differs is a question, until it is put back or accepted.

mod lineage;
mod upstream;
mod values;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use self::{
    upstream::Upstream,
    values::{Pins, built_in_gates},
};
use super::{Change, Step, Workspace};
use crate::{
    base::{git, text, words::fill},
    formats::{questions::QuestionId, stage::Stage},
    model::{AnswerEffect, Choice, Question, QuestionKind},
};

pub fn of(workspace: &Workspace, stages: &[Rc<Stage>], format: u32) -> Pins {
    values::of(&workspace.config, stages, format)
}

fn then_and_now(change: &Change) -> [Pins; 2] {
    [values::masked(change.state.start.pins.clone()), of(change.workspace, &change.stages, change.state.format)]
}

/// Whether the step's checks are those that the change is pinned to.
pub fn is_as_pinned(step: Step) -> bool {
    let ([pinned, now], key) = (then_and_now(step.change), format!("{}/{}", step.key.stage(), step.definition.id));
    pinned.get(&key) == now.get(&key)
}

pub fn question(change: &Change) -> Option<Question> {
    question_against(change, None)
}

/// What came from the underlying branch is not asked about. `base` names that branch, where the caller knows it.
pub fn question_against(change: &Change, base: Option<&str>) -> Option<Question> {
    let [pinned, now] = then_and_now(change);
    let mut keys: BTreeSet<_> =
        pinned.keys().chain(now.keys()).filter(|key| pinned.get(*key) != now.get(*key)).collect();
    if !keys.is_empty()
        && let Ok(repository) = git::open(&change.workspace.project.root)
        && let Some(upstream) = Upstream::of(&repository, change, base)
    {
        keys.retain(|key| !upstream.brought(key, pinned.get(*key), now.get(*key)));
    }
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
    let id = QuestionId::Name(format!("settings-{:.6}", text::digest(format!("{changed:?}"))));
    let accept = Choice::new("accept", words.accept_settings, Some(AnswerEffect::Pin(changed)));
    // A finished change has nothing left to hold up.
    let reject = change.current_stage().map(|_| Choice::new("reject", words.reject_settings, Some(AnswerEffect::Stop)));
    Some(Question {
        id,
        kind: QuestionKind::Settings,
        title: fill(words.settings_changed, &[&keys.into_iter().cloned().collect::<Vec<_>>().join(", ")]),
        context,
        options: [accept].into_iter().chain(reject).collect(),
        ..Question::default()
    })
}
