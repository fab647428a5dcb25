//! Trying checks with no report from the agent: `check` and `complete-stage`.

use std::ops::ControlFlow::{Break, Continue};

use anyhow::Result;

use crate::{
    base::{
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        words::fill,
    },
    checks::{Assessment, Runs},
    engine::{Outcome, assess, call::Call, complete, present, settle},
    model::{QuestionKind, StepKey, Submission},
    prompt,
};

pub fn check(call: &mut Call) -> Result<Outcome> {
    let change = settle::settled(call)?;
    if change.current_stage().is_none() {
        return present::again(&change, Phrase::default(), &mut call.checkout);
    }
    let step = match assess::locate(call, &change)? {
        Continue(step) => step,
        Break(outcome) => return Ok(outcome),
    };
    let assessment = Assessment::of(step, (&Submission::default(), Runs::AsNeeded), &mut call.checkout, |kind| {
        !kind.needs_submission()
    })?;
    call.record_flaky(&change)?;
    let (words, questions) = (change.words(), change.obstacles());
    let outcome = if assessment.failures.is_empty() && questions.is_empty() {
        Outcome::about(&change, Some(step)).led_by(fill(words.checks_hold, &[step.id()]))
    } else {
        Outcome::refused(&change, Some(step), assessment.problems()).led_by(fill(words.checks_fail, &[step.id()]))
    };
    let outcome = if questions.is_empty() {
        outcome.then(words.when_done, prompt::done_command(step))
    } else {
        outcome.asking(&change, &questions)
    };
    Ok(outcome.warning(assessment.warnings))
}

/// All or nothing. A step that never began has changed nothing, so its work cannot be claimed this way.
pub fn complete_stage(call: &mut Call) -> Result<Outcome> {
    let mut change = call.begin()?;
    if let Some(stage) = call.stage(&change)?.filter(|&stage| change.is_complete(stage)) {
        return present::stage(&change, Some(stage), &mut call.checkout, None);
    }
    let (first, stage) = match assess::locate(call, &change)? {
        Continue(step) => (step.key.clone(), step.stage),
        Break(outcome) => return Ok(outcome),
    };
    settle::settle(&mut change, &mut call.checkout)?;
    let obstacles = change.obstacles();
    if obstacles
        .iter()
        .any(|question| question.kind != QuestionKind::Approval || question.step.as_ref() != Some(&first))
    {
        return Ok(Outcome::waiting(&change, &obstacles));
    }
    let others = change.steps_of(stage).filter(|step| step.is_pending() && *step.key != first).map(|step| step.key);
    let keys: Vec<_> = std::iter::once(&first).chain(others).cloned().collect();
    let (change, assessments) = assess::steps(call, change, &keys, (&Submission::default(), Runs::AsNeeded), |_| true)?;
    let Some(assessments) = assessments else { return assess::moved(&change, &first, &mut call.checkout) };
    let named = |(key, assessment): (&StepKey, &Assessment)| {
        let problems = assessment.problems().into_iter();
        problems
            .map(|problem| Problem { message: say!("{0}: {1}", key.id(), problem.message), ..problem })
            .collect::<Vec<_>>()
    };
    let failures: Vec<_> = keys.iter().zip(&assessments).flat_map(named).take(20).collect();
    if !failures.is_empty() {
        let refusal = Outcome::refused(&change, change.step(&first), failures).led_by(change.words().nothing_completed);
        return Ok(refusal.then(change.words().next, Invocation::run(first.stage())));
    }
    let warnings: Vec<_> = assessments.iter().flat_map(|assessment| assessment.warnings.clone()).collect();
    let steps = keys.into_iter().zip(assessments).collect();
    Ok(complete::complete(change, steps, (&Submission::default()).into(), &mut call.checkout)?.warning(warnings))
}
