//! A line of facts about every change, cached so that listing them reads no journal.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Change, Workspace, approvals,
    journal::{self, Identity},
    read,
};
use crate::{
    base::{
        files::{self, Cache, Stamp},
        name,
        problem::Problem,
        syntax::is_default,
        text,
    },
    formats::{config, plan},
    model::{ChangeStatus, QuestionKind, Time},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Summary {
    pub name: String,
    pub flow: String,
    pub status: ChangeStatus,
    #[serde(skip_serializing_if = "is_default")]
    pub goal: String,
    /// The current stage, and the name of its current step.
    #[serde(skip_serializing_if = "is_default")]
    pub stage: String,
    #[serde(skip_serializing_if = "is_default")]
    pub step: String,
    /// Each stage that was not passed over, with its done and total steps.
    pub stages: Vec<(String, usize, usize)>,
    #[serde(skip_serializing_if = "is_default")]
    pub needs: Vec<String>,
    /// The titles of its open questions.
    #[serde(skip_serializing_if = "is_default")]
    pub questions: Vec<String>,
    /// The latest that a person made, each as its question and answer.
    #[serde(skip_serializing_if = "is_default")]
    pub decisions: Vec<String>,
    /// The files that its unfinished tasks list.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub claimed_by: Option<String>,
    pub last_active: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub last_answered: Option<Time>,
    /// How many attempts its current step has used, and whether it is held up for want of a plan that can be read.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub has_bad_plan: bool,
    /// A merge has put another change of this name into its folder.
    #[serde(skip_serializing_if = "is_default")]
    pub has_twin: bool,
    /// Why it cannot be read.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
}

impl Summary {
    pub fn is_open(&self) -> bool {
        self.status == ChangeStatus::Open
    }

    pub fn progress(&self) -> (usize, usize) {
        self.stages.iter().fold((0, 0), |(done, total), stage| (done + stage.1, total + stage.2))
    }

    fn of(change: &Change) -> Self {
        let state = &change.state;
        let taken = (0..change.stages.len()).filter(|&stage| !change.is_passed_over(stage));
        let finished: HashSet<_> = change.finished_tasks().iter().map(|task| &task.key).collect();
        let tasks = change.readable_plan().into_iter().flat_map(|plan| &plan.tasks);
        let open_tasks = tasks.filter(|task| {
            state.is_open() && !finished.contains(&task.key) && !state.start.adopted.contains_key(&task.key)
        });
        let files: BTreeSet<_> = open_tasks.flat_map(|task| task.files.iter().cloned()).collect();
        let decided = state.answers.iter().rev().filter(|answer| answer.kind == QuestionKind::Decision);
        Self {
            name: change.name.clone(),
            flow: state.start.flow.clone(),
            status: change.status(),
            goal: text::line(&state.start.goal, 120),
            stage: change.current_stage().map_or_default(|stage| change.stages[stage].name.clone()),
            step: change.current().map_or_default(super::step::Step::name),
            stages: taken
                .map(|at| {
                    let (done, total) = change.progress(at);
                    (change.stages[at].name.clone(), done, total)
                })
                .collect(),
            needs: state.needs.clone(),
            questions: change.questions().iter().map(|question| text::line(&question.title, 120)).collect(),
            decisions: decided
                .map(|it| format!("{} → {}", text::line(&it.title, 120), text::line(&it.label, 80)))
                .collect(),
            files: files.into_iter().collect(),
            branch: state.start.branch.clone(),
            claimed_by: state.claim.as_ref().map(|claim| claim.name.clone()),
            last_active: state.last_active,
            last_answered: state.last_answered,
            attempts: change.current().map_or(0, |step| step.state().attempts),
            has_bad_plan: change.current_stage().is_some_and(|stage| change.lacks_plan(stage)),
            has_twin: change.has_twin(),
            error: None,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// The settings and stage files that the rows were made with.
    settings: String,
    rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    journal: Identity,
    /// The plan, and the documents that are approved or wait for that.
    documents: Vec<(String, Option<Stamp>)>,
    summary: Summary,
}

/// Every change, by name.
pub fn summaries(workspace: &Workspace) -> Result<Vec<Summary>> {
    let project = &workspace.project;
    let mut cache = Cache::<Index>::load(project.runtime("index.json"));
    let stage_files = files::names_in(&project.path("stages"))?.into_iter().map(|file| format!("stages/{file}"));
    let stamps: Vec<_> =
        stage_files.chain([config::FILE.to_owned()]).map(|file| Stamp::at(&project.path(file))).collect();
    let settings = text::digest(format!("{}{stamps:?}", env!("CARGO_PKG_VERSION")));
    let rows = std::mem::take(&mut cache.value.rows);
    let known = rows.len();
    let mut cached = rows.into_iter().filter(|_| cache.value.settings == settings).peekable();
    let (mut rows, mut reused) = (Vec::with_capacity(known), 0);
    let changes = project.path("changes");
    for name in files::names_in(&changes)?.into_iter().filter(|name| name::is_valid(name)) {
        let folder = changes.join(&name);

        while cached.next_if(|row| row.summary.name < name).is_some() {}
        let is_fresh = |row: &Row| {
            let documents_kept = || row.documents.iter().all(|(file, stamp)| Stamp::at(&folder.join(file)) == *stamp);
            row.summary.error.is_none() && !row.summary.has_twin && row.journal.holds(&folder) && documents_kept()
        };
        let row = cached.next_if(|row| row.summary.name == name).filter(is_fresh);
        reused += usize::from(row.is_some());
        rows.extend(row.or_else(|| journal::exists(&folder).then(|| read_row(workspace, name))));
    }
    cache.value = Index { settings, rows };
    if (reused != known || reused != cache.value.rows.len()) && project.prepare_runtime().is_ok() {
        cache.store();
    }
    Ok(cache.value.rows.into_iter().map(|row| row.summary).collect())
}

/// Of the finished changes that looked at the work tree, the one that did so last.
pub fn last_finished<'w>(workspace: &'w Workspace, except: Option<&str>) -> Option<Change<'w>> {
    const MOST_TRIED: usize = 5;
    let mut all = summaries(workspace).ok()?;
    all.retain(|other| other.status == ChangeStatus::Finished && Some(other.name.as_str()) != except);
    all.sort_by_key(|other| std::cmp::Reverse(other.last_active));
    let mut latest = all.iter().take(MOST_TRIED).filter_map(|other| read::peek(workspace, &other.name).ok());
    latest.find(|other| other.last_tree().is_some())
}

fn read_row(workspace: &Workspace, name: String) -> Row {
    match read::peek(workspace, &name) {
        Ok(change) => {
            let plans = plan::FILES.iter().filter(|_| change.stages.iter().any(|stage| stage.needs_plan()));
            let watched = plans
                .map(|file| (*file).to_owned())
                .chain(change.current().into_iter().flat_map(approvals::watched).cloned());
            let watched = watched.filter(|_| change.state.is_open());
            let documents = watched.map(|file| (file.clone(), Stamp::at(&change.document(&file)))).collect();
            Row { journal: change.position.identity.clone(), documents, summary: Summary::of(&change) }
        }
        Err(error) => {
            let summary = Summary { name, error: Some(Problem::from(error).message.to_string()), ..Summary::default() };
            Row { journal: Identity::default(), documents: Vec::new(), summary }
        }
    }
}
