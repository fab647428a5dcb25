//! Calls on a pseudo-terminal.

use std::{fs, process::Command};

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

use super::{Ran, Sandbox};

/// Runs it on a pseudo-terminal, whose whole output is given as stdout.
pub fn attached(mut command: Command) -> Ran {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let terminal = openpt(flags).unwrap();
    unlockpt(&terminal).unwrap();
    let end = || ioctl_tiocgptpeer(&terminal, flags).unwrap();
    let mut child = command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // Reading ends with an error once the other end is closed.
    std::io::Read::read_to_end(&mut fs::File::from(terminal), &mut shown).ok();
    Ran {
        code: child.wait().unwrap().code().unwrap(),
        stdout: String::from_utf8(shown).unwrap(),
        stderr: String::new(),
    }
}

impl Sandbox {
    pub fn on_terminal(&self, variables: &[&str], line: &str) -> Ran {
        let mut command = self.command(line);
        command.envs(variables.iter().map(|name| (name, "1")));
        attached(command)
    }
}
