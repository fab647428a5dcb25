//! Tasks side by side: a thread for each lane at work, and one that lands those that are ready.

use std::{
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
        lane::{self, Activity, Lane},
        process, signals,
    },
    store::Workspace,
};

/// How often the record is looked at for answers.
const PULSE: Duration = Duration::from_millis(250);
/// How long a finished task waits for others, to share their run.
const GATHERING: Duration = Duration::from_millis(200);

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
    is_bench_ready: bool,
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
        is_bench_ready: false,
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
                if crew.slots.values().any(|slot| slot.activity == Activity::Ready) { GATHERING / 4 } else { PULSE };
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
        let id = self.slots.get(key).map(|slot| text::line(&slot.task.id, 30)).unwrap_or_default();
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
        self.has_asked |= stand == Ok(Stand::Waiting { is_news: true });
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
                self.slots.shift_remove(key);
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
            scope.spawn(move || {
                news.send(News::Ended(task.key.clone(), post.work(&task, lane, &news).map_err(Problem::from))).ok()
            });
        }
        self.start_landing(scope);
        let goes_on = self.is_landing || self.slots.values().any(Slot::has_thread);
        if goes_on && std::mem::take(&mut self.has_asked) {
            let mut workspace = self.post.workspace()?;
            let waiting = engine::perform(&mut workspace, &Request::on(self.post.change, Action::Show))?.into_outcome();
            for question in &waiting.questions {
                self.watcher.line(&format!("⚠ {} Answer with `steprail ui`.", text::line(&question.title, 200)));
            }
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

    fn start_landing<'s>(&mut self, scope: &'s Scope<'s, 'a>) {
        let ready = self.keys(|slot| slot.activity == Activity::Ready);
        let (is_alone, all) = (self.keys(Slot::has_thread).is_empty(), || self.slots.values());
        let is_due = ready.iter().any(|key| is_alone || self.slots[key].since.elapsed() >= GATHERING);
        let is_lull = !is_alone && all().all(|slot| matches!(slot.activity, Activity::Working(_)));
        if self.is_landing || !(is_due || (is_lull && !self.is_bench_ready)) {
            return;
        }
        (self.is_landing, self.is_bench_ready) = (true, true);
        for key in &ready {
            self.slots[key].set(Activity::Landing);
        }
        let lanes: Vec<_> = ready.iter().filter_map(|key| self.slots[key].lane.clone()).collect();
        let (post, news) = (self.post, self.news.clone());
        scope.spawn(move || news.send(News::LanderFree(post.land(&lanes, &news).map_err(Problem::from))).ok());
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
