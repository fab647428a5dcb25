//! Moving forward: `--done`, `--blocked` and `--skip`.

use std::ops::ControlFlow::{Break, Continue};

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::{fail, suggest},
        text,
        words::fill,
    },
    checks::{Assessment, Kind, verdict},
    engine::{Outcome, OutcomeKind, assess, call::Call, complete, escalate, present, settle},
    model::{Completion, Event, QuestionKind, StepKey, Submission},
    prompt,
    store::{Change, Step, Transaction},
};

/// A question about packages does not stop a new look, as they may have been removed.
fn waiting(change: &Change) -> Option<Outcome> {
    let questions = change.obstacles();
    let holds = questions.iter().any(|question| question.kind != QuestionKind::Packages);
    holds.then(|| Outcome::waiting(change, &questions).led_by(change.words().not_done_waiting))
}

fn validate(step: Step, submission: &Submission) -> Result<()> {
    if submission.no_change.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
        return fail(
            Code::NoReason,
            say!("`{0}` needs a reason", Invocation::flagged("no-change")),
            "Say why the step needs no edit.",
        );
    }
    match (&submission.verdict, step.definition.verdict_rule()) {
        (Some(_), None) => fail(
            Code::BadVerdict,
            format!("step `{}` takes no verdict", step.id()),
            say!("Leave out `{0}`.", Invocation::flagged("verdict")),
        ),
        (Some(verdict), Some(rule)) if !rule.all().contains(&verdict.as_str()) => fail(
            Code::BadVerdict,
            format!("`{}` is no verdict of this step", text::line(verdict, 80)),
            suggest(verdict, rule.all()),
        ),
        _ => Ok(()),
    }
}

pub fn submit(call: &mut Call, submission: &Submission) -> Result<Outcome> {
    report(call, submission, false)
}

pub fn block(call: &mut Call, reason: &str) -> Result<Outcome> {
    report(call, &Submission { output: Some(reason.to_owned()), ..Submission::default() }, true)
}

fn report(call: &mut Call, submission: &Submission, blocked: bool) -> Result<Outcome> {
    let mut change = call.begin()?;
    let step = match assess::locate(call, &change)? {
        Continue(step) => step,
        Break(outcome) => return Ok(outcome),
    };
    validate(step, submission)?;
    if let Some(outcome) = waiting(&change) {
        return Ok(outcome);
    }
    let (key, is_adverse) = (step.key.clone(), verdict::is_adverse(step, submission));
    settle::settle(&mut change, &mut call.checkout)?;
    // An adverse review needs no passing tests, only an honest reviewer and a written report.
    let wanted = |kind: &dyn Kind| !is_adverse || kind.binds_reviewer();
    let (change, assessments) = assess::steps(call, change, std::slice::from_ref(&key), submission, wanted)?;
    let (Some(assessment), Some(step)) = (assessments.and_then(|mut all| all.pop()), change.step(&key)) else {
        return assess::moved(&change, &key, &mut call.checkout);
    };
    if let Some(outcome) = step.definition.reads_tree().then(|| waiting(&change)).flatten() {
        return Ok(outcome);
    }
    let outcome = if blocked || !assessment.failures.is_empty() {
        refuse(change, &key, submission, &assessment, blocked)?
    } else if is_adverse {
        escalate::review(change, &key, submission, &mut call.checkout)?
    } else {
        complete::complete(change, vec![(key, assessment.evidence)], submission, &mut call.checkout)?
    };
    Ok(outcome.warning(assessment.warnings))
}

fn refuse(
    mut change: Transaction,
    key: &StepKey,
    submission: &Submission,
    assessment: &Assessment,
    blocked: bool,
) -> Result<Outcome> {
    let words = change.words();
    let asks = blocked || !assessment.unplanned.is_empty();
    let counted = !asks && !change.known_step(key)?.definition.autonomous;
    change.record(Event::Refused {
        step: key.clone(),
        checks: assessment.failed(),
        submission: submission.clone(),
        counted,
    });
    let step = change.known_step(key)?;
    let (attempts, allowed) = (step.state().attempts, step.definition.attempts());
    let question = if blocked {
        Some(escalate::blocked(step, submission, assessment.failed()))
    } else if asks {
        Some(escalate::packages(step, &assessment.unplanned))
    } else {
        (counted && attempts >= allowed).then(|| escalate::stuck(step, assessment.failed()))
    };
    let count =
        if counted { fill(words.attempt, &[&attempts.to_string(), &allowed.to_string()]) } else { String::new() };
    let failures = if blocked { Vec::new() } else { assessment.problems() };
    let refusal = Outcome::refused(&change, Some(step), failures).led_by(fill(words.not_done, &[step.id(), &count]));
    let outcome = match &question {
        Some(question) if asks => {
            refusal.ending_as(OutcomeKind::Waiting).asking(&change, std::slice::from_ref(question))
        }
        Some(question) => refusal.asking(&change, std::slice::from_ref(question)),
        None => refusal.then(words.send_again, prompt::done_command(step)),
    };
    if let Some(question) = question {
        change.record(Event::Asked { question });
    }
    change.save().map(|()| outcome)
}

pub fn skip(call: &mut Call, output: Option<String>) -> Result<Outcome> {
    let mut change = call.begin()?;
    let step = match assess::locate(call, &change)? {
        Continue(step) => step,
        Break(outcome) => return Ok(outcome),
    };
    if !step.definition.optional {
        let fix = say!("Do it, then: `{0}`", prompt::done_command(step));
        return fail(Code::RequiredStep, format!("step `{}` is required, and cannot be skipped", step.id()), fix);
    }
    if let Some(outcome) = waiting(&change) {
        return Ok(outcome);
    }
    let (stage, said) = (step.stage, fill(change.words().step_skipped, &[step.id()]));
    let submission = Submission { output, ..Submission::default() };
    change.record(Event::Skipped(Completion {
        step: step.key.clone(),
        submission,
        tasks: step.task_keys(),
        ..Completion::default()
    }));
    Ok(present::conclude(change, Some(stage), &mut call.checkout)?.led_by(said))
}
