//! Tasks side by side: a thread for each lane at work, and one that lands those that are ready.

use std::{
    path::PathBuf,
    sync::mpsc::{self, Sender},
    thread::{self, Scope},
    time::{Duration, Instant},
};

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    driver::Watcher,
    notify,
    orders::Orders,
    post::{News, Post},
};
use crate::{
    base::{problem::Problem, text},
    engine::{
        self, Action, Outcome, Request,
        lanes::{
            landing::Fate,
            readiness,
            relay::{self, Stand},
        },
    },
    formats::plan::Task,
    model::Time,
    run::{
        lane::{self, Activity, Lane, worktree},
        process, signals,
    },
    store::Workspace,
};

/// How often the record is looked at for answers.
const PULSE: Duration = Duration::from_millis(250);
/// A finished task waits for others to share its run: for as long as the last landing took, within these bounds.
const GATHERING: [Duration; 2] = [Duration::from_millis(400), Duration::from_secs(5)];
const GLANCE: Duration = Duration::from_millis(50);

struct Slot {
    task: Task,
    lane: Option<Lane>,
    activity: Activity,
    since: Instant,
}

impl Slot {
    fn has_thread(&self) -> bool {
        matches!(self.activity, Activity::Starting | Activity::Working(_))
    }

    fn is_active(&self) -> bool {
        ![Activity::Waiting, Activity::Paused].contains(&self.activity)
    }

    fn set(&mut self, activity: Activity) {
        self.lane.iter().for_each(|lane| lane.set_activity(&activity));
        (self.activity, self.since) = (activity, Instant::now());
    }
}

struct Crew<'a> {
    post: Post<'a>,
    workspace: &'a Workspace,
    watcher: &'a dyn Watcher,
    news: Sender<News>,
    slots: IndexMap<String, Slot>,
    is_landing: bool,
    last_landing: Duration,
    is_bench_ready: bool,
    spares: Vec<PathBuf>,
    /// The folders of lanes that have landed.
    spent: Vec<PathBuf>,
    last_answered: Option<Time>,
    /// A person was asked, and has not been told.
    has_asked: bool,
    /// After the first, nothing new is begun.
    fault: Option<Problem>,
    /// What came of the last task to land.
    landed: Option<Outcome>,
}

/// Goes on until none of the tasks that repeat now can. Gives the outcome of the last that landed.
pub fn run(
    workspace: &Workspace,
    change: &str,
    lanes: &[Lane],
    orders: &Orders,
    watcher: &dyn Watcher,
) -> Result<Option<Outcome>> {
    let (_catcher, _held) = (signals::catch(), workspace.project.lock_named(&lane::lock_name(change))?);
    let post = Post { project: &workspace.project, worker: workspace.worker.as_deref(), change, orders };
    let (news, inbox) = mpsc::channel();
    let mut crew = Crew {
        post,
        workspace,
        watcher,
        news,
        slots: IndexMap::new(),
        is_landing: false,
        last_landing: Duration::ZERO,
        is_bench_ready: false,
        spares: Vec::new(),
        spent: Vec::new(),
        last_answered: None,
        has_asked: false,
        fault: None,
        landed: None,
    };
    crew.adopt(lanes)?;
    thread::scope(|scope| {
        loop {
            let dispatched = crew.dispatch(scope);
            crew.note(dispatched.map_err(Problem::from));
            if !crew.is_landing && !crew.slots.values().any(Slot::has_thread) {
                break;
            }
            crew.show();
            let patience =
                if crew.slots.values().any(|slot| slot.activity == Activity::Ready) { GLANCE } else { PULSE };
            inbox.recv_timeout(patience).into_iter().chain(inbox.try_iter()).for_each(|news| crew.hear(news));
        }
    });
    watcher.jobs(&[]);
    if signals::any() {
        return process::interrupted("a job");
    }
    crew.fault.map_or(Ok(crew.landed), |fault| Err(fault.into()))
}

impl<'a> Crew<'a> {
    fn adopt(&mut self, lanes: &[Lane]) -> Result<()> {
        let change = self.workspace.store().open(Some(self.post.change))?;
        self.last_answered = change.state.last_answered;
        for (task, _) in readiness::open_tasks(&change) {
            if let Some(lane) = lanes.iter().find(|lane| lane.task == task.key).cloned() {
                let slot =
                    Slot { task: task.clone(), lane: Some(lane), activity: Activity::Paused, since: Instant::now() };
                self.slots.insert(task.key.clone(), slot);
                self.look_at(&task.key);
            }
        }
        Ok(())
    }

