//! Moving forward: `--done`, `--blocked` and `--skip`.

use std::ops::{
    ControlFlow,
    ControlFlow::{Break, Continue},
};

use anyhow::Result;

use super::{Outcome, OutcomeKind, complete::complete, escalate, settle, show};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::{fail, suggest},
        text,
        words::fill,
    },
    checks::{Assessment, Inspection},
    formats::stage::Rule,
    model::{Completion, Event, QuestionKind, Submission},
    prompt,
    run::Checkout,
    store::{Change, Step},
};

/// The step that a request means, or the outcome that answers it without doing anything.
pub(super) fn locate(
    change: &Change,
    stage: Option<usize>,
    named: Option<&str>,
    checkout: &mut Checkout,
) -> Result<ControlFlow<Outcome, Step>> {
    let stage = change.stage_or_current(stage);
    let name = &change.stages[stage].name;
    let key = named.map(|id| format!("{name}/{id}"));
    let is_done = |key: &String| {
        change.slot(key).map_or_else(
            || change.state.steps.get(key).is_some_and(|step| step.record.is_some()),
            |slot| !change.is_pending(slot),
        )
    };
    if let Some(key) = key.as_ref().filter(|key| is_done(key)) {
        return Ok(Break(
            show::present(change, None, checkout, None)?.recorded().led_by(fill(change.words().already_done, &[key])),
        ));
    }
    if let Some(refusal) = show::out_of_order(change, stage).or_else(|| show::without_plan(change, stage)) {
        return Ok(Break(refusal));
    }
    let Some(slot) = change.next_in(stage) else {
        return fail(
            Code::NothingPending,
            format!("stage {name} has no pending step"),
            say!("See what is next: `{0}`", Invocation::resume()),
        );
    };
    if let Some(id) = named.filter(|id| *id != slot.id() && *id != change.step(slot).id) {
        let message = format!("the current step is `{}`, not `{}`", slot.id(), text::line(id, 80));
        return fail(Code::WrongStep, message, say!("Read it first: `{0}`", Invocation::run(name)));
    }
    let blockers = show::blockers(change);
    Ok(if blockers.is_empty() { Continue(slot.clone()) } else { Break(Outcome::held(change, blockers)) })
}

/// A question about packages does not stop a new look, as they may have been removed.
fn waiting(change: &Change) -> Option<Outcome> {
    let questions = change.obstacles();
    let holds = questions.iter().any(|question| question.kind != QuestionKind::Packages);
    holds.then(|| Outcome::waiting(change, &questions).led_by(change.words().not_done_waiting))
}

