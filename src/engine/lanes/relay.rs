//! Putting a lane's questions to a person, and taking their answers back to it.

use anyhow::Result;

use super::draft;
use crate::{
    base::text,
    engine::{self, Action, GivenAnswer, Request, call::Call},
    formats::questions::QuestionId,
    model::{AnswerEffect, Entry, Event, Question, QuestionKind},
    run::lane::Lane,
    store::{Change, Workspace, sightings::Subject},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stand {
    /// Its agent has a step to take.
    Open,
    /// Its steps are done.
    Ready,
    /// For a person. It is news if they were asked just now.
    Waiting { is_news: bool },
}

/// As the real record has it. Its id is the same for as long as the draft's question stays open.
fn relayed(lane: &Lane, draft: &Change, entries: &[Entry], question: &Question) -> Question {
    let asked = entries.iter().rfind(|entry| matches!(&entry.event, Event::Asked { question: it } if it == question));
    let id = text::digest(asked.map_or_else(|| question.digest() + &lane.task, |entry| entry.id.clone()));
    let refusal = question.step.clone().filter(|_| question.kind == QuestionKind::Obstacle).map(Subject::Refusal);
    let trouble = draft.troubles().into_iter().rfind(|trouble| Some(&trouble.subject) == refusal.as_ref());
    let complaints = trouble.into_iter().flat_map(|trouble| trouble.complaints);
    let facts = complaints.map(|complaint| complaint.message);
    let mut relayed = Question {
        id: QuestionId::Name(format!("task-{id:.6}")),
        title: format!("{}: {}", text::line(&lane.id, 30), question.title),
        task: lane.title.clone(),
        lane: Some(lane.task.clone()),
        // The journal holds no command's output, so only what each check said is passed on.
        context: [question.context.clone()]
            .into_iter()
            .filter(|it| !it.is_empty())
            .chain(facts)
            .collect::<Vec<_>>()
            .join("\n"),
        ..question.clone()
    };
    // These are about files that the checkout does not have yet. It asks for itself once it has them.
    if [QuestionKind::Approval, QuestionKind::Settings].contains(&question.kind) {
        relayed.kind = QuestionKind::Decision;
        for option in &mut relayed.options {
            option.effect.take_if(|effect| *effect != AnswerEffect::Stop);
        }
    }
    relayed
}

/// Where the lane stands, once the answers that have come are carried out in it.
pub fn stand(workspace: &Workspace, lane: &Lane) -> Result<Stand> {
    let (mut own, request) = (draft::workspace(lane)?, Request::on(&lane.change, Action::Show));
    loop {
        let (draft, call) = (own.store().open(Some(&lane.change))?, &mut Call::new(workspace, &request));
        let real = call.open()?;
        if !draft::steps(&draft, &real)?.iter().any(|step| step.is_pending()) {
            return Ok(Stand::Ready);
        }
        anyhow::ensure!(draft::is_at_work(&draft), "its agent sent the change back to a step before the task");
        let questions = draft.obstacles();
        if questions.is_empty() {
            return Ok(Stand::Open);
        }
        let (entries, answers) = (draft::entries(&draft)?, real.answers()?);
        let pairs: Vec<_> = questions.iter().map(|it| (it, relayed(lane, &draft, &entries, it))).collect();
        let answered = pairs.iter().find_map(|(question, relayed)| {
            let answer = answers.iter().rfind(|answer| answer.question == relayed.id)?;
            (answer.effect != Some(AnswerEffect::Stop)).then_some((question.id.to_string(), answer.clone()))
        });
        let Some((question, answer)) = answered else {
            let (mut real, mut is_news) = (call.begin()?, false);
            for (_, question) in pairs {
                let is_known = real
                    .state
                    .questions
                    .iter()
                    .map(|it| &it.id)
                    .chain(real.state.answers.iter().map(|it| &it.question));
                if !is_known.into_iter().any(|id| *id == question.id) {
                    real.record(Event::Asked { question });
                    is_news = true;
                }
            }
            return real.save().map(|()| Stand::Waiting { is_news });
        };
        let given =
            GivenAnswer { question, value: answer.value, note: answer.note, channel: answer.channel, shown: None };
        let outcome = engine::perform(&mut own, &Request::on(&lane.change, Action::Answer(given)))?.into_outcome();
        if let Some(refusal) = outcome.failures.into_iter().find(|_| outcome.exit != engine::notice::Exit::Success) {
            return Err(refusal.into());
        }
    }
}
