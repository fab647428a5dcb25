//! One change from where it stands to its end: step by step in the checkout, or task by task in lanes.

use std::{collections::HashSet, path::Path};

use anyhow::Result;

use super::{
    agent,
    driver::{Driver, Watcher},
    jobs,
    orders::Orders,
};
use crate::{
    base::{code::Code, invocation::Invocation, problem::Problem, project::Project},
    engine::{
        Action, Outcome, OutcomeKind, claims,
        lanes::{landing, readiness},
        notice::Exit,
    },
    run::{
        Checkout,
        lane::{self, Lane},
    },
    store::{Change, Workspace},
};

struct Course<'a> {
    driver: Driver<'a>,
    name: &'a str,
    yard: &'a Path,
    orders: &'a Orders,
    watcher: &'a dyn Watcher,
    /// It was said why there is only one job.
    has_warned: bool,
}

/// Holds the change's claim meanwhile. A finished change is a success here.
pub fn drive(mut workspace: Workspace, name: &str, orders: &Orders, watcher: &dyn Watcher) -> Result<Outcome> {
    let change = workspace.store().open(Some(name))?;
    let (yard, was_ours) = (
        lane::yard(&workspace.project, change.id())?,
        change.state.claim.is_some() && claims::of_another(&change).is_none(),
    );
    let Some(_only_driver) = workspace.project.try_lock(&format!("drive-{name}.lock"))? else {
        let message = format!("another `drive` is running {name} in this checkout");
        let problem = Problem::new(Code::Claimed, message, "Wait for it to end.");
        return Ok(Outcome::error(problem).ending_as(OutcomeKind::Waiting));
    };
    if !was_ours && workspace.worker.is_none() {
        workspace.worker = Some(format!("drive-{:.6}", claims::worker_id(&workspace)));
    }
    let report = |line: &str| watcher.line(line);
    let driver = Driver::new(workspace, name, orders, &report);
    let mut course = Course { driver, name, yard: &yard, orders, watcher, has_warned: false };
    let outcome = course.claimed(was_ours);
    let tidied = course.lanes();
    for lane in Lane::all_in(&yard) {
        report(&format!("⚠ {}", lane.kept_warning()));
    }
    let outcome = outcome.and_then(|outcome| tidied.map(|_| outcome))?;
    Ok(Outcome { exit: if outcome.exit == Exit::Complete { Exit::Success } else { outcome.exit }, ..outcome })
}

impl Course<'_> {
    fn lanes(&self) -> Result<Vec<Lane>> {
        if self.yard.exists() {
            tidy(&self.driver.workspace, &self.driver.change()?, self.yard)
        } else {
            Ok(Vec::new())
        }
    }

    fn claimed(&mut self, was_ours: bool) -> Result<Outcome> {
        let first = self.driver.send(None, Action::Show)?;
        let can_go_on =
            first.exit == Exit::Success || (!first.questions.is_empty() && !readiness::is_held(&self.driver.change()?));
        if !can_go_on || self.driver.send(None, Action::Claim { takeover: false })?.exit != Exit::Success {
            return self.driver.send(None, Action::Show);
        }
        let outcome = self.run();
        if !was_ours {
            self.driver.send(None, Action::Release)?;
        }
        outcome
    }

    /// The lanes to go on with, if the current step is to be taken in lanes.
    fn side_by_side(&mut self) -> Result<Option<Vec<Lane>>> {
        let (mut lanes, change): (_, Change) = (self.lanes()?, self.driver.change()?);
        let Some(step) = change.current().filter(|step| step.is_repeated() && !readiness::is_held(&change)) else {
            return Ok(None);
        };
        let open = readiness::open_tasks(&change);
        lanes.retain(|lane| open.iter().any(|(task, _)| task.key == lane.task));
        if readiness::is_half_done(step) || (lanes.is_empty() && self.orders.jobs == 1) {
            return Ok(None);
        }
        let Some(reason) = readiness::hindrance(&change, &mut Checkout::new(change.workspace)) else {
            return Ok(Some(lanes));
        };
        if !std::mem::replace(&mut self.has_warned, true) {
            self.watcher.line(&format!("⚠ Tasks are done one at a time, in the checkout: {reason}."));
        }
        Ok(None)
    }

    fn run(&mut self) -> Result<Outcome> {
        let mut is_stalled = false;
        loop {
            let current = self.driver.send(None, Action::Show)?;
            let lanes = if is_stalled { None } else { self.side_by_side()? };
            let outcome = match lanes {
                Some(lanes) => jobs::run(&self.driver.workspace, self.name, &lanes, self.orders, self.watcher)?,
                None if current.step.is_none() || current.exit != Exit::Success => return Ok(current),
                None if is_stalled && (self.orders.is_spent() || !self.lanes()?.is_empty()) => {
                    return Ok(self.stopped(current));
                }
                None => self.driver.take_step(&current, "")?,
            };
            is_stalled = outcome.is_none();
            if let Some(outcome) = outcome.filter(|it| it.outcome == OutcomeKind::Complete && it.next.is_none()) {
                return Ok(outcome);
            }
        }
    }

    fn stopped(&self, current: Outcome) -> Outcome {
        let message =
            format!("⚠ Stopped after {} step(s), as asked; the change is unfinished.", self.orders.steps_taken());
        let next = Invocation::of("drive").on(self.name);
        Outcome { message: message.into(), prompt: None, closing: next.clone().into(), next: Some(next), ..current }
            .ending_as(OutcomeKind::Waiting)
    }
}

/// Removes the lanes whose tasks are no longer open, unless they hold work. Gives the others.
fn tidy(workspace: &Workspace, change: &Change, yard: &Path) -> Result<Vec<Lane>> {
    let finished: HashSet<_> = change.finished_tasks().iter().map(|task| &task.key).collect();
    let is_planned =
        |lane: &Lane| change.steps().any(|step| step.has_task(&lane.task)) || change.readable_plan().is_none();
    let mut open = Vec::new();
    for lane in Lane::all_in(yard) {
        agent::end_abandoned(&Project::at(lane.root.clone(), None), &lane.change);
        if lane.change == change.name && is_planned(&lane) && !finished.contains(&lane.task) {
            open.push(lane);
        } else if !landing::has_unlanded_work(workspace, &lane).unwrap_or(true) {
            landing::tick_plan(workspace, &change.name).ok();
            lane.close()?;
        }
    }
    lane::sweep(&workspace.project, yard).map(|()| open)
}
