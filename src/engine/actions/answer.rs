//! Asking and answering.

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        files,
        invocation::Invocation,
        phrase::say,
        problem::{Problem, fail, suggest},
        text,
        words::fill,
    },
    checks::{Assessment, Runs},
    engine::{
        GivenAnswer, Outcome, assess,
        call::Call,
        complete::{self, Delivery},
        escalate, present, reopening, settle,
    },
    formats::questions,
    model::{Answer, AnswerEffect, Channel, Choice, Event, Question, QuestionKind, StepKey},
    prompt::{self, waiting},
    run::Checkout,
    store::{
        Change, Transaction, Workspace,
        approvals::{self, approved_copy},
        pins,
    },
};

pub fn decide(call: &mut Call, json: &str) -> Result<Outcome> {
    let mut change = call.begin()?;
    let project = &change.workspace.project;
    let folder = files::slashed(change.document("").strip_prefix(&project.root)?);
    let questions: Vec<_> = questions::read(json, project, &folder)?.into_iter().map(Question::from).collect();
    let open = change.questions();
    for (at, question) in questions.iter().enumerate() {
        match open.iter().find(|open| open.id.to_string() == question.id.to_string()) {
            None => change.record(Event::Asked { question: question.clone() }),
            Some(same) if *same == Question { location: same.location.clone(), ..question.clone() } => {}
            Some(_) => {
                let message = format!("items[{at}].id: another open question has the id {}", question.id);
                return fail(Code::BadQuestions, message, "Give this one a new id.");
            }
        }
    }
    change.save()?;
    Ok(Outcome::waiting(&change, &questions).recorded())
}

pub fn answer(call: &mut Call, given: &GivenAnswer) -> Result<Outcome> {
    let mut change = call.begin()?;
    let (words, mut questions) = (change.words(), change.questions());
    // Nothing waits on this one, but its audit fails until it is answered.
    questions.extend(change.current_stage().is_none().then(|| pins::question(&change)).flatten());
    let is_meant = |question: &&Question| {
        question.id.to_string() == given.question
            && given.shown.as_ref().is_none_or(|shown| *shown == question.digest())
    };
    let Some(question) = questions.iter().find(is_meant) else {
        return not_open(&change, given, &questions, &mut call.checkout);
    };
    let Some(choice) = question.options.iter().find(|option| option.value == given.value) else {
        let fix = suggest(&given.value, question.options.iter().map(|option| &option.value));
        return fail(
            Code::BadAnswer,
            format!("`{}` is no option of question {}", text::line(&given.value, 80), question.id),
            fix,
        );
    };
    if given.channel == Channel::Relayed && Workspace::is_driven() {
        return fail(
            Code::Unattended,
            "this run is unattended, so there are no words of a user to pass on",
            "Reply that you are blocked.",
        );
    }
    if given.channel == Channel::Relayed && waiting::needs_person(&change, choice) {
        // It is for a person's shell, whatever the agent calls through.
        let typed = Invocation::of("answer").word(&given.question).word(&choice.value).on(&change.name).to_string();
        let fix = format!("Ask the user to answer on the page (`steprail ui`), or in their own terminal: `{typed}`");
        let problem = Problem::new(Code::DirectOnly, "this project takes that answer only from a person directly", fix);
        return Ok(Outcome::refused(&change, change.current(), vec![problem]));
    }
    require_note(given, choice)?;
    record(&mut change, question, choice, given)?;
    settle::settle(&mut change, &mut call.checkout)?;
    let said = fill(words.answered, &[&question.id.to_string(), &choice.value]);
    if choice.effect == Some(AnswerEffect::Stop) {
        return Ok(Outcome::waiting(&change, &change.obstacles()).recorded().led_by(said));
    }
    if question.lane.is_some() {
        let outcome = Outcome::about(&change, change.current()).led_by(said);
        return Ok(outcome.then(words.drive_goes_on, Invocation::of("drive")));
    }
    let cleared = change.current().filter(|step| {
        question.step.as_ref() == Some(step.key) && choice.effect.as_ref().is_some_and(AnswerEffect::grants)
    });
    let outcome = match cleared
        .filter(|step| change.obstacles().is_empty() && approvals::lost(*step).is_empty())
        .map(|step| step.key.clone())
    {
        Some(key) => complete_cleared(call, change, key)?,
        None => present::after_saving(&change.commit()?, None, &mut call.checkout),
    };
    Ok(outcome.led_by(said))
}

fn require_note(given: &GivenAnswer, choice: &Choice) -> Result<()> {
    let fix = say!(
        "Add `{0}`, or `{1}`.",
        Invocation::flagged("note").blank("their words"),
        Invocation::flagged("note-file").word("PATH")
    );
    match given.note.trim() {
        "" if given.channel == Channel::Relayed => {
            fail(Code::NoNote, "an answer passed on by an agent must hold the user's words", fix)
        }
        "" if choice.effect.as_ref().is_some_and(AnswerEffect::is_waiver) => {
            fail(Code::NoNote, "a waiver needs its reason", "Add a note that says why.")
        }
        _ => Ok(()),
    }
}

