//! Which job is under way. There is at most one in a project, since suites may share a port or a database.

use std::{
    fs::{self, File},
    path::PathBuf,
    time::SystemTime,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    base::{
        files::{self, Cache},
        project::{Away, Project},
        syntax,
    },
    formats::config::Command,
    model::Fingerprint,
    run::{process, tree::Scan},
};

pub const LOCK: &str = "commands.lock";
const POSTED: &str = "job.json";
const STOP: &str = "job.stop";

/// What a job is to do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub id: u64,
    pub name: String,
    pub command: Command,
    pub args: Vec<String>,
    /// Steprail chose those arguments, to pick tests that the results name.
    pub is_selection: bool,
    pub key: String,
    /// Absent where there is no git.
    pub scan: Option<Scan>,
    pub fingerprint: Option<Fingerprint>,
    pub given_at: SystemTime,
    pub away: Option<Away>,
    /// In a copy of the project, the variables that keep the command in there.
    pub in_copy: Option<Vec<(String, String)>>,
}

#[derive(Serialize, Deserialize)]
pub struct Posted {
    pub order: Order,
    /// The command's process group, and the log that it holds locked for as long as any of it lives.
    pub group: u32,
    pub log: PathBuf,
}

fn posted(project: &Project) -> Option<Posted> {
    Cache::<Option<Posted>>::load(project.runtime(POSTED)).value
}

pub fn post(project: &Project, posted: &Posted) -> Result<()> {
    files::replace(&project.runtime(POSTED), &serde_json::to_vec(posted)?)
}

pub fn clear(project: &Project) {
    fs::remove_file(project.runtime(POSTED)).ok();
}

pub fn is_busy(project: &Project) -> Result<bool> {
    Ok(project.try_lock(LOCK)?.is_none())
}

pub fn under_way(project: &Project) -> Option<Order> {
    posted(project).filter(|_| is_busy(project).unwrap_or(false)).map(|posted| posted.order)
}

/// The name of that job's log.
pub fn live_log(project: &Project) -> Option<String> {
    Some(posted(project)?.log.file_name()?.to_string_lossy().into_owned())
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopCause {
    Interrupt,
    /// The code has been edited since it began.
    Outdated,
}

pub fn ask_to_stop(project: &Project, job: u64, cause: StopCause) {
    files::replace(&project.runtime(STOP), syntax::json(&(job, cause)).as_bytes()).ok();
}

pub fn stop_cause(project: &Project, job: u64) -> Option<StopCause> {
    Cache::<Option<(u64, StopCause)>>::load(project.runtime(STOP))
        .value
        .filter(|(asked, _)| *asked == job)
        .map(|(_, cause)| cause)
}

/// Ends the command of a job that was itself killed. The caller holds the lock, so whatever is posted is such a job.
pub fn end_abandoned(project: &Project) {
    let is_alive = |posted: &Posted| File::open(&posted.log).is_ok_and(|log| log.try_lock().is_err());
    if let Some(posted) = posted(project).filter(is_alive) {
        process::end_group(posted.group, true);
    }
}
