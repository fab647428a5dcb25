//! A change: its state, its steps, and how both are loaded and saved.

mod checks;
pub mod cursor;
pub mod index;
pub mod journal;
mod layout;
mod open;
pub mod schedule;
mod selection;
mod standing;
mod workspace;

use std::{path::PathBuf, rc::Rc};

use anyhow::Result;

use self::index::ChangeStatus;
pub use self::{
    layout::{StageStatus, Step, StepStatus},
    open::unknown,
    selection::Selection,
    standing::{approved_copy, pins},
    workspace::{DRIVEN_VARIABLE, Observer, WORKER_VARIABLE, Workspace},
};
use crate::{
    base::{
        code::Code,
        files,
        invocation::Invocation,
        phrase::say,
        problem::{Problem, fail},
        project::Lock,
        text,
        words::Words,
    },
    formats::{plan, plan::Plan, stage::Stage},
    model::{Entry, Event, State},
    store::journal::Position,
};

pub struct Change<'w> {
    pub workspace: &'w Workspace,
    pub name: String,
    pub state: State,
    pub stages: Vec<Rc<Stage>>,
    /// `None` where the change has no plan file.
    pub plan: Option<Result<Plan, Problem>>,
    pub slots: Vec<Step>,
    /// Present on the current change.
    pub selection: Option<Selection>,
    plan_digest: String,
    position: Position,
    unsaved: Vec<Entry>,
    was_open: bool,
    lock: Option<Rc<Lock>>,
}

impl<'w> Change<'w> {
    fn assemble(
        workspace: &'w Workspace,
        name: &str,
        state: State,
        position: Position,
        known: Option<(String, Plan)>,
    ) -> Result<Self> {
        let (stages, folder) = (workspace.library.stages(&state.start.stages)?, workspace.project.change_folder(name));
        let plan_digest = Plan::digest(&folder);
        let known = known.filter(|(digest, _)| *digest == plan_digest).map(|(_, plan)| Ok(plan));
        let plan = known.or_else(|| Plan::find(&folder).map(|path| Plan::read(&path).map_err(Problem::from)));
        let slots = layout::lay_out(&stages, plan.as_ref().and_then(|plan| plan.as_ref().ok()));
        let (name, was_open) = (name.to_owned(), state.is_open());
        Ok(Self {
            workspace,
            name,
            state,
            stages,
            plan,
            slots,
            selection: None,
            plan_digest,
            position,
            unsaved: Vec::new(),
            was_open,
            lock: None,
        })
    }

    /// A change that exists only in memory until it is saved. Without the lock, it is a preview.
    pub fn begin(workspace: &'w Workspace, name: &str, start: Entry, lock: Option<Rc<Lock>>) -> Result<Self> {
        let mut state = State::default();
        state.apply(start.clone());
        Ok(Self { unsaved: vec![start], lock, ..Self::assemble(workspace, name, state, Position::default(), None)? })
    }

    pub fn words(&self) -> &'static Words {
        self.workspace.words()
    }

    /// A stage's place in the change's flow.
    pub fn stage_index(&self, stage: &str) -> Result<usize> {
        if let Some(at) = self.stages.iter().position(|known| known.name == stage) {
            return Ok(at);
        }
        let (flow, _) = self.workspace.library.flow_with(stage)?;
        let own = format!("{} ({})", self.state.start.flow, text::listed(&self.state.start.stages, 12));
        let message = format!("change {} follows the flow {own}, which has no stage `{stage}`", self.name);
        fail(
            Code::OtherFlow,
            message,
            say!("Start a change for it: `{0}`", Invocation::start().option("flow", &flow).option("from", stage)),
        )
    }

    pub fn readable_plan(&self) -> Option<&Plan> {
        self.plan.as_ref()?.as_ref().ok()
    }

    /// Why there is no plan to work from.
    pub fn plan_problem(&self) -> Problem {
        let missing = || {
            let fix = format!("Write {}. {}", self.shown(plan::FILES[0]), plan::FORMAT);
            Problem::new(Code::NoPlan, "the change has no plan", fix)
        };
        self.plan.as_ref().and_then(|plan| plan.as_ref().err().cloned()).unwrap_or_else(missing)
    }

    pub fn document(&self, file: &str) -> PathBuf {
        self.workspace.project.change_folder(&self.name).join(file)
    }

    /// A document's path as the caller would type it.
    pub fn shown(&self, file: &str) -> String {
        self.workspace.project.shown(&self.document(file))
    }

    pub fn documents(&self) -> Vec<String> {
        let names = files::names_in(&self.document("")).unwrap_or_default().into_iter();
        names
            .filter(|name| name.rsplit_once('.').is_some_and(|(_, suffix)| suffix.eq_ignore_ascii_case("md")))
            .collect()
    }

    pub fn journal(&self) -> PathBuf {
        self.workspace.project.journal(&self.name)
    }

    pub fn change_status(&self) -> ChangeStatus {
        match (self.state.abandoned, self.current_stage()) {
            (true, _) => ChangeStatus::Abandoned,
            (false, None) => ChangeStatus::Finished,
            (false, Some(_)) => ChangeStatus::Open,
        }
    }

    /// False only where it is known, without a look at the others.
    pub fn others_are_open(&self) -> bool {
        !self.selection.as_ref().is_some_and(|selection| selection.alone)
    }

    /// Applies an event now; `save` puts it on disk.
    pub fn record_event(&mut self, event: Event) {
        self.record_entry(Entry::now(event));
    }

    pub fn record_entry(&mut self, entry: Entry) {
        self.state.apply(entry.clone());
        self.unsaved.push(entry);
    }

    pub fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    pub fn unlock(&mut self) {
        self.lock = None;
    }

    /// Appends the recorded events and replaces the cursor, or leaves both as they were.
    pub fn save(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let lock = self.lock.clone().ok_or_else(|| anyhow::anyhow!("a change was saved without the lock"))?;
        self.position =
            journal::append(&self.journal(), self.position, &self.unsaved, |position| self.write_cursor(position))?;
        self.unsaved.clear();
        let flipped = std::mem::replace(&mut self.was_open, self.state.is_open()) != self.was_open;
        if flipped && self.selection.is_none() {
            // The current change's cursor says whether it has company. It heals at the next survey if this fails.
            Self::resurvey(self.workspace, &lock).ok();
        }
        Ok(())
    }
}
