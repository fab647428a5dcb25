//! Scratch projects with home and git settings sealed, and the real binary run in them.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{BINARY, CURSOR, Ran};

pub struct Sandbox {
    outer: std::sync::Arc<TempDir>,
    pub root: PathBuf,
}

impl Sandbox {
    /// An empty folder of that name, with no git.
    pub fn named(name: &str) -> Self {
        let outer = TempDir::new().unwrap();
        let settings =
            "[user]\nname = Test User\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";
        fs::write(outer.path().join(".gitconfig"), settings).unwrap();
        fs::create_dir(outer.path().join(".tmp")).unwrap();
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

    pub fn home(&self) -> &Path {
        self.outer.path()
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
                "GITHUB_",
                "STEPRAIL_",
                "XDG_",
                "CODEX_",
                "CURSOR_",
                "GEMINI_",
                "CLAUDE",
                "COPILOT",
                "OPENCODE",
                "AI_AGENT",
                "SANDBOX_RUNTIME",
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
        command.env("TMPDIR", self.outer.path().join(".tmp"));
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

    #[cfg(unix)]
    pub fn signal(&self, signal: &str, child: &std::process::Child) {
        Ran::of(self.program("sh").args(["-c", &format!("kill {signal} {}", child.id())])).exits(0);
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty --message work");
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

    /// Asks a question whose options are `a` and `b`.
    #[track_caller]
    pub fn ask(&self, id: usize, title: &str) -> Ran {
        let item = json!({"id": id, "title": title, "options": [{"value": "a"}, {"value": "b"}]});
        self.run_with_input("decide -", json!({"items": [item]}).to_string()).exits(0)
    }

    /// Relays an answer to the first open question.
    #[track_caller]
    pub fn answer(&self, value: &str) -> Ran {
        self.run(&format!("answer {} {value} --note 'the user said so'", self.question()))
    }
}
