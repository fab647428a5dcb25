//! What the threads of a run do: take one task's steps in its lane, or land tasks.

use std::{path::PathBuf, sync::mpsc::Sender};

use anyhow::Result;

use super::{driver::Driver, orders::Orders, reply};
use crate::{
    base::{problem::Problem, project::Project},
    engine::{
        Action,
        lanes::{
            draft,
            landing::{self, Fate},
        },
        notice::Exit,
    },
    formats::plan::Task,
    run::lane::{Activity, Lane},
    store::Workspace,
};

/// From a thread, mostly about the task with that key.
pub enum News {
    Opened(Lane),
    Doing(String, Activity),
    Said(String, String),
    Ended(String, Result<(), Problem>),
    Fated(String, Box<Fate>),
    Spare(PathBuf),
    LanderFree(Result<(), Problem>),
}

/// What a thread needs in order to act as this run.
#[derive(Clone, Copy)]
pub struct Post<'a> {
    pub project: &'a Project,
    pub worker: Option<&'a str>,
    pub change: &'a str,
    pub orders: &'a Orders,
}

impl Post<'_> {
    pub fn workspace(self) -> Result<Workspace> {
        Ok(Workspace { worker: self.worker.map(str::to_owned), ..Workspace::of(self.project.clone())? })
    }

    /// Takes the task's steps, until they are done, a person is needed or the run is spent.
    pub fn work(self, task: &Task, lane: Option<Lane>, spare: Option<PathBuf>, news: &Sender<News>) -> Result<()> {
        let tell = |item: News| drop(news.send(item));
        let (lane, workspace) = match lane {
            Some(lane) => draft::enter(&self.workspace()?, &lane).map(|own| (lane, own))?,
            None => draft::open(&self.workspace()?, self.change, task, spare)?,
        };
        tell(News::Opened(lane.clone()));
        let report = |line: &str| tell(News::Said(task.key.clone(), line.to_owned()));
        let mut driver = Driver::new(workspace, self.change, self.orders, &report);
        let mut setback = lane.setback();
        while draft::is_at_work(&driver.change()?) {
            let current = driver.send(None, Action::Show)?;
            let Some(step) = current.step.as_ref().filter(|_| current.exit == Exit::Success) else {
                return current.failures.into_iter().next().map_or(Ok(()), |problem| Err(problem.into()));
            };
            tell(News::Doing(task.key.clone(), Activity::Working(step.name.clone())));
            let Some(outcome) = driver.take_step(&current, &setback.value)? else { break };
            if outcome.questions.is_empty() {
                setback.value.clear();
                setback.store();
            }
        }
        Ok(())
    }

    /// For a moment when all jobs are at work: what a landing or the next job would have to wait for.
    pub fn get_ahead(self, is_bench_ready: bool, news: &Sender<News>) -> Result<()> {
        if !is_bench_ready {
            return landing::prepare(&self.workspace()?, self.change);
        }
        draft::spare(&self.workspace()?, self.change).map(|folder| drop(news.send(News::Spare(folder))))
    }

    pub fn land(self, lanes: &[Lane], news: &Sender<News>) -> Result<()> {
        landing::land(&self.workspace()?, lanes, &|lane, fate| {
            if let Fate::Refused(facts) = &fate {
                let mut setback = lane.setback();
                setback.value = facts.spelled(reply::spell) + "\n";
                setback.store();
            }
            news.send(News::Fated(lane.task.clone(), fate.into())).ok();
        })
    }
}
