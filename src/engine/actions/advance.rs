//! Moving forward: `--done`, `--blocked` and `--skip`.

use std::{
    fs,
    ops::ControlFlow::{Break, Continue},
};

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::{fail, suggest},
        syntax, text,
        words::fill,
    },
    checks::{Assessment, Kind, Runs, verdict},
    engine::{Outcome, OutcomeKind, assess, call::Call, complete, escalate, present, settle},
    model::{CheckId, Completion, Event, QuestionKind, StepKey, Submission},
    prompt,
    run::Checkout,
    store::{Change, Step, Transaction, sightings::Subject},
};

const MOST_RECORDED_TESTS: usize = 20;

/// A question about packages or tests does not stop a new look, as they may have been put back.
fn waiting(change: &Change) -> Option<Outcome> {
    let questions = change.obstacles();
    let holds =
        questions.iter().any(|question| ![QuestionKind::Packages, QuestionKind::Tests].contains(&question.kind));
    holds.then(|| Outcome::waiting(change, &questions).led_by(change.words().not_done_waiting))
}

fn validate(step: Step, submission: &Submission) -> Result<()> {
    let reasons = [
        ("no-change", &submission.no_change, "Say why the step needs no edit."),
        ("tests-changed", &submission.tests_changed, "Say why the old tests had to change."),
    ];
    if let Some((flag, _, fix)) =
        reasons.iter().find(|(_, reason, _)| reason.as_ref().is_some_and(|reason| reason.trim().is_empty()))
    {
        return fail(Code::NoReason, say!("`{0}` needs a reason", Invocation::flagged(flag)), *fix);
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
    report(call, submission, None)
}

pub fn block(call: &mut Call, reason: &str) -> Result<Outcome> {
    report(call, &Submission { output: Some(reason.to_owned()), ..Submission::default() }, Some(reason))
}

fn report(call: &mut Call, submission: &Submission, blocked: Option<&str>) -> Result<Outcome> {
    let mut change = call.begin()?;
    let step = match assess::locate(call, &change)? {
        Continue(step) => step,
        Break(outcome) => return Ok(outcome),
    };
    validate(step, submission)?;
    if let Some(outcome) = waiting(&change) {
        return Ok(outcome);
    }
    // A waiver completes the step with what the agent last reported of it, and not with its reason for being blocked.
    let earlier =
        step.state().submitted.clone().filter(|earlier| blocked.is_some() && !verdict::is_adverse(step, earlier));
    let submission = &earlier.unwrap_or_else(|| submission.clone());
    let (key, is_adverse, attempts) = (step.key.clone(), verdict::is_adverse(step, submission), step.state().attempts);
    settle::settle(&mut change, &mut call.checkout)?;
    // An adverse review needs no passing tests, only an honest reviewer and a written report.
    let wanted = |kind: &dyn Kind| !is_adverse || kind.binds_reviewer();
    let runs = if blocked.is_some() { Runs::Never } else { Runs::AsNeeded };
    let (change, assessments) = assess::steps(call, change, std::slice::from_ref(&key), (submission, runs), wanted)?;
    let (Some(assessment), Some(step)) = (assessments.and_then(|mut all| all.pop()), change.step(&key)) else {
        return assess::moved(&change, &key, &mut call.checkout);
    };
    if step.definition.reads_tree()
        && let Some(outcome) = assess::without_document(call, &change)?.or_else(|| waiting(&change))
    {
        return Ok(outcome);
    }
    let warnings = assessment.warnings.clone();
    let outcome = if blocked.is_some() || !assessment.failures.is_empty() {
        let work = work_digest(step, &assessment, &mut call.checkout);
        // Callers are told to send a call again while it waits for a run. A claim of work that was never done still counts.
        let is_sent_again = assessment.has_failed_run || step.state().attempts > attempts;
        let is_repeat =
            is_sent_again && step.state().attempts > 0 && work.is_some() && step.state().refused_work == work;
        refuse(change, &key, submission, &assessment, &Refusal { blocked, is_repeat, work })?
    } else if is_adverse {
        escalate::review(change, &key, submission, &mut call.checkout)?
    } else {
        complete::complete(change, vec![(key, assessment)], submission.into(), &mut call.checkout)?
    };
    Ok(outcome.warning(warnings))
}

/// Stands for all that a refusal was about: the work tree, the change's documents, and the checks that failed.
fn work_digest(step: Step, assessment: &Assessment, checkout: &mut Checkout) -> Option<String> {
    let tree = step.definition.reads_tree().then(|| checkout.fingerprint().ok())??;
    let content = |file: &String| fs::read(step.change.document(file)).map(text::digest).ok();
    let documents: Vec<_> = step.change.documents().iter().map(content).collect();
    Some(text::digest(syntax::json(&(tree, documents, assessment.failed()))))
}

#[derive(Default)]
pub struct Refusal<'a> {
    /// The agent's reason, if it reports the step as blocked.
    blocked: Option<&'a str>,
    /// The same work was refused before, and that cost an attempt.
    is_repeat: bool,
    work: Option<String>,
}

