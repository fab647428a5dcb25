//! Asking and answering.

use anyhow::Result;

use super::{Outcome, advance, complete::complete, reopen, settle, show};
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
    formats::{questions, stage::Rule},
    model::{Answer, AnswerEffect, Channel, Choice, Event, Question, QuestionKind},
    prompt,
    prompt::waiting,
    run::Checkout,
    store::{Change, Step, Workspace, approved_copy},
};

#[derive(Debug, Clone)]
pub struct GivenAnswer {
    pub question: String,
    pub value: String,
    pub note: String,
    pub channel: Channel,
}

pub fn decide(mut change: Change, json: &str) -> Result<Outcome> {
    let project = &change.workspace.project;
    let folder = files::slashed(change.document("").strip_prefix(&project.root)?);
    let questions: Vec<_> = questions::read(json, project, &folder)?.into_iter().map(Question::from).collect();
    let open = change.questions();
    for (at, question) in questions.iter().enumerate() {
        match open.iter().find(|open| open.id.to_string() == question.id.to_string()) {
            None => change.record_event(Event::Asked { question: question.clone() }),
            Some(same) if same == question => {}
            Some(_) => {
                let message = format!("items[{at}].id: another open question has the id {}", question.id);
                return fail(Code::BadQuestions, message, "Give this one a new id.");
            }
        }
    }
    change.save()?;
    Ok(Outcome::waiting(&change, &questions).recorded())
}

pub fn answer(mut change: Change, reply: &GivenAnswer) -> Result<Outcome> {
    let checkout = &mut Checkout::new(change.workspace);
    let (words, questions) = (change.words(), change.questions());
    let Some(question) = questions.iter().find(|question| question.id.to_string() == reply.question) else {
        return not_open(&change, reply, &questions, checkout);
    };
    let Some(choice) = question.options.iter().find(|option| option.value == reply.value) else {
        let fix = suggest(&reply.value, question.options.iter().map(|option| &option.value));
        return fail(
            Code::BadAnswer,
            format!("`{}` is no option of question {}", text::line(&reply.value, 80), question.id),
            fix,
        );
    };
    if reply.channel == Channel::Relayed && Workspace::is_driven() {
        return fail(
            Code::Unattended,
            "this run is unattended, so there are no words of a user to pass on",
            "Reply that you are blocked.",
        );
    }
    if reply.channel == Channel::Relayed && waiting::needs_person(&change, choice) {
        // It is for a person's shell, whatever the agent calls through.
        let typed = Invocation::of("answer").word(&reply.question).word(&choice.value).on(&change.name).to_string();
        let fix = format!("Ask the user to answer on the page (`steprail ui`), or in their own terminal: `{typed}`");
        let problem = Problem::new(Code::DirectOnly, "this project takes that answer only from a person directly", fix);
        return Ok(Outcome::refused(&change, change.current(), vec![problem]));
    }
    require_note(reply, choice)?;
    record(&mut change, question, choice, reply)?;
    settle::settle(&mut change, checkout)?;
    change.save()?;
    let said = fill(words.answered, &[&question.id.to_string(), &choice.value]);
    if choice.effect == Some(AnswerEffect::Stop) {
        return Ok(Outcome::waiting(&change, &change.obstacles()).recorded().led_by(words.stopped).led_by(said));
    }
    let cleared = change.current().filter(|slot| {
        question.step.as_ref() == Some(&slot.key) && choice.effect.as_ref().is_some_and(AnswerEffect::grants)
    });
    // The page never runs project commands, so there the agent's next `--done` completes such a step.
    let runs_commands = |slot: &&Step| change.checks(slot).iter().any(|check| matches!(check.rule, Rule::Command(_)));
    let cleared =
        cleared.filter(|slot| change.obstacles().is_empty() && !(reply.channel == Channel::Web && runs_commands(slot)));
    let outcome = match cleared.cloned() {
        Some(slot) => complete_cleared(change, &slot, checkout)?,
        None => show::after_saving(&mut change, None, checkout),
    };
    Ok(outcome.led_by(said))
}

