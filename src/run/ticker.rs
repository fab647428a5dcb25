//! Telling a caller how its wait goes.

use std::time::{Duration, Instant};

use crate::store::{Observer, Progress, Workspace};

/// A run that ends sooner than this is not worth a line.
const BRIEF: Duration = Duration::from_millis(400);

pub struct Ticker<'a> {
    observer: Option<&'a Observer>,
    name: &'a str,
    started: Instant,
    /// The caller is yet to hear that the run outlives the call.
    is_news: bool,
    reported: u64,
}

impl<'a> Ticker<'a> {
    pub fn new(workspace: &'a Workspace, name: &'a str) -> Self {
        Self { observer: workspace.observer.as_ref(), name, started: Instant::now(), is_news: false, reported: 0 }
    }

    pub fn for_job(workspace: &'a Workspace, name: &'a str) -> Self {
        let mut ticker = Self::new(workspace, name);
        ticker.is_news = true;
        ticker
    }

    /// Whether the caller still waits.
    pub fn tick(&mut self) -> bool {
        let (Some(observer), elapsed) = (self.observer, self.started.elapsed()) else { return true };
        if elapsed >= BRIEF && std::mem::take(&mut self.is_news) {
            return observer(Progress::Detached(self.name));
        }
        std::mem::replace(&mut self.reported, elapsed.as_secs()) == self.reported
            || observer(Progress::Tick(self.name, self.reported))
    }
}

impl Drop for Ticker<'_> {
    fn drop(&mut self) {
        self.observer.filter(|_| self.reported > 0).map(|observer| observer(Progress::Over));
    }
}
