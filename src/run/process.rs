//! One child process, in a group of its own, that ends with a time-out or with us.

use std::{
    fs::File,
    process::{Child, Command, Stdio},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use signal_hook::{consts, flag};

use crate::{
    base::{code::Code, problem::fail},
    store::Workspace,
};

pub struct Launch<'a> {
    pub name: &'a str,
    /// A configured command line, for the system's shell.
    pub line: &'a str,
    /// Passed as they are: no shell reads them.
    pub args: &'a [String],
    pub variables: &'a [(&'a str, &'a str)],
    pub seconds: u64,
    pub input: Option<File>,
    pub output: File,
    pub errors: File,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// The shell found no such program, or could not start it.
    NotFound,
    Signalled,
    TimedOut,
}

struct Signals {
    /// With no child to clean up, a signal has its usual effect.
    idle: Arc<AtomicBool>,
    received: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { idle: Arc::new(AtomicBool::new(true)), received: Arc::default() };
    #[cfg(unix)]
    let caught = consts::TERM_SIGNALS.iter().chain(&[consts::SIGHUP]);
    #[cfg(not(unix))]
    let caught = consts::TERM_SIGNALS.iter();
    for &signal in caught {
        flag::register_conditional_default(signal, Arc::clone(&signals.idle)).ok();
        flag::register(signal, Arc::clone(&signals.received)).ok();
    }
    signals
});

/// Returns how the process ended, and its duration in milliseconds.
pub fn run(workspace: &Workspace, launch: Launch) -> Result<(Ending, u64)> {
    let mut command = shell(launch.line, launch.args)?;
    command.current_dir(&workspace.project.root).stdout(launch.output).stderr(launch.errors);
    command.stdin(launch.input.map_or_else(Stdio::null, Stdio::from));
    command.envs(launch.variables.iter().copied());
    let started = Instant::now();
    let elapsed = || u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX);
    let mut reported = 0;
    let mut report = || {
        if let Some(observer) = workspace.observer.as_ref().filter(|_| elapsed() / 1000 > reported) {
            reported = elapsed() / 1000;
            return observer(launch.name, Some(elapsed()));
        }
        true
    };
    SIGNALS.idle.store(false, Ordering::SeqCst);
    let ending = command.spawn().and_then(|mut child| {
        loop {
            if SIGNALS.received.load(Ordering::SeqCst) || !report() {
                return end_group(&mut child).map(|()| None);
            }
            if let Some(status) = child.try_wait()? {
                return Ok(Some(match status.code() {
                    None => Ending::Signalled,
                    Some(126 | 127 | 9009) => Ending::NotFound,
                    Some(code) => Ending::Exited(code),
                }));
            }
            if started.elapsed().as_secs() >= launch.seconds {
                return end_group(&mut child).map(|()| Some(Ending::TimedOut));
            }
            sleep((started.elapsed() / 20).clamp(Duration::from_micros(200), Duration::from_millis(25)));
        }
    });
    SIGNALS.idle.store(true, Ordering::SeqCst);
    if let Some(observer) = workspace.observer.as_ref().filter(|_| reported > 0) {
        observer(launch.name, None);
    }
    match ending.with_context(|| format!("cannot run `{}`", launch.line))? {
        Some(ending) => Ok((ending, elapsed())),
        None => fail(
            Code::Interrupted,
            format!("interrupted while {} ran; nothing was recorded", launch.name),
            "Run the command again.",
        ),
    }
}

/// Whether a signal asked the process to end while a child ran.
pub fn was_interrupted() -> bool {
    SIGNALS.received.load(Ordering::SeqCst)
}

#[cfg(unix)]
#[expect(clippy::unnecessary_wraps, reason = "it can fail on Windows")]
fn shell(line: &str, args: &[String]) -> Result<Command> {
    use std::os::unix::process::CommandExt;

    let script = if args.is_empty() { line.to_owned() } else { format!("{} \"$@\"", line.trim_end()) };
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh"]).args(args).process_group(0);
    Ok(command)
}

#[cfg(unix)]
fn end_group(child: &mut Child) -> std::io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};

    let (group, asked) = (Pid::from_child(child), Instant::now());
    kill_process_group(group, Signal::TERM).ok();
    while child.try_wait()?.is_none() && asked.elapsed() < Duration::from_millis(500) {
        sleep(Duration::from_millis(5));
    }
    kill_process_group(group, Signal::KILL).ok();
    child.wait().map(drop)
}

#[cfg(windows)]
fn shell(line: &str, args: &[String]) -> Result<Command> {
    use std::os::windows::process::CommandExt;

    // cmd.exe has no way to pass these through unread.
    if let Some(arg) = args.iter().find(|arg| arg.contains(['"', '%', '!', '\r', '\n'])) {
        return fail(
            Code::BadArgument,
            format!("`{arg}` cannot be passed safely on Windows"),
            "Leave out \", % and !.",
        );
    }
    let words: Vec<_> = args.iter().map(|arg| format!(" \"{arg}\"")).collect();
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/D /S /C \"{line}{}\"", words.concat()));
    Ok(command)
}

#[cfg(windows)]
fn end_group(child: &mut Child) -> std::io::Result<()> {
    Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output()?;
    child.wait().map(drop)
}
