//! Approved documents. One that is not approved as it stands is a question, so putting it back closes that.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{Change, Step, acceptance::AcceptanceList, deltas};
use crate::{
    base::{
        code::Code,
        files, limits,
        problem::Problem,
        project::Project,
        text,
        words::{fill, refusals},
    },
    formats::{
        markdown::{self, imprint},
        plan,
        questions::QuestionId,
        stage::{
            Rule,
            check::{ApprovedRule, DELTAS},
        },
    },
    model::{AnswerEffect, Choice, Question, QuestionKind},
};

/// Where this clone keeps the text that was approved, to show what changed since.
pub fn approved_copy(project: &Project, imprint: &str) -> PathBuf {
    project.runtime(format!("approved/{}", text::digest(imprint)))
}

/// The same for the text that was last sent back.
pub fn returned_copy(change: &Change, file: &str) -> PathBuf {
    change.workspace.project.runtime(format!("approved/returned-{}", text::digest(format!("{}/{file}", change.id()))))
}

/// The documents whose edits can open or close a question at this step.
pub fn watched(step: Step<'_>) -> impl Iterator<Item = &String> {
    enforced(step).flat_map(|(rule, _)| &rule.files).chain(step.change.state.approvals.keys())
}

/// A document's text as it counts for approval, which ticks and line endings do not affect.
pub fn approvable(change: &Change, file: &str) -> Option<String> {
    let source = files::read(&change.document(file), limits::DOCUMENT).ok()??.replace("\r\n", "\n");
    Some(markdown::without_ticks(&plan::cursor::without_ticks(source.trim_end())))
}

pub fn is_approved(change: &Change, file: &str) -> bool {
    let approved = change.state.approvals.get(file);
    approved.is_some_and(|approved| imprint::fits(approved, &approvable(change, file).unwrap_or_default()))
}

/// Why a document cannot be put to a person: it is missing, unreadable, or no more than a skeleton.
pub fn lack(change: &Change, file: &str) -> Option<Problem> {
    let has_content = |source: &str| {
        if imprint::is_markdown(file) {
            markdown::has_content(&markdown::outline(source).lines)
        } else {
            !source.trim().is_empty()
        }
    };
    let (code, state) = match files::read(&change.document(file), limits::DOCUMENT) {
        Ok(Some(source)) if has_content(&source) => return None,
        Ok(Some(_)) => (Code::IncompleteDocument, refusals().is_empty),
        Ok(None) => (Code::NoDocument, refusals().is_absent),
        Err(error) => return Some(error.into()),
    };
    let fix = if change.state.approvals.contains_key(file) {
        refusals().restore_approved
    } else {
        refusals().write_for_approval
    };
    Some(Problem::new(code, format!("{} {state}", change.shown(file)), fix))
}

/// What is wrong with the documents that were approved at earlier steps and are gone. Only the agent can mend that.
pub fn lost(step: Step) -> Vec<Problem> {
    stale(step).keys().filter_map(|file| lack(step.change, file)).collect()
}

/// The documents that earlier steps had approved, and that have changed since.
fn stale(step: Step<'_>) -> BTreeMap<String, (Step<'_>, &ApprovedRule)> {
    let change = step.change;
    if change.state.approvals.is_empty() || change.workspace.config.advises() {
        return BTreeMap::new();
    }
    let own: Vec<_> = enforced(step).flat_map(|(rule, if_exists)| asked(change, rule, if_exists)).collect();
    let mut earlier = in_force(change, Some(step));
    earlier.retain(|file, _| !own.contains(file) && !is_approved(change, file));
    earlier
}

/// The documents that a check asks to have approved in this change.
pub fn asked(change: &Change, rule: &ApprovedRule, if_exists: bool) -> Vec<String> {
    let is_due = |file: &String| change.document(file).exists() || !(if_exists || change.passed_over_writing(file));
    let named = |file: &String| if file == DELTAS { deltas::documents(change) } else { vec![file.clone()] };
    rule.files.iter().flat_map(named).filter(is_due).collect()
}

fn enforced(step: Step<'_>) -> impl Iterator<Item = (&ApprovedRule, bool)> {
    step.definition.checks.iter().filter_map(|check| match &check.rule {
        Rule::Approved(rule) if !check.advisory => Some((rule, check.if_exists)),
        _ => None,
    })
}

/// For each document whose approval is in force at this step, the step and check that asked for it.
pub fn in_force<'c>(change: &'c Change, at: Option<Step>) -> BTreeMap<String, (Step<'c>, &'c ApprovedRule)> {
    let mut in_force = BTreeMap::new();
    for step in Step::within(change, 0..change.places.len()) {
        for file in &step.definition.edits {
            in_force.remove(file.as_str());
        }
        if at.is_some_and(|at| at.key == step.key) {
            break;
        }
        for (rule, _) in enforced(step) {
            let mut approved = rule.files.clone();
            approved.retain(|file| change.state.approvals.contains_key(file));
            // A delta that was written after the approval needs one too.
            if !approved.is_empty() && rule.files.iter().any(|file| file == DELTAS) {
                approved.extend(deltas::documents(change));
            }
            in_force.extend(approved.into_iter().map(|file| (file, (step, rule))));
        }
    }
    in_force
}

pub(super) fn question(step: Step) -> Option<Question> {
    let (change, words) = (step.change, step.change.words());
    if change.workspace.config.advises() {
        return None;
    }
    let asked = || enforced(step).map(|(rule, if_exists)| (rule, asked(change, rule, if_exists)));
    let own: Vec<_> = asked().flat_map(|(_, files)| files).collect();
    let earlier = stale(step);
    let (files, (asker, rule), title): (Vec<_>, _, _) = match earlier.values().next() {
        Some(&origin) => (earlier.keys().cloned().collect(), origin, words.approve_again),
        None if own.iter().all(|file| is_approved(change, file)) => return None,
        None => (own, (step, asked().find(|(_, files)| !files.is_empty())?.0), words.approve),
    };
    if files.iter().any(|file| lack(change, file).is_some()) {
        return None;
    }
    let imprinted = |file: &String| Some((file.clone(), imprint::of(file, &approvable(change, file)?)));
    let imprints: BTreeMap<_, _> = files.iter().map(imprinted).collect::<Option<_>>()?;
    let meanings: BTreeMap<_, _> = imprints.iter().map(|(file, imprint)| (file, imprint::lasting(imprint))).collect();
    let before = asker.earlier().next_back().unwrap_or(asker);
    let first = asker.earlier().find(|other| other.stage == asker.stage).unwrap_or(asker);
    let back = |route: &Option<String>, default: Step| {
        Some(route.as_ref().and_then(|route| asker.route(route)).map_or(default.key, |step| step.key).clone())
    };
    let list = AcceptanceList::of_flow(change);
    Some(Question {
        id: QuestionId::Name(format!("approve-{:.6}", text::digest(format!("{meanings:?}")))),
        kind: QuestionKind::Approval,
        title: fill(title, &[&files.join(", ")]),
        context: if list.file.is_some_and(|list| files.iter().any(|file| Path::new(file).starts_with(list))) {
            list.tally(change)
        } else {
            String::new()
        },
        step: Some(asker.key.clone()),
        options: vec![
            Choice::new("approve", words.approve_option, Some(AnswerEffect::Approve(imprints))),
            Choice::new("revise", words.revise_option, None).back_to(back(&rule.revise, before)),
            Choice::new("redo", words.redo_option, None).back_to(back(&rule.redo, first)),
        ],
        ..Question::default()
    })
}
