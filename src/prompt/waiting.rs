//! Open questions as an agent reads them, with the commands that answer them.

use super::{
    fit::{List, Room},
    sources,
};
use crate::{
    base::{
        invocation::{Argument, Invocation},
        phrase::{Phrase, say},
        text,
    },
    formats::config::Approvals,
    model::{AnswerEffect, Choice, Question, QuestionKind},
    store::Change,
};

/// Whether the agent may not pass this answer on.
pub fn needs_person(change: &Change, option: &Choice) -> bool {
    // The pinned value counts too, so that relaying cannot be switched on by a relayed answer.
    let direct =
        change.workspace.config.approvals == Approvals::Direct || change.state.start.pins.contains_key("approvals");
    direct && option.effect.as_ref().is_some_and(AnswerEffect::grants)
}

fn command(change: &Change, question: &Question, value: Argument) -> Invocation {
    Invocation::of("answer").word(&question.id.to_string()).with(value).flag("note").blank(change.words().their_words)
}

/// The command with its choice left open: the choice is the person's.
pub fn next(change: &Change, question: &Question) -> Invocation {
    let values: Vec<_> = question.options.iter().take(8).map(|option| option.value.as_str()).collect();
    command(change, question, Argument::Blank(values.join("|")))
}

pub fn all(change: &Change, questions: &[Question]) -> Phrase {
    Phrase::lines(lines(change, questions, Room::AMPLE, 20)).addressed(&change.name)
}

pub(super) fn lines(change: &Change, questions: &[Question], room: Room, most: usize) -> Vec<Phrase> {
    let words = change.words();
    let mut lines = vec![words.waiting.into()];
    for question in questions.iter().take(most) {
        let direct = question.options.iter().any(|option| needs_person(change, option));
        let title = text::line(&question.title, room.bytes);
        if let Some(stop) = change.state.stop_at(question) {
            let note = Some(text::line(&sources::note_of(change, stop), 400)).filter(|note| !note.is_empty());
            lines.push(say!(words.user_stopped, title));
            lines.extend(note.map(|note| say!(words.their_note, note)));
            lines.push(words.if_they_go_on.into());
            let others = question.options.iter().filter(|option| option.effect != Some(AnswerEffect::Stop));
            lines.extend(others.map(|option| command(change, question, Argument::Word(option.value.clone())).into()));
            continue;
        }
        lines.push(say!(if direct { words.ask_direct } else { words.ask }, title));
        let context = List::new(question.context.lines().map(str::to_owned), Invocation::of("status"));
        lines.extend(if question.kind == QuestionKind::Tests {
            context.quoted(room, words)
        } else {
            context.lines(room, words)
        });
        let options = &question.options[..question.options.len().min(room.items.max(3))];
        if question.kind != QuestionKind::Approval
            && options.iter().any(|option| option.label != option.value || question.recommend.is_some())
        {
            let marked = |option: &Choice| {
                if question.recommend.as_ref() == Some(&option.value) { words.recommended } else { "" }
            };
            let labels = options
                .iter()
                .map(|option| format!("{}: {}{}", option.value, text::line(&option.label, room.bytes), marked(option)));
            lines.push(say!("({0})", labels.collect::<Vec<_>>().join(words.semicolon)));
        }
        lines.extend(
            options.iter().map(|option| command(change, question, Argument::Word(option.value.clone())).into()),
        );
    }
    if questions.len() > most {
        lines.push(say!(words.more, (questions.len() - most).to_string(), Invocation::of("status")));
    }
    lines
}
