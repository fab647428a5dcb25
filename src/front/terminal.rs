//! The one place that writes to the terminal.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    rc::Rc,
};

use anstream::{AutoStream, ColorChoice, stream::RawStream};
use anyhow::Result;
use owo_colors::OwoColorize;

use super::commands::session::Caller;
use crate::{
    base::text,
    front::render::Output,
    model::Channel,
    store::{Observer, Progress},
};

const PIPE_SECONDS: u64 = 15;

/// Set by agent hosts that run their commands on a pseudo-terminal.
const AGENT_VARIABLES: [&str; 8] = [
    "AI_AGENT",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
];

/// A reader that has gone away is no error: whatever happened is already on record.
pub fn print(output: &Output) {
    write(io::stderr().lock(), &output.stderr).ok();
    write(io::stdout().lock(), &output.stdout).ok();
}

/// Replaces what a terminal shows. Any other reader gets each view after the last.
pub fn redraw(view: &str) -> io::Result<()> {
    if io::stdout().is_terminal() {
        write!(AutoStream::always(io::stdout()), "\x1b[H\x1b[2J")?;
    }
    write(io::stdout().lock(), view)
}

fn write<S: RawStream + anstream::stream::AsLockedWrite>(mut stream: S, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    if stream.is_terminal() && !text.starts_with('{') && AutoStream::choice(&stream) != ColorChoice::Never {
        return AutoStream::always(stream).write_all(coloured(text).as_bytes());
    }
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
}

fn coloured(text: &str) -> String {
    let mut painted = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '✓' | '█' => painted += &c.green().to_string(),
            '✗' => painted += &c.red().to_string(),
            '⚠' => painted += &c.yellow().to_string(),
            '→' => painted += &c.cyan().to_string(),
            _ => painted.push(c),
        }
    }
    painted
}

thread_local! {
 static HAS_PINNED: Cell<bool> = const { Cell::new(false) };
}

/// A call from the command line.
pub struct Shell;

impl Caller for Shell {
    /// On a terminal, a line that counts up. On a pipe, enough to show that the call is alive, and safe to send again.
    fn observer(&self) -> Option<Observer> {
        let is_detached = Cell::new(false);
        Some(Rc::new(move |progress| {
            let line = format!("→ {}", text::line(&progress.line(), 200));
            match (progress, io::stderr().is_terminal()) {
                (Progress::Detached(_), _) if !is_detached.replace(true) && Shell.channel() != Channel::Terminal => {
                    Shell.remark(&line);
                }
                (Progress::Tick(..), true) => drop(write!(AutoStream::always(io::stderr()), "\r\x1b[K{line}")),
                (Progress::Over, true) => drop(write!(AutoStream::always(io::stderr()), "\r\x1b[K")),
                (Progress::Tick(_, seconds), false) if is_detached.get() && seconds % PIPE_SECONDS == 0 => {
                    Shell.remark(&line);
                }
                _ => {}
            }
            true
        }))
    }

    /// Whether a person is typing, as far as a program can tell.
    fn channel(&self) -> Channel {
        let is_agent = AGENT_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
        if io::stdin().is_terminal() && io::stdout().is_terminal() && !is_agent {
            Channel::Terminal
        } else {
            Channel::Relayed
        }
    }

    fn pin(&self, lines: &[String]) {
        if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb") {
            // With wrapping off each takes one row, and the cursor waits at the first.
            let rows: Vec<_> = lines.iter().map(|line| text::line(line, 300) + "\n").collect();
            let up = if rows.is_empty() { String::new() } else { format!("\x1b[{}A", rows.len()) };
            write!(AutoStream::always(io::stderr()), "\r\x1b[J\x1b[?7l{}\x1b[?7h{up}", rows.concat()).ok();
            HAS_PINNED.set(!rows.is_empty());
        }
    }

    fn remark(&self, line: &str) {
        if HAS_PINNED.get() {
            self.pin(&[]);
        }
        write(io::stderr().lock(), &format!("{}\n", text::inert(line))).ok();
    }

    fn has_input(&self) -> bool {
        true
    }

    fn file(&self, path: &Path) -> Result<PathBuf> {
        Ok(path.to_owned())
    }
}
