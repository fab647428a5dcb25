//! Scratch projects with home and git settings sealed, and the real binary run in them.

pub mod agent;
pub mod library;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_steprail");

pub struct Sandbox {
    outer: std::sync::Arc<TempDir>,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        Self::from(command.output().unwrap())
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} on stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} is in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn remarks(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} on stderr:\n{}\nstdout:\n{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}{}", self.stdout, self.stderr))
    }

    /// The front matter, read by a real YAML parser, and the prompt after it.
    #[track_caller]
    pub fn step(&self) -> Option<(Value, &str)> {
        let start = if self.stdout.starts_with("---\n") { 4 } else { self.stdout.find("\n---\n")? + 5 };
        let (front_matter, prompt) = self.stdout[start..].split_once("\n---\n").unwrap();
        Some((serde_norway::from_str(front_matter).unwrap(), prompt))
    }

    /// The printed commands, with their placeholders.
    pub fn commands(&self) -> Vec<&str> {
        self.stdout.lines().filter_map(|line| line.strip_prefix("steprail ")).collect()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Sandbox {
    /// An empty folder of that name, with no git.
    pub fn named(name: &str) -> Self {
        let outer = TempDir::new().unwrap();
        let settings =
            "[user]\nname = Test User\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";
        fs::write(outer.path().join(".gitconfig"), settings).unwrap();
        let root = outer.path().join(name);
        fs::create_dir(&root).unwrap();
        Self { outer: outer.into(), root }
    }

    pub fn empty() -> Self {
        Self::named("app")
    }

    pub fn repository() -> Self {
        let sandbox = Self::empty();
        sandbox.git("init");
        sandbox
    }

    /// A repository whose test command passes while `state.txt` holds "good", and counts its runs.
    pub fn project() -> Self {
        let sandbox = Self::repository();
        sandbox.write("check.sh", "echo run >> ../runs\necho \"state is $(cat state.txt)\"\ngrep -q good state.txt\n");
        sandbox.write("state.txt", "good");
        sandbox.ok("config set commands.test 'sh check.sh'");
        sandbox.ok("config set page.start false");
        sandbox.commit();
        sandbox
    }

    /// `project`, with a stage `work` of these steps.
    pub fn with_stage(steps: &str) -> Self {
        let sandbox = Self::project();
        sandbox.stage(steps);
        sandbox.commit();
        sandbox
    }

    /// Each line is a step: its id, then any further keys as in an inline table.
    pub fn stage(&self, steps: &str) {
        let step = |line: &str| {
            let (id, keys) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
            format!(
                "  {{ id = '{id}', name = 'Step {id}', prompt = 'Do {id}.'{}{keys} }},\n",
                if keys.is_empty() { "" } else { ", " }
            )
        };
        self.write(
            ".steprail/stages/work.toml",
            format!("title = 'Work'\nsteps = [\n{}]\n", steps.lines().map(step).collect::<String>()),
        );
    }

    pub fn test_runs(&self) -> usize {
        fs::read_to_string(self.root.join("../runs")).unwrap_or_default().lines().count()
    }

    /// Another folder, under the same sealed home.
    pub fn at(&self, path: &str) -> Self {
        let root = self.root.join(path);
        fs::create_dir_all(&root).unwrap();
        Self { outer: self.outer.clone(), root }
    }

    pub fn fresh_clone(&self) -> Self {
        let clone = self.at(&format!("../clone-{}", fastrand::u32(..)));
        clone.git(&format!("clone {} .", shlex::try_quote(self.root.to_str().unwrap()).unwrap()));
        clone
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (variable, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            command.env(
                variable,
                std::env::var_os(variable).unwrap_or_else(|| std::env::home_dir().unwrap().join(folder).into()),
            );
        }
        let inherited = std::env::vars_os().map(|(name, _)| name).filter(|name| {
            let ours = [
                "GIT_",
                "STEPRAIL_",
                "XDG_",
                "CODEX_",
                "CURSOR_",
                "GEMINI_",
                "CLAUDE",
                "COPILOT",
                "CARGO_TARGET_DIR",
                "NO_COLOR",
                "CLICOLOR",
                "RUSTFLAGS",
            ];
            ours.iter().any(|start| name.to_string_lossy().starts_with(start))
        });
        for name in inherited {
            command.env_remove(name);
        }
        command.env("HOME", self.outer.path()).env("USERPROFILE", self.outer.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.current_dir(&self.root).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).ok();
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    /// Runs a command that must be an error and must leave every file as it was.
    #[track_caller]
    pub fn rejects(&self, line: &str) -> Ran {
        let before = self.files();
        let ran = self.run(line).exits(1).remarks("Fix: ");
        assert_eq!(ran.stdout, "");
        assert!(before == self.files(), "`{line}` changed a file");
        ran
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        Ran::of(self.program("git").args(shlex::split(line).unwrap())).exits(0).stdout
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty --message work");
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "no {old:?} in {file}:\n{text}");
        self.write(file, text.replace(old, new));
    }

    pub fn remove(&self, path: &str) {
        let path = self.root.join(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// Every file and its content, apart from git's and steprail's caches.
    pub fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let (mut folders, mut files) = (vec![self.root.clone()], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_file() {
                    files.push((path.clone(), fs::read(path).unwrap()));
                } else if path.is_dir() && !path.ends_with(".git") && !path.ends_with(".runtime") {
                    folders.push(path);
                }
            }
        }
        files.sort();
        files
    }

    pub fn cursor(&self) -> Value {
        serde_json::from_str(&self.read(CURSOR)).unwrap()
    }

    /// The events of this kind in the current change's journal.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        self.ok("log --json").json()["events"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|event| event["event"] == kind)
            .cloned()
            .collect()
    }

    /// The current step, as `stage/id`.
    #[track_caller]
    pub fn current(&self) -> String {
        let now = self.run("run --json").json();
        format!("{}/{}", now["stage"].as_str().unwrap(), now["step"]["id"].as_str().unwrap_or_default())
    }

    #[track_caller]
    pub fn question(&self) -> String {
        self.ok("status --json").json()["questions"][0]
            .get("id")
            .expect("an open question")
            .to_string()
            .replace('"', "")
    }

    /// Relays an answer to the first open question.
    #[track_caller]
    pub fn answer(&self, value: &str) -> Ran {
        self.run(&format!("answer {} {value} --note 'the user said so'", self.question()))
    }
}

pub const CURSOR: &str = ".steprail/.runtime/progress.json";

/// The ways in which editors and Windows save the same text.
pub fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("a byte order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("tabs", text.replace("\n  ", "\n\t").into()),
        ("no final newline", text.trim_end().into()),
        ("trailing spaces", text.replace('\n', "  \n").into()),
        ("UTF-16", utf16),
    ]
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 60, "gave up waiting until {what}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

#[cfg(target_os = "linux")]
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

pub fn path_with_binary() -> std::ffi::OsString {
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths(Path::new(BINARY).parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path)))
        .unwrap()
}
