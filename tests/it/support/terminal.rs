//! Calls on a pseudo-terminal.

use std::fs;

use super::{Ran, Sandbox};

impl Sandbox {
    /// Runs steprail on a pseudo-terminal, whose whole output is given as stdout.
    pub fn on_terminal(&self, variables: &[&str], line: &str) -> Ran {
        use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let terminal = openpt(flags).unwrap();
        unlockpt(&terminal).unwrap();
        let end = || ioctl_tiocgptpeer(&terminal, flags).unwrap();
        let variables = variables.iter().map(|name| (name, "1"));
        let mut child = self
            .command(line)
            .env("TERM", "xterm")
            .envs(variables)
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .spawn()
            .unwrap();
        let mut shown = Vec::new();
        // Reading ends with an error once the other end is closed.
        std::io::Read::read_to_end(&mut fs::File::from(terminal), &mut shown).ok();
        Ran {
            code: child.wait().unwrap().code().unwrap(),
            stdout: String::from_utf8(shown).unwrap(),
            stderr: String::new(),
        }
    }
}
