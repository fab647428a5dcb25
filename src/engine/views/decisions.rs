//! `decide result`: what the person chose.

use std::{thread::sleep, time::Duration};

use anyhow::Result;
use serde::Serialize;

use crate::{
    base::phrase::Phrase,
    model::{Decision, QuestionKind, QuestionView},
    prompt::waiting,
    store::{Change, Workspace, journal::Identity},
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
    pub fn of(change: &Change) -> Self {
        let open: Vec<_> =
            change.questions().into_iter().filter(|question| question.kind == QuestionKind::Decision).collect();
        Self {
            decisions: change.state.round.values().flatten().cloned().collect(),
            waiting: if open.is_empty() { Phrase::default() } else { waiting::all(change, &open) },
            questions: open.iter().map(QuestionView::from).collect(),
        }
    }

    /// Returns once all are answered, or when the workspace's observer gives up.
    pub fn awaited(workspace: &Workspace, change: &str) -> Result<Self> {
        let (path, started) = (workspace.project.journal(change), std::time::Instant::now());
        let mut reported = 0;
        loop {
            let seen = Identity::at(&path)?;
            let decisions = Self::of(&workspace.store().open(Some(change))?);
            while !decisions.questions.is_empty() && Identity::at(&path)? == seen {
                sleep(Duration::from_millis(25));
                let seconds = started.elapsed().as_secs();
                let is_due = std::mem::replace(&mut reported, seconds) < seconds;
                if workspace
                    .observer
                    .as_ref()
                    .is_some_and(|observer| is_due && !observer("waiting", Some(seconds * 1000)))
                {
                    return Ok(decisions);
                }
            }
            if decisions.questions.is_empty() {
                workspace.observer.as_ref().filter(|_| reported > 0).map(|observer| observer("waiting", None));
                return Ok(decisions);
            }
        }
    }
}
