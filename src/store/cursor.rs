//! `progress.json`: the folded state, for steprail to resume from and for other programs to watch.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{Change, Step, change::Selection};
use crate::{
    base::{
        code::Code,
        files,
        problem::fail,
        project::{Lock, Project},
        syntax, text,
    },
    formats::plan::Plan,
    model::{StageStatus, State, StepStatus, Time},
    store::journal::{Position, lines},
};

pub const FILE: &str = "progress.json";

/// Of the part that other programs read. The journal has a version of its own.
const VERSION: u32 = 1;

const CHECKSUM: &str = ",\n  \"checksum\": \"";
const CHECKSUM_END: &str = "\"\n}";

/// steprail's own part of the file. It is only ever a copy of what the journal says.
#[derive(Serialize, Deserialize)]
pub struct Folded<S = State, P = Plan> {
    pub journal: Position,
    /// A digest of the steps as they were laid out.
    pub layout: String,
    pub selection: Selection,
    /// The plan, with the digest of the files that it was read from.
    pub plan: Option<(String, P)>,
    pub state: S,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cursor<F = Folded> {
    version: u64,
    pub current_change: String,
    #[serde(rename = "stages")]
    _stages: IndexMap<String, IgnoredAny>,
    /// Absent where the file was edited, so that the journal is read again.
    #[serde(rename = "engine")]
    pub folded: Option<F>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Written<'a> {
    version: u32,
    project: String,
    current_change: &'a str,
    current_stage: &'a str,
    stages: IndexMap<&'a str, StageProgress<'a>>,
}

#[derive(Serialize)]
struct StageProgress<'a> {
    status: StageStatus,
    steps: Vec<StepProgress<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StepProgress<'a> {
    id: &'a str,
    name: String,
    status: StepStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    completed_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
}

fn is_as_written(bytes: &[u8]) -> bool {
    let Some(end) = bytes.len().checked_sub(CHECKSUM.len() + 16 + CHECKSUM_END.len()) else { return false };
    bytes[end..] == *[CHECKSUM, &text::digest(&bytes[..end]), CHECKSUM_END].concat().as_bytes()
}

pub fn read(path: &Path) -> Result<Option<Cursor>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let Some(bytes) = files::optional(fs::read(path), path)? else { return Ok(None) };
    let intact = is_as_written(&bytes).then(|| serde_json::from_slice::<Cursor>(&bytes).ok()).flatten();
    if let Some(cursor) = intact.filter(|cursor| cursor.version == u64::from(VERSION)) {
        return Ok(Some(cursor));
    }
    let file = files::label(path);
    let (source, ..) = encoding_rs::UTF_8.decode(&bytes);
    let source = syntax::straighten(&source);
    if let Ok(Versioned { version }) = serde_json::from_str(&source)
        && version > u64::from(VERSION)
    {
        return lines::refuse_newer(&file, version, VERSION);
    }
    match serde_json::from_str::<Cursor<IgnoredAny>>(&source) {
        Ok(Cursor { version, current_change, .. }) => {
            Ok(Some(Cursor { version, current_change, _stages: IndexMap::new(), folded: None }))
        }
        Err(error) => fail(Code::BadCursor, format!("{file} is malformed: {error}"), lines::REPAIR),
    }
}

pub fn path(project: &Project) -> PathBuf {
    project.runtime(FILE)
}

/// The cursor of a change that is not the current one.
pub(super) fn side_path(project: &Project, change: &str) -> PathBuf {
    project.runtime(format!("cursors/{change}.json"))
}

/// Changes when a stage file or the plan changes what the cursor shows.
pub(super) fn layout_digest(change: &Change) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    hasher.update(change.plan_digest.as_bytes());
    for step in change.steps() {
        hasher.update(step.key.as_str().as_bytes());
        hasher.update(step.definition.name.as_bytes());
        hasher.update(&[step.status() as u8]);
    }
    format!("{:x}", hasher.digest())
}

pub(super) fn write<'c>(change: &'c Change, journal: &Position, _held: &Lock) -> Result<()> {
    let progress = |step: Step<'c>| {
        let (status, record) = (step.status(), step.record());
        let at = record.map_or(change.state.started_at, |record| record.at);
        StepProgress {
            id: step.id(),
            name: step.name(),
            status,
            completed_at: (status == StepStatus::Completed).then_some(at),
            skipped_at: (status == StepStatus::Skipped).then_some(at),
            output: record.and_then(|record| record.submission.output.as_deref()),
        }
    };
    let stages = change.stages.iter().enumerate().map(|(at, stage)| {
        (
            stage.name.as_str(),
            StageProgress { status: change.stage_status(at), steps: change.steps_of(at).map(progress).collect() },
        )
    });
    let mut bytes = serde_json::to_vec_pretty(&Written {
        version: VERSION,
        project: change.workspace.project.name(),
        current_change: &change.name,
        current_stage: &change.stages[change.stage_or_current(None)].name,
        stages: stages.collect(),
    })?;
    bytes.truncate(bytes.len() - "\n}".len());
    bytes.extend(b",\n  \"engine\": ");
    let selection = change.selection.clone().unwrap_or_default();
    serde_json::to_writer(
        &mut bytes,
        &Folded {
            journal: journal.clone(),
            layout: layout_digest(change),
            selection,
            plan: change.readable_plan().map(|plan| (change.plan_digest.clone(), plan)),
            state: &change.state,
        },
    )?;
    // No final newline, so that a file cut at any byte is malformed.
    bytes.extend([CHECKSUM, &text::digest(&bytes), CHECKSUM_END].concat().bytes());
    let project = &change.workspace.project;
    let path = match change.selection {
        Some(_) => path(project),
        None => side_path(project, &change.name),
    };
    files::replace_synced(&path, &bytes)
}
