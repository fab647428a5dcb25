//! One child process, in a group of its own, and the ways to end it.

use std::{
    fs::File,
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

use super::{Ticker, signals};
use crate::{
    base::{code::Code, files, problem::fail},
    store::Workspace,
};

pub struct Launch<'a> {
    /// A configured command line, for the system's shell.
    pub line: &'a str,
    /// Passed as they are: no shell reads them.
    pub args: &'a [String],
    pub variables: &'a [(&'a str, String)],
    pub folder: &'a Path,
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
    /// It was waiting for files to change.
    Watching,
    /// Somebody asked for that.
    Stopped,
}

pub fn spawn(launch: Launch) -> Result<Child> {
    let mut command = shell(launch.line, launch.args)?;
    command.current_dir(launch.folder).stdout(launch.output).stderr(launch.errors);
    command
        .stdin(launch.input.map_or_else(Stdio::null, Stdio::from))
        .envs(launch.variables.iter().map(|(name, value)| (name, value)));
    command.spawn().with_context(|| format!("cannot run `{}` in {}", launch.line, files::label(launch.folder)))
}

/// Gives the work's result as soon as there is one, and until then asks `give_up` many times a second.
pub fn await_result<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
    mut give_up: impl FnMut() -> bool,
) -> Result<T, Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).ok());
    loop {
        match receiver.recv_timeout(Duration::from_millis(25)) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) if !give_up() => {}
            Err(_) => return Err(receiver),
        }
    }
}

/// Waits for the child, or ends its whole group once its time is up, a signal comes or `stop` says so.
pub fn watch(mut child: Child, seconds: u64, mut stop: impl FnMut() -> Option<Ending>) -> Result<Ending> {
    let (group, started, mut cause) = (child.id(), Instant::now(), None);
    let waited = await_result(
        move || child.wait(),
        || {
            let is_late = started.elapsed().as_secs() >= seconds;
            cause =
                signals::any().then_some(Ending::Stopped).or(is_late.then_some(Ending::TimedOut)).or_else(&mut stop);
            cause.is_some()
        },
    );
    match waited {
        Ok(status) => Ok(match status?.code() {
            None => Ending::Signalled,
            Some(126 | 127 | 9009) => Ending::NotFound,
            Some(code) => Ending::Exited(code),
        }),
        Err(status) => {
            end_group(group, false);
            let has_ended = status.recv_timeout(Duration::from_millis(500)).is_ok();
            end_group(group, true);
            if !has_ended {
                status.recv().ok();
            }
            Ok(cause.unwrap_or(Ending::Stopped))
        }
    }
}

/// Runs a process that ends with this call. `started` is given its group.
pub fn run(
    workspace: &Workspace,
    name: &str,
    seconds: u64,
    launch: Launch,
    started: impl FnOnce(u32),
) -> Result<Ending> {
    let (_catcher, mut ticker) = (signals::catch(), Ticker::new(workspace, name));
    let child = spawn(launch)?;
    started(child.id());
    match watch(child, seconds, || (!ticker.tick()).then_some(Ending::Stopped))? {
        Ending::Stopped => interrupted(name),
        ending => Ok(ending),
    }
}

/// Waits, unless a signal comes.
pub fn pause(name: &str, seconds: u64) -> Result<()> {
    let (_catcher, started) = (signals::catch(), Instant::now());
    while started.elapsed().as_secs() < seconds {
        if signals::any() {
            return interrupted(name);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

pub fn interrupted<T>(name: &str) -> Result<T> {
    fail(Code::Interrupted, format!("interrupted while {name} ran; nothing was recorded"), "Run the command again.")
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

#[cfg(unix)]
pub fn end_group(group: u32, by_force: bool) {
    use rustix::process::{Pid, Signal, kill_process_group};

    if let Some(group) = Pid::from_raw(group.cast_signed()) {
        kill_process_group(group, if by_force { Signal::KILL } else { Signal::TERM }).ok();
    }
}

#[cfg(windows)]
pub fn end_group(group: u32, _by_force: bool) {
    Command::new("taskkill").args(["/T", "/F", "/PID", &group.to_string()]).output().ok();
}

/// One of steprail's hidden commands, for a process that may outlive this one.
pub fn own(name: &str) -> Result<Command> {
    // A server may well outlive the file that it was started from.
    let mut command =
        Command::new(if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? });
    #[cfg(unix)]
    std::os::unix::process::CommandExt::arg0(&mut command, "steprail");
    // With no console, closing the caller's does not end it.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0200);
    command.arg(name);
    Ok(command)
}

/// Leaves the caller's session, so that nothing aimed at the caller or its terminal reaches this process.
/// On Linux it also adopts the orphans of what it starts, for `end_orphans`.
pub fn detach() {
    #[cfg(unix)]
    rustix::process::setsid().ok();
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).ok();
}

/// Ends what left the command's group, such as a server that a test started in a session of its own.
pub fn end_orphans() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

        let children = || {
            let threads = files::names_in(Path::new("/proc/self/task")).unwrap_or_default().into_iter();
            let lists: Vec<_> = threads
                .filter_map(|thread| std::fs::read_to_string(format!("/proc/self/task/{thread}/children")).ok())
                .collect();
            lists.iter().flat_map(|list| list.split_whitespace()).find_map(|child| Pid::from_raw(child.parse().ok()?))
        };
        while children().is_some_and(|child| {
            kill_process(child, Signal::KILL).and_then(|()| waitpid(Some(child), WaitOptions::empty())).is_ok()
        }) {}
    }
}
