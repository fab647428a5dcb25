//! A change as it was read. Nothing can be recorded through it: that takes a `Transaction`.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{
    Workspace,
    journal::{self, Committed, Position, segment},
};
use crate::{
    base::{
        code::Code,
        files::{self, Stamp},
        git,
        invocation::Invocation,
        phrase::say,
        problem::{Problem, fail},
        project::{JOURNAL, SEGMENTS},
        text,
        words::{Words, refusals, tell},
    },
    formats::{
        plan::{self, Plan, Task},
        stage::{Rule, Stage, StepDefinition},
    },
    model::{Answer, Entry, Event, Place, State, lay_out},
};

pub struct Change<'w> {
    pub workspace: &'w Workspace,
    pub name: String,
    pub state: State,
    pub stages: Vec<Rc<Stage>>,
    /// `None` where the change has no plan file.
    pub plan: Option<Result<Plan, Problem>>,
    pub(super) places: Vec<Place>,
    /// Present on the current change.
    pub(super) selection: Option<Selection>,
    pub(super) plan_digest: String,
    pub(super) position: Position,
}

/// Kept in the current change's cursor, so that a call need not look at the other changes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Selection {
    /// The `changes` folder when it was last surveyed.
    pub folder: Option<Stamp>,
    /// No other change is open.
    pub alone: bool,
    pub branch: Option<String>,
    /// The change that was current on each of the last other branches.
    pub elsewhere: IndexMap<String, String>,
}

/// A journal of format 1 may know a task by its former key.
fn as_recorded(plan: Plan, state: &State) -> Plan {
    let is_known = |key: &str| {
        state.start.adopted.contains_key(key)
            || state.focus.as_deref() == Some(key)
            || state.tasks.values().any(|finished| finished.contains_key(key))
    };
    if state.format == 1 { plan.known_by(is_known) } else { plan }
}

/// Format 1 knew fewer kinds of plan, and may have taken other lines for the tasks. What it finished stays finished.
fn adopt_reread(plan: &Plan, state: &mut State) {
    let recorded: HashSet<_> =
        state.tasks.values().flat_map(BTreeMap::keys).chain(state.start.adopted.keys()).collect();
    if state.format != 1 || recorded.is_empty() || plan.tasks.iter().any(|task| recorded.contains(&task.key)) {
        return;
    }
    let done = plan.tasks.iter().filter(|task| task.done || state.finished);
    state.start.adopted = done.map(|task| (task.key.clone(), task.files_digest())).collect();
}

impl<'w> Change<'w> {
    /// `known` is a plan that was read before, with the digest of its files.
    pub(super) fn assemble(
        workspace: &'w Workspace,
        name: &str,
        mut state: State,
        position: Position,
        known: Option<(String, Plan)>,
    ) -> Result<Self> {
        let (stages, folder) = (workspace.library.stages(&state.start.stages)?, workspace.project.change_folder(name));
        let plan_digest = Plan::digest(&folder);
        let known = known.filter(|(digest, _)| *digest == plan_digest).map(|(_, plan)| Ok(plan));
        let plan = known.or_else(|| Plan::find(&folder).map(|path| Plan::read(&path).map_err(Problem::from)));
        let plan = plan.map(|plan| plan.map(|plan| as_recorded(plan, &state)));
        if let Some(Ok(plan)) = &plan {
            adopt_reread(plan, &mut state);
        }
        let places = lay_out(&stages, plan.as_ref().and_then(|plan| plan.as_ref().ok()), state.draft.is_some());
        Ok(Self {
            workspace,
            name: name.to_owned(),
            state,
            stages,
            plan,
            places,
            selection: None,
            plan_digest,
            position,
        })
    }

    /// A change that exists only in memory.
    pub fn preview(workspace: &'w Workspace, name: &str, start: Entry) -> Result<Self> {
        let mut state = State::default();
        state.apply(start);
        Self::assemble(workspace, name, state, Position::default(), None)
    }

