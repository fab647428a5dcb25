//! The caller's side of a job. Only Ctrl-C ends the run with the call.

use std::{io::Write, process::Stdio, time::Duration};

use anyhow::{Context, Result};

use super::{
    Ended,
    board::{self, Order, StopCause},
};
use crate::{
    base::{code::Code, problem::fail},
    run::{Ticker, process, signals},
    store::Workspace,
};

/// Starts the job, and waits for it.
pub fn start(workspace: &Workspace, order: &Order, ticker: &mut Ticker) -> Result<Ended> {
    let _catcher = signals::catch();
    let mut command = process::own("job")?;
    command
        .current_dir(&workspace.project.root)
        .envs(workspace.variables.iter().chain(order.in_copy.iter().flatten()).cloned());
    let mut job = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start a job")?;
    job.stdin.take().context("the job has no input")?.write_all(&serde_json::to_vec(order)?)?;
    let said = wait(workspace, &order.name, Some(order.id), ticker, move || job.wait_with_output())??;
    Ok(serde_json::from_slice(&said.stdout).unwrap_or(Ended::Stopped))
}

/// Waits until no job is under way. `own` is the one that this call would have started itself.
pub fn wait_for(workspace: &Workspace, name: &str, own: Option<u64>, ticker: &mut Ticker) -> Result<()> {
    let (_catcher, project) = (signals::catch(), workspace.project.clone());
    wait(workspace, name, own, ticker, move || project.lock_named(board::LOCK).map(drop))?
}

fn wait<T: Send + 'static>(
    workspace: &Workspace,
    name: &str,
    own: Option<u64>,
    ticker: &mut Ticker,
    until: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let pending = match process::await_result(until, || signals::any() || !ticker.tick()) {
        Ok(_) if signals::any() => return process::interrupted(name),
        Ok(result) => return Ok(result),
        Err(pending) => pending,
    };
    if let Some(job) = own.filter(|_| signals::is_interrupt()) {
        board::ask_to_stop(&workspace.project, job, StopCause::Interrupt);
        pending.recv_timeout(Duration::from_secs(5)).ok();
        return process::interrupted(name);
    }
    let message = format!("the call ended while {name} is still running; nothing was recorded");
    fail(Code::Interrupted, message, "Send the same command again. It joins that run, or takes its result.")
}