    fn note(&mut self, result: Result<(), Problem>) {
        self.fault = self.fault.take().or(result.err());
    }

    fn say(&self, key: &str, line: &str) {
        let id = self.slots.get(key).map_or_default(|slot| text::line(&slot.task.id, 30));
        self.watcher.line(&format!("[{id}] {line}"));
    }

    /// Finds out how a lane stands that has no thread.
    fn look_at(&mut self, key: &str) {
        let Some(lane) = self.slots.get(key).and_then(|slot| slot.lane.as_ref()) else {
            return drop(self.slots.shift_remove(key));
        };
        let stand = relay::stand(self.workspace, lane).map_err(|error| {
            let problem = Problem::from(error);
            Problem { message: format!("task {}: {problem}", text::line(&lane.id, 30)).into(), ..problem }
        });
        if stand == Ok(Stand::Waiting { is_news: true }) {
            self.say(key, "⚠ It waits for a person. Answer with `steprail ui`.");
            self.has_asked = true;
        }
        self.slots[key].set(match stand {
            Ok(Stand::Ready) => Activity::Ready,
            Ok(Stand::Waiting { .. }) => Activity::Waiting,
            Ok(Stand::Open) | Err(_) => Activity::Paused,
        });
        self.note(stand.map(drop));
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Opened(lane) => drop(self.slots.get_mut(&lane.task).map(|slot| slot.lane = Some(lane))),
            News::Doing(key, activity) => self.slots[&key].set(activity),
            News::Spare(folder) => self.spares.push(folder),
            News::Said(key, line) => self.say(&key, &line),
            News::Ended(key, result) => {
                self.note(result);
                self.look_at(&key);
            }
            News::Fated(key, fate) => self.hear_fate(&key, *fate),
            News::LanderFree(result) => {
                self.is_landing = false;
                let failed = if result.is_ok() { Activity::Ready } else { Activity::Paused };
                self.slots
                    .values_mut()
                    .filter(|slot| slot.activity == Activity::Landing)
                    .for_each(|slot| slot.set(failed.clone()));
                self.note(result);
            }
        }
    }

    fn hear_fate(&mut self, key: &str, fate: Fate) {
        self.last_landing = self.slots.get(key).map_or(self.last_landing, |slot| slot.since.elapsed());
        match fate {
            Fate::Landed(outcome) => {
                let said = outcome.message.to_string();
                self.say(
                    key,
                    &format!("✓ landed: {}", said.lines().next().unwrap_or_default().trim_start_matches("✓ ")),
                );
                for warning in &outcome.warnings {
                    self.say(key, &format!("⚠ {warning}"));
                }
                self.spent.extend(self.slots.shift_remove(key).and_then(|slot| slot.lane).map(|lane| lane.folder));
                self.landed = Some(outcome);
            }
            Fate::Refused(_) => {}
            Fate::SentBack(outcome) => {
                for failure in &outcome.failures {
                    self.say(key, &format!("✗ not landed: {}", failure.message));
                }
                self.look_at(key);
            }
        }
    }

    fn keys(&self, is_wanted: impl Fn(&Slot) -> bool) -> Vec<String> {
        self.slots.iter().filter(|(_, slot)| is_wanted(slot)).map(|(key, _)| key.clone()).collect()
    }

    /// Starts whatever can start.
    fn dispatch<'s>(&mut self, scope: &'s Scope<'s, 'a>) -> Result<()> {
        let change = self.workspace.store().open(Some(self.post.change))?;
        if signals::any() || readiness::is_held(&change) {
            return Ok(());
        }
        if std::mem::replace(&mut self.last_answered, change.state.last_answered) != change.state.last_answered {
            self.keys(|slot| slot.activity == Activity::Waiting).iter().for_each(|key| self.look_at(key));
        }
        let open = readiness::open_tasks(&change);
        let is_open = |key: &str| open.iter().any(|(task, _)| task.key == key);
        self.slots.retain(|key, slot| is_open(key) || slot.has_thread() || slot.activity == Activity::Landing);
        while self.fault.is_none()
            && !self.post.orders.is_spent()
            && self.keys(Slot::has_thread).len() < self.post.orders.jobs
        {
            let Some(task) = self.next(&open) else { break };
            let idle = || Slot { task: task.clone(), lane: None, activity: Activity::Paused, since: Instant::now() };
            let slot = self.slots.entry(task.key.clone()).or_insert_with(idle);
            slot.set(Activity::Starting);
            let (post, lane, news) = (self.post, slot.lane.clone(), self.news.clone());
            let spare = self.spares.pop_if(|_| lane.is_none());
            scope.spawn(move || {
                news.send(News::Ended(task.key.clone(), post.work(&task, lane, spare, &news).map_err(Problem::from)))
                    .ok()
            });
        }
        let unbegun = open.iter().filter(|(task, _)| !self.slots.contains_key(&task.key)).count();
        self.start_landing(scope, unbegun);
        // Deleting slows the jobs, so it waits for their end unless more worktrees will need the room.
        if unbegun > 0 {
            worktree::remove(self.post.project, &std::mem::take(&mut self.spent)).ok();
        }
        let goes_on = self.is_landing || self.slots.values().any(Slot::has_thread);
        if goes_on && std::mem::take(&mut self.has_asked) {
            let mut workspace = self.post.workspace()?;
            let waiting = engine::perform(&mut workspace, &Request::on(self.post.change, Action::Show))?.into_outcome();

            notify::tell(&workspace, self.post.orders, Some(self.post.change), Ok(&waiting), self.watcher);
        }
        Ok(())
    }

    /// A lane that has work left goes before a new one.
    fn next(&self, open: &[(&Task, usize)]) -> Option<Task> {
        let active: Vec<_> = self.slots.values().filter(|slot| slot.is_active()).map(|slot| &slot.task).collect();
        let may_resume = |slot: &&Slot| {
            slot.activity == Activity::Paused && !active.iter().any(|other| readiness::share_a_file(&slot.task, other))
        };
        let unhindered =
            self.slots.values().filter(|slot| slot.activity != Activity::Waiting).map(|slot| slot.task.key.as_str());
        let (taken, unhindered): (Vec<_>, Vec<_>) =
            (self.slots.keys().map(String::as_str).collect(), unhindered.collect());
        // With one job, the tasks after those that have a lane are done in the checkout.
        let fresh = || {
            readiness::next(open, &taken, &unhindered).filter(|_| self.post.orders.jobs > 1 || !self.slots.is_empty())
        };
        self.slots.values().find(may_resume).map(|slot| &slot.task).or_else(fresh).cloned()
    }

    /// `unbegun` is how many tasks are still to get a lane.
    fn start_landing<'s>(&mut self, scope: &'s Scope<'s, 'a>, unbegun: usize) {
        let (ready, is_alone) =
            (self.keys(|slot| slot.activity == Activity::Ready), self.keys(Slot::has_thread).is_empty());
        let is_due = ready.iter().any(|key| {
            is_alone || self.slots[key].since.elapsed() >= self.last_landing.clamp(GATHERING[0], GATHERING[1])
        });
        let is_settled = |slot: &Slot| matches!(slot.activity, Activity::Working(_)) || !slot.is_active();
        let is_lull = !is_alone && self.fault.is_none() && self.slots.values().all(is_settled);
        let is_behind = !self.is_bench_ready || self.spares.len() < unbegun.min(self.post.orders.jobs);
        if self.is_landing || !(is_due || (is_lull && is_behind)) {
            return;
        }
        for key in &ready {
            self.slots[key].set(Activity::Landing);
        }
        let lanes: Vec<_> = ready.iter().filter_map(|key| self.slots[key].lane.clone()).collect();
        let (post, news, was_ready) = (self.post, self.news.clone(), std::mem::replace(&mut self.is_bench_ready, true));
        self.is_landing = true;
        scope.spawn(move || {
            let result = if is_due { post.land(&lanes, &news) } else { post.get_ahead(was_ready, &news) };
            news.send(News::LanderFree(result.map_err(Problem::from))).ok()
        });
    }

    fn show(&self) {
        let words = self.workspace.words();
        let line = |slot: &Slot| {
            let (id, title) = (text::line(&slot.task.id, 30), text::line(&slot.task.title, 60));
            format!("→ [{id}] {title}: {} ({}s)", words.activity(&slot.activity), slot.since.elapsed().as_secs())
        };
        self.watcher.jobs(&self.slots.values().map(line).collect::<Vec<_>>());
    }
}
