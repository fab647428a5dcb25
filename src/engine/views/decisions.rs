//! `decide result`: what the person chose.

use std::{thread::sleep, time::Duration};

use anyhow::Result;
use serde::Serialize;

use crate::{
    base::{code::Code, phrase::Phrase, problem::fail},
    model::{Decision, QuestionKind, QuestionView},
    prompt::waiting,
    run::Ticker,
    store::{Change, Workspace},
};

#[derive(Debug, Serialize)]
pub struct Decisions {
    pub decisions: Vec<Decision>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<QuestionView>,
    #[serde(skip)]
    pub waiting: Phrase,
}

impl Decisions {
    pub fn of(change: &Change) -> Result<Self> {
        if change.state.abandoned {
            return fail(
                Code::Abandoned,
                format!("change {} was abandoned, and its questions with it", change.name),
                "Stop work on it.",
            );
        }
        let open: Vec<_> =
            change.questions().into_iter().filter(|question| question.kind == QuestionKind::Decision).collect();
        Ok(Self {
            decisions: change.state.round.values().flatten().cloned().collect(),
            waiting: if open.is_empty() { Phrase::default() } else { waiting::all(change, &open) },
            questions: open.iter().map(QuestionView::from).collect(),
        })
    }

    /// Returns once all are answered, or when the workspace's observer gives up.
    pub fn awaited(workspace: &Workspace, change: &str) -> Result<Self> {
        let mut ticker = Ticker::new(workspace, "waiting");
        loop {
            let seen = workspace.store().open(Some(change))?;
            let decisions = Self::of(&seen)?;
            while !decisions.questions.is_empty() && seen.is_unmoved() {
                sleep(Duration::from_millis(25));
                if !ticker.tick() {
                    return Ok(decisions);
                }
            }
            if decisions.questions.is_empty() {
                return Ok(decisions);
            }
        }
    }
}
