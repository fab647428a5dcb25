//! One request under way. It hands out its change, and applies the action's guards each time that it does.

use std::fmt;

use anyhow::Result;
use indexmap::IndexSet;

use super::{Action, Outcome, Request, claims, recovery, request::Guard};
use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail, project::Lock, text, words::fill},
    model::{Entry, Event},
    run::Checkout,
    store::{Change, Transaction, Workspace, cursor, index, pins},
};

pub struct Call<'w> {
    pub workspace: &'w Workspace,
    pub request: &'w Request,
    pub checkout: Checkout<'w>,
    /// Fixed by the first look, so that the call stays with its change if another becomes current.
    pub(super) change: Option<String>,
    /// For the response, whatever the action makes of it.
    pub(super) warnings: Vec<String>,
}

/// A guard's word that the change waits. It travels as an error, so that no action can overlook it.
#[derive(Debug)]
pub(super) struct Held(pub Outcome);

impl fmt::Display for Held {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the change waits")
    }
}

impl std::error::Error for Held {}

impl<'w> Call<'w> {
    pub fn new(workspace: &'w Workspace, request: &'w Request) -> Self {
        Self {
            workspace,
            request,
            checkout: Checkout::new(workspace),
            change: request.change.clone(),
            warnings: Vec::new(),
        }
    }

    pub fn open(&mut self) -> Result<Change<'w>> {
        let change = self.workspace.store().open(self.change.as_deref())?;
        self.admit(&change).map(|()| change)
    }

    pub fn begin(&mut self) -> Result<Transaction<'w>> {
        let lock = self.lock()?;
        let mut change = self.workspace.store().begin(self.change.as_deref(), lock)?;
        self.admit(&change)?;
        let tests = self.newly_flaky(&change);
        if !tests.is_empty() {
            self.warnings.push(fill(change.words().flaky, &[&text::listed(&tests, 10)]));
            change.record(Event::Flaked { tests });
            change.save()?;
        }
        Ok(change)
    }

    fn lock(&mut self) -> Result<Lock> {
        let lock = self.workspace.project.lock()?;
        self.warnings.extend(recovery::before_writing(&self.workspace.project, &lock));
        Ok(lock)
    }

    fn newly_flaky(&self, change: &Change) -> Vec<String> {
        let unknown = self.checkout.flaky.iter().filter(|test| !change.state.flaky.contains(*test));
        unknown.cloned().collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Any transaction records the flaky tests that the call has seen. This is for an action that would begin none.
    pub fn record_flaky(&mut self, change: &Change) -> Result<()> {
        if self.newly_flaky(change).is_empty() { Ok(()) } else { self.begin().map(drop) }
    }

    /// Takes the lock for a change that does not exist yet. `prepare` writes its documents and says how it starts.
    pub fn create(&mut self, name: &str, prepare: impl FnOnce() -> Result<Entry>) -> Result<Transaction<'w>> {
        let lock = self.lock()?;
        require_free(self.workspace, name)?;
        self.change = Some(name.to_owned());
        self.workspace.store().create(name, prepare()?, lock)
    }

    /// The position of the stage that the request names.
    pub fn stage(&self, change: &Change) -> Result<Option<usize>> {
        self.request.stage.as_deref().map(|stage| change.stage_index(stage)).transpose()
    }

    fn admit(&mut self, change: &Change) -> Result<()> {
        self.change = Some(change.name.clone());
        let is_parting = matches!(self.request.action, Action::Rename(_) | Action::Remove);
        let twin = (change.has_twin() && !is_parting).then(|| twin_warning(change));
        self.warnings.extend(twin.filter(|warning| !self.warnings.contains(warning)));
        for guard in self.request.action.guards() {
            let held = match guard {
                Guard::NotAbandoned if change.state.abandoned => return abandoned(change),
                Guard::NotAbandoned => None,
                Guard::Unclaimed => claims::of_another(change).map(|claim| Outcome::held(change, vec![claim])),
                // A finished change has no step left to check.
                Guard::SettingsAccepted
                    if matches!(self.request.action, Action::Check) && change.current_stage().is_none() =>
                {
                    None
                }
                Guard::SettingsAccepted => pins::question(change).map(|question| Outcome::waiting(change, &[question])),
            };
            if let Some(outcome) = held {
                return Err(Held(outcome).into());
            }
        }
        Ok(())
    }
}

pub(super) fn twin_warning(change: &Change) -> String {
    let (rename, start) =
        (Invocation::of("change").word("rename").word(&change.name).blank("new name"), &change.state.start);
    let origin = text::line(start.branch.as_ref().unwrap_or(&text::time(change.state.started_at)), 80);
    say!(
        "a merge has put two changes named {0} into one folder, and this is the one from {1}. Part them: `{2}`",
        &change.name,
        origin,
        rename
    )
    .to_string()
}

fn abandoned(change: &Change) -> Result<()> {
    let stage = &change.stages[change.current_stage().unwrap_or(0)].name;
    let fix = say!("Start another, or take it up again: `{0}`", Invocation::run(stage).flag("reset"));
    fail(Code::Abandoned, format!("change {} was abandoned", change.name), fix)
}

/// Refuses a name that is taken, in any case: some file systems cannot tell `Login` from `login`.
pub(super) fn require_free(workspace: &Workspace, name: &str) -> Result<()> {
    cursor::read(&cursor::path(&workspace.project))?;
    match index::summaries(workspace)?.iter().find(|other| other.name.to_lowercase() == name.to_lowercase()) {
        Some(other) => {
            let fix = say!("Pick another name, or go on with it: `{0}`", Invocation::resume().on(&other.name));
            fail(Code::NameTaken, format!("there already is a change {}", other.name), fix)
        }
        None => Ok(()),
    }
}
