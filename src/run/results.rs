//! The results that this clone keeps, each under a digest of its command and the tree that it saw.

use std::{path::PathBuf, time::SystemTime};

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Ran, runners::TestResult, tree::Windows};
use crate::{
    base::{
        files::{self, Cache},
        project::Project,
        syntax, text,
    },
    formats::config::Command,
};

const KEPT_FILES: usize = 400;
const KEPT_BYTES: u64 = 256 << 20;
const KEPT_COMMANDS: usize = 32;
const KEPT_WINDOWS: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub ran: Ran,
    /// When it ended, by the file system's clock, and what git ignored then.
    pub ended: u64,
    pub ignored: Vec<String>,
    /// Some call has had it. Until then it is what a call that was cut off is waiting for.
    pub is_taken: bool,
}

/// What a command's last whole run showed of it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Habits {
    pub duration_ms: u64,
    pub latest: String,
    /// Its last pass gave no test's result.
    pub is_unread: bool,
    /// A digest of its scripts, with which it worked only once nothing was added to it.
    pub plain_for: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    habits: IndexMap<String, Habits>,
    pub windows: Windows,
}

impl Ledger {
    pub fn load(project: &Project) -> Cache<Self> {
        Cache::load(project.runtime("runs.json"))
    }

    pub fn habits(&self, command: &Command) -> Option<&Habits> {
        self.habits.get(&text::digest(syntax::json(command)))
    }

    pub fn habits_mut(&mut self, command: &Command) -> &mut Habits {
        self.habits.drain(..self.habits.len().saturating_sub(KEPT_COMMANDS));
        self.habits.entry(text::digest(syntax::json(command))).or_default()
    }

    pub fn add_window(&mut self, started: u64, ended: u64) {
        self.windows.push((started, ended));
        self.windows.drain(..self.windows.len().saturating_sub(KEPT_WINDOWS));
    }
}

/// How long all of these suites took, the last time that each ran.
pub fn last_duration(project: &Project, suites: &[Command]) -> Option<u64> {
    let ledger = Ledger::load(project).value;
    suites.iter().filter_map(|command| Some(ledger.habits(command)?.duration_ms)).reduce(|a, b| a + b)
}

fn path(project: &Project, key: &str, kind: &str) -> PathBuf {
    project.runtime(format!("runs/{key}.{kind}.json"))
}

pub fn load(project: &Project, key: &str) -> Option<Kept> {
    Cache::<Option<Kept>>::load(path(project, key, "run")).value
}

/// The runs that have ended since then, as far as they are kept.
pub fn since(project: &Project, time: SystemTime) -> Vec<Ran> {
    let names = files::names_in(&project.runtime("runs")).unwrap_or_default();
    let all = names.iter().filter_map(|name| load(project, name.strip_suffix(".run.json")?));
    all.map(|kept| kept.ran).filter(|ran| ran.ended_at >= time).collect()
}

/// The suite's last whole run, whatever the tree was.
pub fn latest(project: &Project, command: &Command) -> Option<Ran> {
    Some(load(project, &Ledger::load(project).value.habits(command)?.latest)?.ran)
}

pub fn store(project: &Project, kept: &Kept) -> Result<()> {
    files::replace(&path(project, &kept.ran.key, "run"), &serde_json::to_vec(kept)?)
}

pub fn take(project: &Project, kept: Kept) -> Kept {
    let taken = Kept { is_taken: true, ..kept };
    store(project, &taken).ok();
    taken
}

pub fn forget(project: &Project) {
    std::fs::remove_dir_all(project.runtime("runs")).ok();
}

/// Each test's result. They lie apart, since most calls need only the counts.
pub fn tests(project: &Project, key: &str) -> Vec<TestResult> {
    Cache::load(path(project, key, "tests")).value
}

pub fn store_tests(project: &Project, key: &str, tests: &[TestResult]) -> Result<()> {
    files::prune(&project.runtime("runs"), KEPT_FILES, KEPT_BYTES)?;
    files::replace(&path(project, key, "tests"), &serde_json::to_vec(tests)?)
}