fn validate(change: &Change, slot: &Step, submission: &Submission) -> Result<()> {
    if submission.no_change.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
        return fail(
            Code::NoReason,
            say!("`{0}` needs a reason", Invocation::flagged("no-change")),
            "Say why the step needs no edit.",
        );
    }
    match (&submission.verdict, change.verdict_rule(slot)) {
        (Some(_), None) => fail(
            Code::BadVerdict,
            format!("step `{}` takes no verdict", slot.id()),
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

/// Evaluates the steps without holding the lock, where that can take time. Gives no assessments if the change
/// moved meanwhile.
pub(super) fn assess<'w>(
    mut change: Change<'w>,
    slots: &[Step],
    submission: &Submission,
    checkout: &mut Checkout,
    wanted: impl Fn(&Rule) -> bool,
) -> Result<(Change<'w>, Option<Vec<Assessment>>)> {
    if slots.iter().any(|slot| change.step(slot).reads_tree()) {
        change.save()?;
        change.unlock();
    }
    let assess = |slot| Inspection { change: &change, slot, submission, reuse: true }.assess(checkout, &wanted);
    let assessments = slots.iter().map(assess).collect::<Result<_>>()?;
    let epoch = change.state.epoch;
    let change = change.relock()?;
    let unmoved = change.state.epoch == epoch
        && !change.state.abandoned
        && change.current().map(|now| &now.key) == slots.first().map(|slot| &slot.key);
    Ok((change, unmoved.then_some(assessments)))
}

pub(super) fn moved(change: &Change, slot: &Step, checkout: &mut Checkout) -> Result<Outcome> {
    if change.slot(&slot.key).is_some_and(|slot| !change.is_pending(slot)) {
        return Ok(show::present(change, None, checkout, None)?
            .recorded()
            .led_by(fill(change.words().already_done, &[&slot.key])));
    }
    fail(
        Code::Moved,
        "the change moved while the checks ran, so nothing was recorded",
        say!("See where it is: `{0}`", Invocation::resume()),
    )
}

pub fn submit(
    change: Change,
    stage: Option<usize>,
    step: Option<&str>,
    submission: &Submission,
    blocked: bool,
) -> Result<Outcome> {
    let checkout = &mut Checkout::new(change.workspace);
    let slot = match locate(&change, stage, step, checkout)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    validate(&change, &slot, submission)?;
    if let Some(outcome) = waiting(&change) {
        return Ok(outcome);
    }
    let change = settle::settled(change, checkout)?;
    let is_adverse = change
        .verdict_rule(&slot)
        .zip(submission.verdict.as_ref())
        .is_some_and(|(rule, verdict)| !rule.passing.contains(verdict));
    let is_adverse = is_adverse
        && !change.workspace.config.advises()
        && !change.step(&slot).checks.iter().any(|check| check.advisory && matches!(check.rule, Rule::Verdict(_)));
    // An adverse review needs no passing tests, only an honest reviewer and a written report.
    let wanted = |rule: &Rule| !is_adverse || matches!(rule, Rule::Unchanged(_) | Rule::Document(_));
    let (mut change, assessments) = assess(change, std::slice::from_ref(&slot), submission, checkout, wanted)?;
    let (Some(assessment), Some(slot)) = (assessments.and_then(|mut all| all.pop()), change.slot(&slot.key).cloned())
    else {
        return moved(&change, &slot, checkout);
    };
    if let Some(outcome) = change.step(&slot).reads_tree().then(|| waiting(&change)).flatten() {
        return Ok(outcome);
    }
    let outcome = if blocked || !assessment.failures.is_empty() {
        refuse(&mut change, &slot, submission, &assessment, blocked)?
    } else if is_adverse {
        escalate::review(&mut change, &slot, submission, checkout)?
    } else {
        complete(&mut change, vec![(slot, assessment.evidence)], submission, checkout)?
    };
    Ok(outcome.warning(assessment.warnings))
}

fn refuse(
    change: &mut Change,
    slot: &Step,
    submission: &Submission,
    assessment: &Assessment,
    blocked: bool,
) -> Result<Outcome> {
    let words = change.words();
    let asks = blocked || !assessment.unplanned.is_empty();
    let counted = !asks && !change.step(slot).autonomous;
    change.record_event(Event::Refused {
        step: slot.key.clone(),
        checks: assessment.failed(),
        submission: submission.clone(),
        counted,
    });
    let (attempts, allowed) = (change.step_state(slot).attempts, change.step(slot).attempts());
    let question = if blocked {
        Some(escalate::blocked(change, slot, submission, assessment.failed()))
    } else if asks {
        Some(escalate::packages(change, slot, &assessment.unplanned))
    } else {
        (counted && attempts >= allowed).then(|| escalate::stuck(change, slot, assessment.failed()))
    };
    if let Some(question) = question.clone() {
        change.record_event(Event::Asked { question });
    }
    change.save()?;
    let count =
        if counted { fill(words.attempt, &[&attempts.to_string(), &allowed.to_string()]) } else { String::new() };
    let failures = if blocked { Vec::new() } else { assessment.problems() };
    let refusal = Outcome::refused(change, Some(slot), failures).led_by(fill(words.not_done, &[slot.id(), &count]));
    Ok(match question {
        Some(question) if asks => refusal.ending_as(OutcomeKind::Waiting).asking(change, &[question]),
        Some(question) => refusal.asking(change, &[question]),
        None => refusal.then(words.send_again, prompt::done_command(change, slot)),
    })
}

pub fn skip(mut change: Change, stage: Option<usize>, step: Option<&str>, output: Option<String>) -> Result<Outcome> {
    let checkout = &mut Checkout::new(change.workspace);
    let slot = match locate(&change, stage, step, checkout)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    if !change.step(&slot).optional {
        let fix = say!("Do it, then: `{0}`", prompt::done_command(&change, &slot));
        return fail(Code::RequiredStep, format!("step `{}` is required, and cannot be skipped", slot.id()), fix);
    }
    if let Some(outcome) = waiting(&change) {
        return Ok(outcome);
    }
    let submission = Submission { output, ..Submission::default() };
    change.record_event(Event::Skipped(Completion {
        step: slot.key.clone(),
        submission,
        tasks: change.task_keys(&slot),
        ..Completion::default()
    }));
    settle::settle(&mut change, checkout)?;
    change.save()?;
    Ok(show::after_saving(&mut change, Some(slot.stage), checkout)
        .led_by(fill(change.words().step_skipped, &[slot.id()])))
}
