//! Lists: of changes, of a plan's tasks, and of stages.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use crate::{
    base::words::Language,
    formats::{
        plan::{Plan, Task},
        stage::Flow,
    },
    store::{
        Change, Workspace, cursor,
        index::{self, Summary},
        schedule::{self, Overlap},
    },
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub current: Option<String>,
    pub changes: Vec<Summary>,
    pub blocked: BTreeMap<String, Vec<String>>,
    pub overlaps: Vec<Overlap>,
    #[serde(skip)]
    pub language: Language,
}

impl Changes {
    pub fn of(workspace: &Workspace, all: bool) -> Result<Self> {
        let mut changes = index::summaries(workspace)?;
        let (blocked, overlaps) = (schedule::blocked(&changes), schedule::overlaps(&changes));
        changes.retain(|change| all || change.is_open());
        // A switch of branch may have made another current.
        let now = |then: String| workspace.store().open(None).map_or(then, |change| change.name);
        let recorded = cursor::read(&cursor::path(&workspace.project))?.map(|cursor| now(cursor.current_change));
        let only = || (changes.len() == 1).then(|| changes[0].name.clone());
        Ok(Self { current: recorded.or_else(only), changes, blocked, overlaps, language: workspace.config.language })
    }
}

#[derive(Debug, Serialize)]
pub struct PlanView {
    pub waves: Vec<WaveView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct WaveView {
    pub title: String,
    pub tasks: Vec<TaskView>,
}

#[derive(Debug, Serialize)]
pub struct TaskView {
    pub id: String,
    pub title: String,
    pub done: bool,
    pub files: Vec<String>,
    pub needs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub line: usize,
}

impl From<&Task> for TaskView {
    fn from(task: &Task) -> Self {
        let Task { id, title, done, files, needs, model, line, .. } = task.clone();
        Self { id, title, done, files, needs, model, line }
    }
}

impl PlanView {
    pub fn of(change: &Change) -> Result<Self> {
        Ok(change.readable_plan().ok_or_else(|| change.plan_problem())?.into())
    }
}

impl From<&Plan> for PlanView {
    fn from(plan: &Plan) -> Self {
        let wave = |(at, wave): (usize, &crate::formats::plan::Wave)| WaveView {
            title: if wave.title.is_empty() { format!("Wave {}", at + 1) } else { wave.title.clone() },
            tasks: wave.tasks.iter().map(|&task| (&plan.tasks[task]).into()).collect(),
        };
        Self { waves: plan.waves.iter().enumerate().map(wave).collect(), warnings: plan.warnings.clone() }
    }
}

#[derive(Debug, Serialize)]
pub struct Catalogue {
    pub flows: IndexMap<String, Flow>,
    pub stages: Vec<StageDescription>,
}

#[derive(Debug, Serialize)]
pub struct StageDescription {
    pub name: String,
    pub title: String,
    pub description: String,
    pub steps: Vec<String>,
    /// It comes from the project's own file.
    pub own: bool,
}

impl Catalogue {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let line = |name: String| {
            let stage = workspace.library.stage(&name)?;
            let steps = stage.steps.iter().map(|step| step.id.clone()).collect();
            Ok(StageDescription {
                name,
                title: stage.title.clone(),
                description: stage.description.clone(),
                steps,
                own: stage.own,
            })
        };
        Ok(Self {
            flows: workspace.library.flows()?,
            stages: workspace.library.names()?.into_iter().map(line).collect::<Result<_>>()?,
        })
    }
}
