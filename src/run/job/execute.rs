//! Running a job's command, with what makes its runners report each test.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant, SystemTime},
};

use anyhow::Result;

use super::{
    board::{self, Order, Posted},
    execution::{Execution, runs_tests},
};
use crate::{
    base::{
        files::{self, Stamp},
        project::Project,
        text,
    },
    run::{
        log,
        process::{self, Ending, Launch},
        results::Habits,
        runners::{self, Prepared, Suite},
    },
};

/// How long a runner that says it is watching must be silent, before that is believed.
const IDLE: Duration = Duration::from_secs(5);
const WATCHING: [&str; 5] =
    ["watch usage", "waiting for file changes", "watching for file changes", "waiting for changes", "press q to quit"];
/// A command that our additions broke fails at once. One that fails later with no results is not run again.
const EARLY: Duration = Duration::from_secs(20);

/// The file system's own time, which lags the system's. Whatever is written from here on is later than it.
pub fn mark(project: &Project) -> Result<fs::Metadata> {
    let now = || {
        fs::write(project.runtime("clock"), b"-")?;
        fs::metadata(project.runtime("clock"))
    };
    let (marked, began) = (now()?, Instant::now());
    while files::changed_at(&now()?) == files::changed_at(&marked) && began.elapsed() < Duration::from_millis(20) {
        std::thread::sleep(Duration::from_micros(250));
    }
    Ok(marked)
}

/// It moves whenever a command runs there.
pub fn last_mark(project: &Project) -> Option<Stamp> {
    Stamp::strictly_at(&project.runtime("clock"))
}

fn is_watching(log: &Path, suite: &Suite) -> bool {
    let said = log::end(log, 2000).unwrap_or_default().to_lowercase();
    let mut last = said.lines().filter(|line| !line.trim().is_empty()).rev().take(6);
    let has_summed_up =
        || suite.scripts().contains("--watch") && runners::passes_in(log).is_ok_and(|passes| passes.is_some());
    last.any(|line| WATCHING.iter().any(|phrase| line.contains(phrase))) || has_summed_up()
}

fn once(
    project: &Project,
    order: &Order,
    suite: &Suite,
    prepared: &Prepared,
    reports: &Path,
    started: SystemTime,
) -> Result<Execution> {
    let (log, path, mut file) = log::create(project, &order.name)?;
    let began = Instant::now();
    let ending = if prepared.never_ends {
        Ending::Watching
    } else if suite.folder.is_dir() {
        file.try_lock().ok();
        let Prepared { line, args, variables, .. } = prepared;
        let child = process::spawn(Launch {
            line,
            args,
            variables,
            folder: &suite.folder,
            input: None,
            errors: file.try_clone()?,
            output: file,
        })?;
        board::post(project, &Posted { order: order.clone(), group: child.id(), log: path.clone() }).ok();
        let (mut size, mut grew_at) = (0, Some(began));
        process::watch(child, order.command.seconds(), || {
            let now = Stamp::at(&path).unwrap_or_default().0;
            if std::mem::replace(&mut size, now) != now {
                grew_at = Some(Instant::now());
            }
            let is_stuck = grew_at.take_if(|at| at.elapsed() > IDLE).is_some() && is_watching(&path, suite);
            board::stop_cause(project, order.id).map(|_| Ending::Stopped).or(is_stuck.then_some(Ending::Watching))
        })?
    } else {
        std::io::Write::write_all(&mut file, format!("There is no folder {}\n", order.command.prefix()).as_bytes())?;
        Ending::NotFound
    };
    let duration = began.elapsed();
    if matches!(ending, Ending::TimedOut | Ending::Watching | Ending::Stopped) {
        process::end_orphans();
    }
    let has_tests = runs_tests(order) || order.command.report.is_some() || suite.runner_name().is_some();
    let tests = if has_tests { suite.results(&path, reports, started, &order.args) } else { Vec::new() };
    Ok(Execution { ending, log, path, duration, tests, plain_for: None })
}

/// With what makes its runners report each test, unless that is what breaks it.
pub fn execute(
    project: &Project,
    order: &Order,
    suite: &Suite,
    habits: &Habits,
    started: SystemTime,
) -> Result<Execution> {
    let (reports, scripts) = (tempfile::tempdir()?, Some(text::digest(suite.scripts())));
    let (plain, prepared) = (suite.plain(&order.args), suite.prepared(&order.args, reports.path())?);
    let run = |prepared| once(project, order, suite, prepared, reports.path(), started);
    if habits.plain_for == scripts {
        return Ok(Execution { plain_for: scripts, ..run(&plain)? });
    }
    let first = run(&prepared)?;
    let may_be_ours = matches!(first.ending, Ending::Exited(1..)) && first.tests.is_empty() && first.duration < EARLY;
    if prepared == plain || !may_be_ours || runners::passes_in(&first.path)?.is_some() {
        return Ok(first);
    }
    let second = run(&plain)?;
    let has_worked = second.ending == Ending::Exited(0) || runners::passes_in(&second.path)?.is_some();
    Ok(Execution { plain_for: scripts.filter(|_| has_worked && order.args.is_empty()), ..second })
}
