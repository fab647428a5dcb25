//! Trying checks with no report from the agent: `check` and `complete-stage`.

use std::ops::ControlFlow::{Break, Continue};

use anyhow::Result;

use super::{
    Outcome,
    advance::{assess, locate, moved},
    complete::complete,
    settle, show,
};
use crate::{
    base::{invocation::Invocation, phrase::say, problem::Problem, words::fill},
    checks::{Assessment, Inspection},
    formats::stage::Rule,
    model::{QuestionKind, Submission},
    prompt,
    run::Checkout,
    store::{Change, Step},
};

pub fn check(change: Change) -> Result<Outcome> {
    let checkout = &mut Checkout::new(change.workspace);
    let mut change = settle::settled(change, checkout)?;
    change.unlock();
    if change.current_stage().is_none() {
        return Ok(show::present(&change, None, checkout, None)?.recorded());
    }
    let slot = match locate(&change, None, None, checkout)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    if let Some(question) = change.settings_question() {
        return Ok(Outcome::waiting(&change, &[question]));
    }
    let inspection = Inspection { change: &change, slot: &slot, submission: &Submission::default(), reuse: true };
    let assessment = inspection.assess(checkout, |rule| !matches!(rule, Rule::Verdict(_)))?;
    let (words, questions) = (change.words(), change.obstacles());
    let outcome = if assessment.failures.is_empty() && questions.is_empty() {
        Outcome::about(&change, Some(&slot)).led_by(fill(words.checks_hold, &[slot.id()]))
    } else {
        Outcome::refused(&change, Some(&slot), assessment.problems()).led_by(fill(words.checks_fail, &[slot.id()]))
    };
    let outcome = if questions.is_empty() {
        outcome.then(words.when_done, prompt::done_command(&change, &slot))
    } else {
        outcome.asking(&change, &questions)
    };
    Ok(outcome.warning(assessment.warnings))
}

/// All or nothing. A step that never began has changed nothing, so its work cannot be claimed this way.
pub fn complete_stage(change: Change, stage: Option<usize>) -> Result<Outcome> {
    let checkout = &mut Checkout::new(change.workspace);
    if stage.is_some_and(|stage| change.is_complete(stage)) {
        return show::present(&change, stage, checkout, None);
    }
    let first = match locate(&change, stage, None, checkout)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    let change = settle::settled(change, checkout)?;
    if change
        .obstacles()
        .iter()
        .any(|question| question.kind != QuestionKind::Approval || question.step.as_ref() != Some(&first.key))
    {
        return Ok(Outcome::waiting(&change, &change.obstacles()));
    }
    let others = change.slots_of(first.stage).iter().filter(|slot| change.is_pending(slot) && slot.key != first.key);
    let slots: Vec<_> = std::iter::once(&first).chain(others).cloned().collect();
    let (mut change, assessments) = assess(change, &slots, &Submission::default(), checkout, |_| true)?;
    let Some(assessments) = assessments
        .filter(|_| slots.iter().all(|slot| change.slot(&slot.key).is_some_and(|now| now.tasks == slot.tasks)))
    else {
        return moved(&change, &first, checkout);
    };
    let named = |(slot, assessment): (&Step, &Assessment)| {
        let problems = assessment.problems().into_iter();
        problems
            .map(|problem| Problem { message: say!("{0}: {1}", slot.id(), problem.message), ..problem })
            .collect::<Vec<_>>()
    };
    let failures: Vec<_> = slots.iter().zip(&assessments).flat_map(named).take(20).collect();
    if !failures.is_empty() {
        let next = Invocation::run(change.stage_name(&first));
        return Ok(Outcome::refused(&change, Some(&first), failures)
            .led_by(change.words().nothing_completed)
            .then(change.words().next, next));
    }
    let warnings: Vec<_> = assessments.iter().flat_map(|assessment| assessment.warnings.clone()).collect();
    let steps = slots.into_iter().zip(assessments.into_iter().map(|assessment| assessment.evidence)).collect();
    Ok(complete(&mut change, steps, &Submission::default(), checkout)?.warning(warnings))
}
