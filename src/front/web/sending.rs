//! What a person sends from the page. It passes through the engine like anything else.

use anyhow::Result;
use serde::Deserialize;

use crate::{
    base::{
        code::Code,
        problem::{Problem, fail},
        project::Project,
        text,
        words::{Words, fill},
    },
    engine::{self, Action, GivenAnswer, Request, notice::Exit},
    model::{AnswerEffect, Channel},
    store::Workspace,
};

#[derive(Deserialize)]
pub struct Comment {
    file: String,
    line: u32,
    /// The line is one that the change took out, so its number is the old file's.
    #[serde(default)]
    removed: bool,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    change: String,
    note: String,
    #[serde(default)]
    comments: Vec<Comment>,
    #[serde(flatten)]
    purpose: Purpose,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Purpose {
    Answer {
        question: String,
        value: String,
        /// The question's digest as it is on the screen, and as it was when the person first saw it.
        shown: String,
        seen: Option<String>,
        has_read: Option<String>,
    },
    Revise {
        step: String,
    },
}

fn whole_note(words: &Words, note: &str, comments: &[Comment]) -> String {
    let line = |Comment { file, line, removed, text }: &Comment| {
        let place = format!("{}:{line}", text::line(file, 400));
        format!("{}: {}", if *removed { fill(words.comment_on_removed, &[&place]) } else { place }, text.trim())
    };
    let note = Some(note.trim().to_owned()).filter(|note| !note.is_empty());
    note.into_iter().chain(comments.iter().map(line)).collect::<Vec<_>>().join("\n")
}

/// Gives the warnings that came of it, or else why nothing was recorded.
pub fn send(project: &Project, sent: Sent) -> Result<Vec<String>, String> {
    let told = |problem: Problem| format!("{}. {}", problem.message, problem.fix);
    let mut workspace = Workspace::of(project.clone()).map_err(|error| told(error.into()))?;
    let words = workspace.words();
    record(&mut workspace, sent).map_err(Problem::from).map_err(|problem| match problem.code {
        Code::UnknownQuestion | Code::Abandoned => words.page_stale.to_owned(),
        Code::NotApproved => words.page_unread.to_owned(),
        Code::NoNote | Code::NoReason => words.page_needs_reason.to_owned(),
        _ => told(problem),
    })
}

fn record(workspace: &mut Workspace, Sent { change, note, comments, purpose }: Sent) -> Result<Vec<String>> {
    let note = whole_note(workspace.words(), &note, &comments);
    let (stage, action) = match purpose {
        Purpose::Answer { question, value, shown, seen, has_read } => {
            let open = workspace.store().peek(&change)?.questions();
            let choices = open.iter().filter(|open| open.digest() == shown).flat_map(|open| &open.options);
            let grants = choices
                .filter(|choice| choice.value == value)
                .any(|choice| choice.effect.as_ref().is_some_and(AnswerEffect::grants));
            if grants && seen.is_some_and(|seen| seen != shown) && has_read.is_none() {
                return fail(Code::NotApproved, "what changed has not been read", "Read it.");
            }
            (None, Action::Answer(GivenAnswer { question, value, note, channel: Channel::Web, shown: Some(shown) }))
        }
        Purpose::Revise { step } => {
            let (stage, id) = step.split_once('/').unwrap_or_default();
            (Some(stage.to_owned()), Action::Back { step: id.to_owned(), reason: note })
        }
    };
    let outcome =
        engine::perform(workspace, &Request { change: Some(change), stage, step: None, action })?.into_outcome();
    match outcome.failures.into_iter().find(|_| outcome.exit != Exit::Success) {
        Some(problem) => Err(problem.into()),
        None => Ok(outcome.warnings),
    }
}
