//! Questions that follow from how things stand: an unapproved document, or a setting that differs from its pin.
//! They are never stored, so putting the file back closes them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    rc::Rc,
};

use super::{Change, Step, Workspace};
use crate::{
    base::{
        files, limits,
        project::Project,
        text,
        words::{Language, fill},
    },
    formats::{
        plan,
        questions::QuestionId,
        stage::{Library, Rule, Stage, StepDefinition, check::ApprovedRule},
    },
    model::{AnswerEffect, Choice, Question, QuestionKind},
};

const REMOVED: &str = "no checks";

/// What is pinned: the settings, and each gate of the project's own stages that is not the built-in one.
pub fn pins(workspace: &Workspace, stages: &[Rc<Stage>]) -> BTreeMap<String, String> {
    let mut pins = workspace.config.pins();
    for stage in stages.iter().filter(|stage| stage.own) {
        let (own, built_in) = (gates(stage), built_in_gates(&stage.name));
        pins.extend(built_in.keys().filter(|key| !own.contains_key(*key)).map(|key| (key.clone(), REMOVED.to_owned())));
        pins.extend(own.into_iter().filter(|(key, gate)| built_in.get(key) != Some(gate)));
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

/// Where this clone keeps the text that was approved, to show what changed since.
pub fn approved_copy(project: &Project, digest: &str) -> PathBuf {
    project.runtime(format!("approved/{}", text::digest(digest)))
}

impl Change<'_> {
    /// Every open question: the recorded ones, then those that stand.
    pub fn questions(&self) -> Vec<Question> {
        if self.state.abandoned || self.current_stage().is_none() {
            return self.state.questions.iter().filter(|_| !self.state.abandoned).cloned().collect();
        }
        let standing =
            self.settings_question().into_iter().chain(self.current().and_then(|slot| self.approval_question(slot)));
        self.state.questions.iter().cloned().chain(standing).collect()
    }

    /// The questions that hold up the current step. One about another task does not, while this one is run alone.
    pub fn obstacles(&self) -> Vec<Question> {
        let current = self.current();
        let alone = current.filter(|slot| self.tasks(slot).any(|task| Some(&task.key) == self.state.focus.as_ref()));
        let elsewhere = |question: &Question| {
            let held = question.step.as_ref().and_then(|key| self.slot(key));
            alone.zip(held).is_some_and(|(alone, held)| !held.tasks.is_empty() && held.tasks != alone.tasks)
        };
        self.questions().into_iter().filter(|question| !elsewhere(question)).collect()
    }

    pub fn settings_question(&self) -> Option<Question> {
        let (pinned, now) = (&self.state.start.pins, pins(self.workspace, &self.stages));
        let keys: BTreeSet<_> =
            pinned.keys().chain(now.keys()).filter(|key| pinned.get(*key) != now.get(*key)).collect();
        if keys.is_empty() {
            return None;
        }
        let words = self.words();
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

    /// A document's text as it counts for approval, which ticks and line endings do not affect.
    pub fn approvable(&self, file: &str) -> Option<String> {
        let source = files::read(&self.document(file), limits::DOCUMENT).ok()??.replace("\r\n", "\n");
        Some(plan::without_ticks(source.trim_end()))
    }

    pub fn is_approved(&self, file: &str) -> bool {
        self.state
            .approvals
            .get(file)
            .is_some_and(|digest| text::digest(self.approvable(file).unwrap_or_default()) == *digest)
    }

    /// For each document whose approval is in force at this step, the step and check that asked for it.
    pub fn approvals_in_force(&self, at: Option<&Step>) -> BTreeMap<&str, (&Step, &ApprovedRule)> {
        let mut in_force = BTreeMap::new();
        for slot in &self.slots {
            let (step, reached) = (self.step(slot), at.is_some_and(|at| at.key == slot.key));
            for file in &step.edits {
                in_force.remove(file.as_str());
            }
            if reached {
                break;
            }
            for check in step.checks.iter().filter(|check| !check.advisory) {
                if let Rule::Approved(rule) = &check.rule {
                    let approved = rule.files.iter().filter(|file| self.state.approvals.contains_key(*file));
                    in_force.extend(approved.map(|file| (file.as_str(), (slot, rule))));
                }
            }
        }
        in_force
    }

    fn approval_question(&self, slot: &Step) -> Option<Question> {
        if self.workspace.config.advises() {
            return None;
        }
        let words = self.words();
        let checks = self.checks(slot);
        let asked = checks.iter().filter(|check| !check.advisory).filter_map(|check| match &check.rule {
            Rule::Approved(rule) => Some(rule),
            _ => None,
        });
        let asked: Vec<_> = asked.collect();
        let own: Vec<_> = asked.iter().flat_map(|rule| &rule.files).map(String::as_str).collect();
        let mut earlier = self.approvals_in_force(Some(slot));
        earlier.retain(|file, _| !own.contains(file) && !self.is_approved(file));
        let (files, (asker, rule), title) = match earlier.values().next() {
            Some(&origin) => (earlier.keys().copied().collect(), origin, words.approve_again),
            None if own.iter().all(|file| self.is_approved(file)) => return None,
            None if !own.iter().all(|file| self.document(file).exists()) => return None,
            None => (own, (slot, asked[0]), words.approve),
        };
        let digest = |file: &&str| ((*file).to_owned(), text::digest(self.approvable(file).unwrap_or_default()));
        let digests: BTreeMap<_, _> = files.iter().map(digest).collect();
        let before = self.slots[..self.position(asker)].last().unwrap_or(asker);
        let back = |route: &Option<String>, default: &Step| {
            Some(route.as_ref().and_then(|route| self.route(asker, route)).unwrap_or(default).key.clone())
        };
        Some(Question {
            id: QuestionId::Name(format!("approve-{:.6}", text::digest(format!("{digests:?}")))),
            kind: QuestionKind::Approval,
            title: fill(title, &[&files.join(", ")]),
            step: Some(asker.key.clone()),
            options: vec![
                Choice::new("approve", words.approve_option, Some(AnswerEffect::Approve(digests))),
                Choice::new("revise", words.revise_option, None).back_to(back(&rule.revise, before)),
                Choice::new("redo", words.redo_option, None).back_to(back(&rule.redo, &self.slots_of(asker.stage)[0])),
            ],
            ..Question::default()
        })
    }
}
