//! `decide result`: what the person chose.

use std::{thread::sleep, time::Duration};

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use crate::{
    change::{Change, Workspace},
    context::waiting,
    journal::{self, Event, Identity},
    question::{Id, Kind, QuestionView},
};

#[derive(Debug, Serialize)]
pub struct Decisions {
    pub decisions: Vec<Decision>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<QuestionView>,
    #[serde(skip)]
    pub waiting: String,
}

#[derive(Debug, Serialize)]
pub struct Decision {
    pub id: Id,
    pub chosen: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Decisions {
    /// The latest round: every question asked since none was open, in the order asked.
    pub fn of(change: &Change) -> Result<Self> {
        let mut round: IndexMap<(String, String), Option<Decision>> = IndexMap::new();
        let mut unanswered = 0_usize;
        journal::replay(&change.journal(), |entry| match entry.event {
            Event::Asked { question } if question.kind == Kind::Decision => {
                if unanswered == 0 {
                    round.clear();
                }
                unanswered +=
                    usize::from(!matches!(round.insert((question.id.to_string(), question.title), None), Some(None)));
            }
            Event::Answered(answer) if answer.kind == Kind::Decision => {
                let decision = Decision { id: answer.question, chosen: answer.value, note: answer.note };
                unanswered -= usize::from(matches!(
                    round.insert((decision.id.to_string(), answer.title), Some(decision)),
                    Some(None)
                ));
            }
            _ => {}
        })?;
        let open: Vec<_> = change.questions().into_iter().filter(|question| question.kind == Kind::Decision).collect();
        Ok(Self {
            decisions: round.into_values().flatten().collect(),
            waiting: if open.is_empty() { String::new() } else { change.addressed(&waiting::all(change, &open)) },
            questions: open.iter().map(QuestionView::from).collect(),
        })
    }

    /// Returns once all are answered, or when the workspace's observer gives up.
    pub fn awaited(workspace: &Workspace, change: &str) -> Result<Self> {
        let (path, started) = (workspace.project.journal(change), std::time::Instant::now());
        let mut reported = 0;
        loop {
            let seen = Identity::at(&path)?;
            let decisions = Self::of(&Change::open(workspace, Some(change))?)?;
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