pub fn refuse(
    mut change: Transaction,
    key: &StepKey,
    submission: &Submission,
    assessment: &Assessment,
    &Refusal { blocked, is_repeat, ref work }: &Refusal,
) -> Result<Outcome> {
    let words = change.words();
    let is_held = assessment.weighing.is_some() || !assessment.conflicts.is_empty();
    let asks = blocked.is_some() || !assessment.unplanned.is_empty() || is_held;
    let step = change.known_step(key)?;
    // Honest work changes tests, so neither hearing of that nor first saying why costs an attempt.
    let is_told = assessment.failed() == [CheckId::old_tests()] && !step.state().was_told;
    let is_telling = submission.tests_changed.is_some()
        && !step.state().was_told
        && step.state().submitted.as_ref().is_none_or(|sent| sent.tests_changed.is_none());
    let is_attempt = !(asks || step.definition.autonomous || is_told || is_telling);
    let counted = is_attempt && !is_repeat;
    if let Some(explanation) = &assessment.explanation {
        change.record(Event::Explained(explanation.clone()));
    }
    change.record(Event::Refused {
        step: key.clone(),
        checks: assessment.failed(),
        failing: assessment.waiver.tests.iter().take(MOST_RECORDED_TESTS).cloned().collect(),
        submission: submission.clone(),
        counted,
        work: work.clone(),
    });
    let problems = assessment.problems();
    change.note_trouble(
        Subject::Refusal(key.clone()),
        problems.iter().filter(|problem| problem.code != Code::NotRun).map(Into::into).collect(),
    );
    let step = change.known_step(key)?;
    let (attempts, allowed) = (step.state().attempts, step.definition.attempts());
    let questions = match (blocked, &assessment.weighing) {
        (Some(reason), _) => vec![escalate::blocked(step, reason, assessment.waiver.clone())],
        (None, Some(weighing)) => vec![escalate::tests(step, weighing)],
        (None, None) if is_held => assessment.conflicts.iter().map(|it| escalate::conflict(step, it)).collect(),
        (None, None) if asks => vec![escalate::packages(step, &assessment.unplanned)],
        (None, None) if counted && attempts >= allowed => vec![escalate::stuck(step, assessment.waiver.clone())],
        (None, None) => Vec::new(),
    };
    let count =
        if is_attempt { fill(words.attempt, &[&attempts.to_string(), &allowed.to_string()]) } else { String::new() };
    let mut failures = if blocked.is_some() || assessment.weighing.is_some() { Vec::new() } else { problems };
    failures.retain(|problem| problem.code != Code::SpecConflict);
    let lead = if blocked.is_none() && is_held && failures.is_empty() { words.held_for_user } else { words.not_done };
    let refusal = Outcome::refused(&change, Some(step), failures).led_by(fill(lead, &[step.id(), &count]));
    let outcome = match &questions[..] {
        [] => refusal.then(words.send_again, prompt::done_command(step)),
        _ if asks => refusal.ending_as(OutcomeKind::Waiting).asking(&change, &questions),
        _ => refusal.asking(&change, &questions),
    };
    for question in questions {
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
    change.record(Event::Skipped(Box::new(Completion {
        step: step.key.clone(),
        submission,
        tasks: step.task_keys(),
        ..Completion::default()
    })));
    Ok(present::conclude(change, Some(stage), &mut call.checkout)?.led_by(said))
}