fn require_note(reply: &GivenAnswer, choice: &Choice) -> Result<()> {
    let fix = say!(
        "Add `{0}`, or `{1}`.",
        Invocation::flagged("note").blank("their words"),
        Invocation::flagged("note-file").word("PATH")
    );
    match reply.note.trim() {
        "" if reply.channel == Channel::Relayed => {
            fail(Code::NoNote, "an answer passed on by an agent must hold the user's words", fix)
        }
        "" if choice.effect.as_ref().is_some_and(AnswerEffect::is_waiver) => {
            fail(Code::NoNote, "a waiver needs its reason", "Add a note that says why.")
        }
        _ => Ok(()),
    }
}

fn record(change: &mut Change, question: &Question, choice: &Choice, reply: &GivenAnswer) -> Result<()> {
    if let Some(AnswerEffect::Approve(documents)) = &choice.effect {
        for (file, digest) in documents {
            files::replace(
                &approved_copy(&change.workspace.project, digest),
                change.approvable(file).unwrap_or_default().as_bytes(),
            )?;
        }
    }
    // A retry reopens the step where it stands, so that the step shows the person's note.
    let retried = change.current().filter(|slot| choice.effect == Some(AnswerEffect::Retry(slot.key.clone())));
    if let Some(target) = choice.back.as_ref().and_then(|key| change.slot(key)).or(retried).cloned() {
        let findings = (question.kind == QuestionKind::Obstacle).then_some(question.context.as_str());
        let reason = std::iter::once(reply.note.as_str()).chain(findings).collect::<Vec<_>>().join("\n");
        reopen::send_back(change, &target, if reason.trim().is_empty() { &choice.label } else { &reason }, true)?;
    }
    change.record_event(Event::Answered(Answer {
        question: question.id.clone(),
        kind: question.kind,
        title: question.title.clone(),
        value: choice.value.clone(),
        label: choice.label.clone(),
        channel: reply.channel,
        note: reply.note.clone(),
        file: reopen::document_for(change, &reply.note)?,
        effect: choice.effect.clone(),
    }));
    Ok(())
}

/// Completes the step if the answer removed its last obstacle. Otherwise no attempt is counted.
fn complete_cleared(change: Change, slot: &Step, checkout: &mut Checkout) -> Result<Outcome> {
    let submission = change.step_state(slot).submitted.clone().unwrap_or_default();
    let (mut change, assessments) =
        advance::assess(change, std::slice::from_ref(slot), &submission, checkout, |_| true)?;
    let now = change.slot(&slot.key).cloned().filter(|_| change.obstacles().is_empty());
    match (assessments.and_then(|mut all| all.pop()), now) {
        (Some(assessment), Some(slot)) if assessment.failures.is_empty() => {
            Ok(complete(&mut change, vec![(slot, assessment.evidence)], &submission, checkout)?
                .warning(assessment.warnings))
        }
        (Some(assessment), Some(slot)) => {
            let refusal = Outcome::refused(&change, Some(&slot), assessment.problems())
                .led_by(fill(change.words().checks_fail, &[slot.id()]));
            Ok(refusal.then(change.words().when_done, prompt::done_command(&change, &slot)).recorded())
        }
        _ => Ok(show::after_saving(&mut change, None, checkout)),
    }
}

/// The same answer sent again is a safe retry. Anything else names a question that is not open.
fn not_open(change: &Change, reply: &GivenAnswer, open: &[Question], checkout: &mut Checkout) -> Result<Outcome> {
    let earlier = change.state.answers.iter().rev().find(|answer| answer.question.to_string() == reply.question);
    if let Some(earlier) = earlier.filter(|earlier| earlier.value == reply.value) {
        let said = fill(change.words().already_answered, &[&earlier.question.to_string()]);
        return Ok(show::present(change, None, checkout, None)?.recorded().led_by(said));
    }
    let id = text::line(&reply.question, 80);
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
