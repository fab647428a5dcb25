//! `progress.json`: the folded state, for steprail to resume from and for other programs to watch.

use std::{fs, path::Path};

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{Change, StageStatus, Step, StepStatus, selection::Selection};
use crate::{
    base::{code::Code, files, problem::fail, syntax, text},
    formats::plan::Plan,
    model::{State, Time, VERSION},
    store::{journal, journal::Position},
};

pub const FILE: &str = "progress.json";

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
        return journal::refuse_newer(&file, version);
    }
    match serde_json::from_str::<Cursor<IgnoredAny>>(&source) {
        Ok(Cursor { version, current_change, .. }) => {
            Ok(Some(Cursor { version, current_change, _stages: IndexMap::new(), folded: None }))
        }
        Err(error) => fail(Code::BadCursor, format!("{file} is malformed: {error}"), journal::REPAIR),
    }
}

impl Change<'_> {
    /// Changes when a stage file or the plan changes what the cursor shows.
    pub(super) fn layout_digest(&self) -> String {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(self.plan_digest.as_bytes());
        for slot in &self.slots {
            hasher.update(slot.key.as_bytes());
            hasher.update(self.step(slot).name.as_bytes());
            hasher.update(&[self.status(slot) as u8]);
        }
        format!("{:x}", hasher.digest())
    }

    pub(super) fn write_cursor(&self, journal: Position) -> Result<()> {
        let step = |slot| {
            let (status, record) = (self.status(slot), self.record(slot));
            let at = record.map_or(self.state.started_at, |record| record.at);
            StepProgress {
                id: Step::id(slot),
                name: self.step_name(slot),
                status,
                completed_at: (status == StepStatus::Completed).then_some(at),
                skipped_at: (status == StepStatus::Skipped).then_some(at),
                output: record.and_then(|record| record.submission.output.as_deref()),
            }
        };
        let stages = self.stages.iter().enumerate().map(|(at, stage)| {
            (
                stage.name.as_str(),
                StageProgress { status: self.stage_status(at), steps: self.slots_of(at).iter().map(step).collect() },
            )
        });
        let mut bytes = serde_json::to_vec_pretty(&Written {
            version: VERSION,
            project: self.workspace.project.name(),
            current_change: &self.name,
            current_stage: &self.stages[self.stage_or_current(None)].name,
            stages: stages.collect(),
        })?;
        bytes.truncate(bytes.len() - "\n}".len());
        bytes.extend(b",\n  \"engine\": ");
        let selection = self.selection.clone().unwrap_or_default();
        serde_json::to_writer(
            &mut bytes,
            &Folded {
                journal,
                layout: self.layout_digest(),
                selection,
                plan: self.readable_plan().map(|plan| (self.plan_digest.clone(), plan)),
                state: &self.state,
            },
        )?;
        // No final newline, so that a file cut at any byte is malformed.
        bytes.extend([CHECKSUM, &text::digest(&bytes), CHECKSUM_END].concat().bytes());
        let path = match self.selection {
            Some(_) => self.workspace.cursor_path(),
            None => self.workspace.side_cursor_path(&self.name),
        };
        files::replace_synced(&path, &bytes)
    }
}