    /// The change as it would be in another work tree, after these events. It exists only in memory.
    pub fn supposing<'o>(&self, workspace: &'o Workspace, events: Vec<Event>) -> Result<Change<'o>> {
        let mut state = self.state.clone();
        for event in events {
            state.apply(Entry::now(event));
        }
        Change::assemble(workspace, &self.name, state, self.position.clone(), None)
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

    /// The plan's tasks with their text, which the cursor's copy of the plan lacks.
    pub fn whole_tasks(&self) -> Vec<Task> {
        let plan = Plan::find(&self.document("")).and_then(|path| Plan::read(&path).ok());
        plan.map_or_default(|plan| as_recorded(plan, &self.state).tasks)
    }

    /// Why there is no plan to work from.
    pub fn plan_problem(&self) -> Problem {
        let missing = || {
            let fix = tell!(write_file, self.shown(plan::FILES[0]), refusals().plan_format);
            Problem::new(Code::NoPlan, refusals().no_plan, fix)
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

    /// Every file in its folder but the journal, also those in subfolders.
    pub fn all_documents(&self) -> Vec<String> {
        let mut all = documents_in(&self.folder());
        all.sort_by_cached_key(|file| (file.contains('/'), file.clone()));
        all
    }

    pub fn folder(&self) -> PathBuf {
        self.workspace.project.change_folder(&self.name)
    }

    /// It stays through a rename, and tells the change from another of its name.
    pub fn id(&self) -> &str {
        &self.position.change
    }

    /// Whether a merge has put another change of this name into its folder.
    pub fn has_twin(&self) -> bool {
        self.position.twins > 0
    }

    /// Whether its journal is still as it was read.
    pub fn is_unmoved(&self) -> bool {
        self.position.identity.holds(&self.folder())
    }

    /// Calls `visit` with each of its events in order.
    pub fn replay(&self, mut visit: impl FnMut(Entry)) -> Result<()> {
        let mut own = (!self.has_twin()).then_some(0);
        let visit = |change, entry: Entry, _: &[u8]| {
            if own.is_none() && segment::change_id(&entry.id) == self.id() {
                own = Some(change);
            }
            if own == Some(change) {
                visit(entry);
            }
        };
        journal::replay(&self.folder(), visit).map(drop)
    }

    /// Every answer, whole. The cursor keeps only the latest.
    pub fn answers(&self) -> Result<Vec<Answer>> {
        let mut answers = Vec::new();
        self.replay(|entry| {
            if let Event::Answered(answer) = entry.event {
                answers.push(answer);
            }
        })?;
        Ok(answers)
    }

    /// Whether its last events are in no commit yet, and git would take them.
    pub fn wants_commit(&self) -> bool {
        let (folder, file) = (self.folder(), &self.position.last.file);
        let Ok(repository) = git::open(&folder) else { return false };
        let is_committed = || Some(Committed::of(&repository, &folder)?.has(git::head(&repository)?, file));
        is_committed() != Some(true) && !git::ignores(&folder.join(file))
    }

    pub fn is_current(&self) -> bool {
        self.selection.is_some()
    }

    /// False only where it is known, without a look at the others.
    pub fn others_are_open(&self) -> bool {
        !self.selection.as_ref().is_some_and(|selection| selection.alone)
    }

    pub fn is_passed_over(&self, stage: usize) -> bool {
        stage < self.state.start.passed_over
    }

    /// Whether a stage that this change passed over was the one to write the document.
    pub fn passed_over_writing(&self, file: &str) -> bool {
        let passed_over = self.stages.iter().take(self.state.start.passed_over);
        let mut rules = passed_over.flat_map(|stage| &stage.steps).flat_map(StepDefinition::rules);
        rules.any(|rule| matches!(rule, Rule::Document(rule) if rule.file == file))
    }
}

/// The files in a change's folder, less its journal.
pub(super) fn documents_in(folder: &Path) -> Vec<String> {
    let is_journal = |entry: &walkdir::DirEntry| {
        entry.depth() == 1 && [JOURNAL, SEGMENTS].iter().any(|name| entry.file_name() == *name)
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| !is_journal(entry)).flatten();
    let found = entries.filter(|entry| !entry.file_type().is_dir());
    found.filter_map(|entry| Some(files::slashed(entry.path().strip_prefix(folder).ok()?))).collect()
}
