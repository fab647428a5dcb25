//! The supervisor's page. It shows what the views give, answers through the engine, and runs no project command.

mod card;
mod change;
mod decisions;
mod diff;
mod documents;
mod forms;
mod graph;
mod guard;
mod layering;
mod layout;
mod lines;
pub mod link;
mod logs;
mod overview;
mod proof;
mod prose;
mod revise;
mod routes;
mod seen;
mod sending;
mod setbacks;
mod site;
mod spec;
mod steps;

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::Result;

use self::site::Site;
use crate::{
    base::{code::Code, problem::fail},
    front::web::link::Registration,
    store::{Workspace, index},
};

/// Time for an open page to show that its last answer was taken.
const FAREWELL: Duration = Duration::from_millis(1500);

/// Serves until interrupted or, with `until_answered`, until the page is no longer needed.
pub fn serve(
    workspace: &Workspace,
    port: Option<u16>,
    until_answered: bool,
    announce: impl FnOnce(&str),
) -> Result<()> {
    let project = &workspace.project;
    project.prepare_runtime()?;
    let port = port.unwrap_or(workspace.config.page.port);
    // A browser keeps drafts for an address, so the last port is tried first.
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let again = link::last_port(project).filter(|_| port == 0).and_then(|last| bind(last).ok());
    let listener = again.map_or_else(|| bind(port), Ok).or_else(|error| {
        fail(
            Code::CannotListen,
            format!("cannot listen on port {port}: {error}"),
            "Pick another with `--port`, or 0 for any.",
        )
    })?;
    listener.set_nonblocking(true)?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| anyhow::anyhow!("no randomness for the page's token: {error}"))?;
    let token = format!("{:032x}", u128::from_le_bytes(secret));
    let site = Arc::new(Site {
        project: project.clone(),
        port: listener.local_addr()?.port(),
        token,
        last_request: Mutex::new(Instant::now()),
        is_ending: AtomicBool::new(false),
        resting: Mutex::default(),
    });
    let link = format!("http://127.0.0.1:{}/{}/", site.port, site.token);
    let registration = link::register(project, &link)?;
    announce(&link);
    let idle = Duration::from_secs(workspace.config.page.idle);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let serving = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes::router(Arc::clone(&site)));
        if !until_answered {
            return Ok(serving.await?);
        }
        tokio::select! {
            served = serving.into_future() => Ok(served?),
            watched = tokio::task::spawn_blocking(move || wait_until_unneeded(&site, registration, idle)) => Ok(watched?),
        }
    })
}

fn wait_until_unneeded(site: &Site, registration: Option<Registration>, idle: Duration) {
    let has_questions = || {
        let changes = Workspace::of(site.project.clone()).and_then(|workspace| index::summaries(&workspace));
        // A config that is half edited is no reason to leave.
        changes.map_or(true, |changes| changes.iter().any(|change| !change.questions.is_empty()))
    };
    while site.project.runtime("").exists() && site.last_request.lock().is_ok_and(|last| last.elapsed() < idle) {
        if !has_questions() {
            // Under the lock, `decide` either finds this server with its question seen, or starts another.
            let lock = site.project.runtime("").exists().then(|| site.project.lock());
            if !has_questions() {
                drop((registration, lock));
                site.is_ending.store(true, Ordering::Relaxed);
                return std::thread::sleep(FAREWELL);
            }
        }
        std::thread::sleep(Duration::from_millis(300));
    }
}