fn record(change: &mut Transaction, question: &Question, choice: &Choice, given: &GivenAnswer) -> Result<()> {
    for (file, imprint) in question.documents().into_iter().flatten() {
        let copy = if choice.effect.is_some() {
            approved_copy(&change.workspace.project, imprint)
        } else {
            approvals::returned_copy(change, file)
        };
        files::replace(&copy, approvals::approvable(change, file).unwrap_or_default().as_bytes())?;
    }
    // A retry reopens the step where it stands, so that the step shows the person's note.
    let retried = change.current().filter(|step| choice.effect == Some(AnswerEffect::Retry(step.key.clone())));
    if let Some(target) =
        choice.back.as_ref().and_then(|key| change.step(key)).or(retried).filter(|_| question.lane.is_none())
    {
        let findings = (question.kind == QuestionKind::Obstacle).then_some(question.context.as_str());
        let reason = std::iter::once(given.note.as_str()).chain(findings).collect::<Vec<_>>().join("\n");
        change.record(reopening::back_to(
            target,
            if reason.trim().is_empty() { &choice.label } else { &reason },
            true,
        )?);
    }
    change.record(Event::Answered(Answer {
        question: question.id.clone(),
        kind: question.kind,
        title: question.title.clone(),
        value: choice.value.clone(),
        label: choice.label.clone(),
        channel: given.channel,
        note: given.note.clone(),
        file: reopening::document_for(change, &given.note)?,
        effect: choice.effect.clone(),
    }));
    Ok(())
}

/// Completes the step if the answer removed its last obstacle. It runs no command, and counts no attempt.
fn complete_cleared<'w>(call: &mut Call<'w>, change: Transaction<'w>, key: StepKey) -> Result<Outcome> {
    let submission = change.known_step(&key)?.state().submitted.clone().unwrap_or_default();
    let (mut change, assessments) =
        assess::steps(call, change, std::slice::from_ref(&key), (&submission, Runs::Never), |_| true)?;
    match assessments.and_then(|mut all| all.pop()).filter(|_| change.obstacles().is_empty()) {
        Some(assessment) if assessment.failures.is_empty() => {
            let warnings = assessment.warnings.clone();
            let delivery = Delivery { by_answer: true, ..(&submission).into() };
            Ok(complete::complete(change, vec![(key, assessment)], delivery, &mut call.checkout)?.warning(warnings))
        }
        Some(Assessment { weighing: Some(weighing), .. }) => {
            let question = escalate::tests(change.known_step(&key)?, &weighing);
            change.record(Event::Asked { question: question.clone() });
            change.save()?;
            Ok(Outcome::waiting(&change, &[question]).recorded())
        }
        Some(assessment) if assessment.failures.iter().any(|(_, problem)| problem.code != Code::NotRun) => {
            let (words, step) = (change.words(), change.known_step(&key)?);
            let refusal = Outcome::refused(&change, Some(step), assessment.problems())
                .led_by(fill(words.checks_fail, &[step.id()]));
            Ok(refusal.then(words.when_done, prompt::done_command(step)).recorded())
        }
        _ => Ok(present::after_saving(&change.commit()?, None, &mut call.checkout)),
    }
}

/// The same answer sent again is a safe retry. Anything else names a question that is not open.
fn not_open(change: &Change, given: &GivenAnswer, open: &[Question], checkout: &mut Checkout) -> Result<Outcome> {
    let earlier = change.state.answers.iter().rev().find(|answer| answer.question.to_string() == given.question);
    if let Some(earlier) = earlier.filter(|earlier| earlier.value == given.value && given.shown.is_none()) {
        return present::again(change, say!(change.words().already_answered, earlier.question.to_string()), checkout);
    }
    let id = text::line(&given.question, 80);
    let message = match earlier {
        Some(earlier) => format!("question {id} was already answered with `{}`", earlier.value),
        None if open
            .iter()
            .any(|question| matches!(question.kind, QuestionKind::Approval | QuestionKind::Settings)) =>
        {
            format!("no open question has the id `{id}`; what it asked about may have changed since")
        }
        None => format!("no open question has the id `{id}`"),
    };
    let ids: Vec<_> = open.iter().map(|question| question.id.to_string()).collect();
    let open = if ids.is_empty() { "None is open.".to_owned() } else { format!("Open: {}.", text::listed(&ids, 10)) };
    fail(Code::UnknownQuestion, message, say!("{0} See `{1}`", open, Invocation::resume()))
}
