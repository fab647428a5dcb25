//! What a run was asked to do, and how much of that is left. Its jobs share it.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail},
    formats::config::Config,
};

pub struct DriveOptions {
    pub jobs: usize,
    pub max_steps: Option<usize>,
    pub most_time: Option<Duration>,
    pub timeout: Option<u64>,
}

/// The commands are read once, so that an agent cannot swap its successor by editing the config.
pub struct Orders {
    pub agent: String,
    pub notify: String,
    pub jobs: usize,
    pub seconds: u64,
    pub first_pause: u64,
    deadline: Option<Instant>,
    most_steps: usize,
    steps: AtomicUsize,
}

impl Orders {
    pub fn new(config: &Config, options: &DriveOptions) -> Result<Self> {
        if config.drive.agent.trim().is_empty() {
            let fix = say!(
                "Set one that reads its prompt from stdin: `{0}`",
                Invocation::set("drive.agent").blank("command")
            );
            return fail(Code::NoAgent, "no agent command is configured", fix);
        }
        Ok(Self {
            agent: config.drive.agent.clone(),
            notify: config.drive.notify.trim().to_owned(),
            jobs: options.jobs,
            seconds: options.timeout.unwrap_or(config.drive.timeout),
            first_pause: config.drive.pause,
            deadline: options.most_time.and_then(|most| Instant::now().checked_add(most)),
            most_steps: options.max_steps.unwrap_or(usize::MAX),
            steps: AtomicUsize::new(0),
        })
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// So many seconds, or those that the run has left.
    pub fn within(&self, seconds: u64) -> u64 {
        self.deadline
            .map_or(seconds, |deadline| seconds.min(deadline.saturating_duration_since(Instant::now()).as_secs() + 1))
    }

    pub fn steps_taken(&self) -> usize {
        self.steps.load(Ordering::SeqCst)
    }

    pub fn is_spent(&self) -> bool {
        self.is_late() || self.steps_taken() >= self.most_steps
    }

    /// Whether one more step may begin. It is counted if so.
    pub fn take_step(&self) -> bool {
        let next = |steps: usize| (steps < self.most_steps).then_some(steps + 1);
        !self.is_late() && self.steps.try_update(Ordering::SeqCst, Ordering::SeqCst, next).is_ok()
    }

    /// For a step that was cut short.
    pub fn return_step(&self) {
        self.steps.fetch_sub(1, Ordering::SeqCst);
    }
}
