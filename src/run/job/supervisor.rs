//! The job's own process. It holds the lock, runs the command, and keeps the result if the tree stayed as it was.

use std::{collections::HashMap, path::PathBuf, time::SystemTime};

use anyhow::Result;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{
    board::{self, Order, StopCause},
    execute,
    execution::Execution,
};
use crate::{
    base::{files, project::Project, text},
    formats::config::Purpose,
    model::Run,
    run::{
        Ran, RunResult,
        process::{self, Ending},
        ran::KEPT_FAILURES,
        results::{self, Habits, Kept, Ledger},
        runners::{Suite, TestOutcome, TestResult},
        signals,
        tree::{Scan, Span, WorkTree},
    },
};

/// What a job tells the call that started it, if that is still there.
#[derive(Serialize, Deserialize)]
pub enum Ended {
    /// Another job was first.
    GaveWay,
    Stopped,
    /// It was stopped, as the code has been edited since it began.
    Outdated,
    Done {
        ran: Box<Ran>,
        scan: Option<Scan>,
        /// What somebody else changed meanwhile. If anything, the run counts for no tree.
        edited: Vec<String>,
    },
    Fault(String),
}

pub fn supervise(root: PathBuf, order: &str) -> Ended {
    process::detach();
    let _catcher = signals::catch();
    let work = || {
        let order: Order = serde_json::from_str(order)?;
        let project = &Project::at(root, order.away.clone());
        let Some(_lock) = project.try_lock(board::LOCK)? else { return Ok(Ended::GaveWay) };
        board::end_abandoned(project);
        let ended = carry_out(project, &order);
        board::clear(project);
        ended
    };
    work().unwrap_or_else(|error: anyhow::Error| Ended::Fault(format!("{error:#}")))
}

fn carry_out(project: &Project, order: &Order) -> Result<Ended> {
    let earlier = results::load(project, &order.key);
    if earlier.as_ref().is_some_and(|earlier| earlier.ran.ended_at > order.given_at) {
        return Ok(Ended::GaveWay);
    }
    let (suite, mut ledger) = (Suite::new(&order.command, &project.root), Ledger::load(project));
    let work = order.scan.as_ref().map(|_| WorkTree::open(project)).transpose()?;
    let is_comparable = |earlier: &Kept| {
        let mut seen = work.iter().zip(&order.scan);
        seen.any(|(work, scan)| {
            work.is_ignored_as_left(&order.command, &earlier.ignored, earlier.ended, scan, &ledger.value.windows)
        })
    };
    let earlier = earlier.filter(is_comparable);
    let started = execute::mark(project)?;
    let habits = ledger.value.habits(&order.command).cloned().unwrap_or_default();
    let execution = execute::execute(project, order, &suite, &habits, started.modified()?)?;
    if execution.ending == Ending::Stopped {
        let is_outdated = board::stop_cause(project, order.id) == Some(StopCause::Outdated);
        return Ok(if is_outdated { Ended::Outdated } else { Ended::Stopped });
    }
    let (started, ended) = (files::changed_at(&started), files::changed_at(&execute::mark(project)?));
    let scan = work.as_ref().map(WorkTree::scan).transpose()?;
    let edited = match (&work, &order.scan, &scan) {
        // Nobody edits a copy.
        (Some(work), Some(before), Some(after)) if order.in_copy.is_none() => {
            work.edits_during(&Span { command: &order.command, before, after, started })?
        }
        _ => Vec::new(),
    };
    let mut ran = summary(order, &execution, execution.result(order, &suite)?);
    if order.args.is_empty() {
        // A run that fails with no results says nothing of whether they can be had.
        let is_unread = execution.tests.is_empty()
            && (ran.result == RunResult::Passed
                || habits.is_unread
                || (habits.latest.is_empty() && suite.runner_name().is_none()));
        *ledger.value.habits_mut(&order.command) = Habits {
            duration_ms: ran.run.duration_ms,
            latest: order.key.clone(),
            is_unread,
            plain_for: execution.plain_for,
        };
    }
    if edited.is_empty() {
        ran.has_failed_before = earlier.as_ref().is_some_and(|earlier| earlier.ran.result == RunResult::Failed);
        ran.flaky = earlier.map_or_default(|earlier| flaky(project, order, &earlier.ran, &ran, &execution.tests));
        ledger.value.add_window(started, ended);
        results::store_tests(project, &order.key, &execution.tests)?;
        let ignored = scan.as_ref().map_or_default(|scan| scan.ignored.clone());
        results::store(project, &Kept { ran: ran.clone(), ended, ignored, is_taken: false })?;
    }
    ledger.store();
    Ok(Ended::Done { ran: Box::new(ran), scan, edited })
}

fn summary(order: &Order, execution: &Execution, result: RunResult) -> Ran {
    let args = order.args.iter().filter(|_| !order.is_selection).map(|arg| text::quoted(arg));
    let run = Run {
        command: [order.command.shown()].into_iter().chain(args).collect::<Vec<_>>().join(" "),
        exit: if let Ending::Exited(code) = execution.ending { Some(code) } else { None },
        duration_ms: execution.duration.as_millis().try_into().unwrap_or(u64::MAX),
        tree: order.fingerprint.clone(),
        log: execution.log.clone(),
        reused: false,
        tests: execution.counts(),
    };
    let failures =
        execution.tests.iter().filter(|test| test.outcome.is_failure()).take(KEPT_FAILURES).cloned().collect();
    Ran {
        key: order.key.clone(),
        run,
        result,
        failures,
        flaky: Vec::new(),
        has_failed_before: false,
        ended_at: SystemTime::now(),
    }
}

/// The tests that passed in one of two runs on the same tree, and failed in the other.
fn flaky(project: &Project, order: &Order, earlier: &Ran, now: &Ran, tests: &[TestResult]) -> Vec<String> {
    let mut flaky: IndexSet<_> = earlier.flaky.iter().cloned().collect();
    let results = [earlier.result, now.result];
    if results.contains(&RunResult::Failed) {
        let before = results::tests(project, &earlier.key);
        let outcomes: HashMap<_, _> = before.iter().map(|test| (&test.id, test.outcome)).collect();
        let has_flipped = |test: &&TestResult| {
            let both = [outcomes.get(&test.id).copied().unwrap_or(test.outcome), test.outcome];
            both.contains(&TestOutcome::Passed) && both.into_iter().any(TestOutcome::is_failure)
        };
        flaky.extend(tests.iter().filter(has_flipped).take(KEPT_FAILURES).map(|test| test.id.clone()));
        // With no test to blame, the command is the test.
        if flaky.is_empty() && results.contains(&RunResult::Passed) && Purpose::of(&order.name) == Purpose::Tests {
            flaky.insert(now.run.command.clone());
        }
    }
    flaky.into_iter().collect()
}
