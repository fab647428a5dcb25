//! What this clone saw of a change, and the journal does not hold because it quotes commands' output.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Change;
use crate::{
    base::{files::Cache, problem::Problem, project::Project},
    model::{StepKey, Time},
};

const KEPT_TROUBLES: usize = 30;

/// A failed check, as the agent was told of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Complaint {
    pub message: String,
    pub detail: Vec<String>,
    pub log: Option<String>,
}

impl From<&Problem> for Complaint {
    fn from(Problem { message, detail, log, .. }: &Problem) -> Self {
        let quoted = &detail[..detail.len().saturating_sub(usize::from(log.is_some()))];
        Self { message: message.to_string(), detail: quoted.to_vec(), log: log.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Refusal(StepKey),
    Scenario(String),
    /// What failed after a step was done, such as its commit.
    Effect(StepKey),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trouble {
    /// The time of the change's latest event then.
    pub at: Time,
    pub subject: Subject,
    pub complaints: Vec<Complaint>,
}

fn troubles_of(project: &Project, change: &str) -> Cache<Vec<Trouble>> {
    Cache::load(project.runtime(format!("sightings/{change}-troubles.json")))
}

fn failures_of(project: &Project, change: &str) -> Cache<BTreeMap<String, String>> {
    Cache::load(project.runtime(format!("sightings/{change}-failures.json")))
}

impl Change<'_> {
    pub fn troubles(&self) -> Vec<Trouble> {
        troubles_of(&self.workspace.project, self.id()).value
    }

    pub fn note_trouble(&self, subject: Subject, complaints: Vec<Complaint>) {
        let mut all = troubles_of(&self.workspace.project, self.id());
        all.value.push(Trouble { at: self.state.last_active, subject, complaints });
        all.value.drain(..all.value.len().saturating_sub(KEPT_TROUBLES));
        all.store();
    }

    /// What each test that shows the change said without it.
    pub fn failures_without(&self) -> BTreeMap<String, String> {
        failures_of(&self.workspace.project, self.id()).value
    }

    pub fn note_failures_without(&self, failures: &BTreeMap<String, String>) {
        let mut known = failures_of(&self.workspace.project, self.id());
        if known.value != *failures {
            known.value.clone_from(failures);
            known.store();
        }
    }
}
