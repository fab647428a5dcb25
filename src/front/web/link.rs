//! Finding the page's server, or starting one in the background.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use anyhow::{Context, Result};

use crate::{
    base::{
        invocation::Invocation,
        phrase::{Phrase, say},
        project::{Lock, Project},
    },
    engine::Outcome,
    store::Workspace,
};

const FILE: &str = "page.link";
const LOCK: &str = "page.lock";
const SANDBOX_VARIABLES: [&str; 4] =
    ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CURSOR_SANDBOX", "SANDBOX_RUNTIME"];
const FIRST_IDS: u32 = 16;

/// Held by the one server whose link others are given.
pub struct Registration {
    _lock: Lock,
}

/// Makes this server's link known, unless another's is.
pub fn register(project: &Project, link: &str) -> Result<Option<Registration>> {
    let Some(lock) = project.try_lock(LOCK)? else { return Ok(None) };
    // The link holds the token, and a temporary file is readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(project.runtime(""))?;
    file.write_all(link.as_bytes())?;
    file.persist(project.runtime(FILE))?;
    Ok(Some(Registration { _lock: lock }))
}

pub fn last_port(project: &Project) -> Option<u16> {
    fs::read_to_string(project.runtime(FILE)).ok()?.rsplit(':').next()?.split('/').next()?.parse().ok()
}

/// Adds the page's link to an outcome that has questions. Where there can be none, the `answer` commands remain.
pub fn offer(workspace: &Workspace, mut outcome: Outcome) -> Outcome {
    if outcome.questions.is_empty() {
        return outcome;
    }
    match find_or_start(workspace) {
        Ok(None) if workspace.config.page.start => {
            outcome.closing = Phrase::lines([outcome.closing, workspace.words().page_by_hand.into()]);
        }
        Ok(None) => {}
        Ok(Some(link)) => {
            let link = format!("{link}decisions");
            let wait =
                Invocation { change: outcome.change.clone(), ..Invocation::of("decide").word("result").flag("wait") };
            let words = workspace.words();
            outcome.closing =
                Phrase::lines([outcome.closing, say!(words.page_link, &link), say!(words.page_then_wait, wait)]);
            outcome.link = Some(link);
        }
        Err(error) => outcome.warnings.push(format!("there is no page to answer on: {error:#}")),
    }
    outcome
}

/// Whether what this call starts would end with it, or be out of a browser's reach.
fn is_sandboxed() -> bool {
    // Linux gives out so low a number only in a namespace that was just made.
    let is_alone = cfg!(target_os = "linux") && std::process::id() < FIRST_IDS;
    is_alone
        || SANDBOX_VARIABLES.iter().any(|name| std::env::var_os(name).is_some())
        || fs::read_to_string("/proc/1/comm").is_ok_and(|first| first.trim() == "bwrap")
}

fn find_or_start(workspace: &Workspace) -> Result<Option<String>> {
    let project = &workspace.project;
    let _only_starter = project.lock_named("page-start.lock")?;
    if project.try_lock(LOCK)?.is_none() {
        return Ok(Some(fs::read_to_string(project.runtime(FILE))?));
    }
    if !workspace.config.page.start || is_sandboxed() {
        return Ok(None);
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["ui", "--until-answered", "--no-open", "--json"]).current_dir(&project.root);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut server = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut line = String::new();
    BufReader::new(server.stdout.take().context("the server has no output")?).read_line(&mut line)?;
    // Reaps it, where this process lives that long.
    std::thread::spawn(move || server.wait());
    let said: serde_json::Value = serde_json::from_str(&line).context("the server did not start")?;
    let cause = said["failures"][0]["message"].as_str().unwrap_or_default().to_owned();
    said["link"].as_str().map(|link| Some(link.to_owned())).context(cause)
}
