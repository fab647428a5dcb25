//! A lane: the git worktree in which one task is done, with what is needed to bring its work back.
//! Lanes lie outside the project, where its test runners do not find them, and not among temporary files.

pub mod carry;
mod places;
pub mod snapshot;
pub mod trash;
pub mod worktree;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::{
    carry::Destination,
    places::{folders_in, state},
    snapshot::Snapshot,
};
use super::{
    copy,
    tree::{Scan, WorkTree},
};
use crate::base::{
    files::{self, Cache},
    project::Project,
    text,
    words::Words,
};

/// It is written last and removed first, so a folder without it holds no work.
const LABEL: &str = "lane.json";
const LEDGER: &str = "base.json";
const DOING: &str = "doing.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lane {
    #[serde(skip)]
    pub folder: PathBuf,
    pub change: String,
    /// The task's key, and its id and title when the lane was opened.
    pub task: String,
    pub id: String,
    pub title: String,
    /// The top of its worktree, and the project in that.
    pub top: PathBuf,
    pub root: PathBuf,
}

/// How a lane stands to the checkout.
#[derive(Serialize, Deserialize)]
pub struct Footing {
    /// The checkout as the lane last saw it.
    pub base: Snapshot,
    /// By file, the user's lines that clashed with the task's. It lands only with them.
    pub kept: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    #[default]
    Starting,
    /// On the step of that name.
    Working(String),
    Ready,
    Landing,
    Waiting,
    Paused,
}

impl Words {
    pub fn activity<'a>(&self, activity: &'a Activity) -> &'a str {
        match activity {
            Activity::Starting => self.lane_starting,
            Activity::Working(step) => step,
            Activity::Ready => self.lane_ready,
            Activity::Landing => self.lane_landing,
            Activity::Waiting => self.lane_waiting,
            Activity::Paused => self.lane_paused,
        }
    }
}

/// It holds a folder for each change that has lanes.
fn home(project: &Project) -> Result<PathBuf> {
    Ok(state()?.join(text::digest(project.root.as_os_str().as_encoded_bytes())))
}

/// Where the lanes of the change with this id are.
pub fn yard(project: &Project, change: &str) -> Result<PathBuf> {
    Ok(home(project)?.join(change))
}

/// Removes each folder that is no open lane, and the yard itself once it is empty.
pub fn sweep(project: &Project, yard: &Path) -> Result<()> {
    let idle = folders_in(yard).into_iter().filter(|folder| Lane::at(folder.clone()).is_none());
    worktree::remove(project, &idle.collect::<Vec<_>>())?;
    yard.ancestors().take(2).try_for_each(fs::remove_dir).ok();
    Ok(())
}

pub fn new_folder(yard: &Path) -> PathBuf {
    yard.join(format!("{:06x}", fastrand::u32(..1 << 24)))
}

/// A `drive` holds this lock while it runs the lanes of that change.
pub fn lock_name(change: &str) -> String {
    format!("lanes-{change}.lock")
}

impl Lane {
    fn at(folder: PathBuf) -> Option<Self> {
        let lane = Cache::<Option<Self>>::load(folder.join(LABEL)).value?;
        lane.top.exists().then_some(Self { folder, ..lane })
    }

    pub fn all_in(yard: &Path) -> Vec<Self> {
        folders_in(yard).into_iter().filter_map(Self::at).collect()
    }

    pub fn all_of(project: &Project) -> Vec<Self> {
        home(project).iter().flat_map(|home| folders_in(home)).flat_map(|yard| Self::all_in(&yard)).collect()
    }

    /// From here on, its worktree may hold work.
    pub fn open(&self) -> Result<()> {
        files::save(&self.folder.join(LABEL), &serde_json::to_vec(self)?)
    }

    /// From here on, its folder is only to be removed.
    pub fn close(&self) -> Result<()> {
        copy::shelf(&Project::at(self.root.clone(), None)).and_then(|shelf| Ok(fs::remove_dir_all(shelf)?)).ok();
        Ok(fs::remove_file(self.folder.join(LABEL))?)
    }

    pub fn scan(&self) -> Result<(WorkTree, Scan)> {
        WorkTree::scanned(&Project::at(self.root.clone(), None))
    }

    pub fn destination(&self) -> Destination {
        Destination { top: self.top.clone(), scratch: self.store(), is_synced: false }
    }

    /// Where the content of its base's uncommitted files is kept.
    pub fn store(&self) -> PathBuf {
        self.folder.join("base")
    }

    pub fn footing(&self) -> Result<Footing> {
        let path = self.folder.join(LEDGER);
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn set_footing(&self, footing: &Footing) -> Result<()> {
        files::save(&self.folder.join(LEDGER), &serde_json::to_vec(footing)?)
    }

    pub fn set_activity(&self, activity: &Activity) {
        let mut doing = Cache::<Activity>::load(self.folder.join(DOING));
        doing.value = activity.clone();
        doing.store();
    }

    /// For whoever looks on.
    pub fn activity(&self, project: &Project) -> Activity {
        let is_driven = project.try_lock(&lock_name(&self.change)).is_ok_and(|lock| lock.is_none());
        let activity = Cache::<Activity>::load(self.folder.join(DOING)).value;
        if is_driven || activity == Activity::Waiting { activity } else { Activity::Paused }
    }

    /// Why it last failed to land, for its next agent.
    pub fn setback(&self) -> Cache<String> {
        Cache::load(self.folder.join("setback.json"))
    }

    pub fn kept_warning(&self) -> String {
        let (id, title) = (text::line(&self.id, 30), text::line(&self.title, 80));
        format!("task {id} of {} ({title}) has not landed; its worktree is {}", self.change, self.top.display())
    }
}
