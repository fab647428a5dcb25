//! The scratch clone, and the programs that run in it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::LazyLock,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Args;

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a regular expression")
}

/// The benchmark's own rule, so that a fault in steprail's cannot choose the commits.
pub fn is_source(path: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| regex(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|cc?|cpp|h)$"));
    static ASIDE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(^|[/_.])((conf)?tests?|spec|docs?|examples?|bench\w*|fuzz)[/_.]|\.config\."));
    CODE.is_match(path) && !ASIDE.is_match(path)
}

#[derive(Clone)]
pub struct Verdict {
    pub exit: i32,
    pub seconds: f64,
    pub proof: Value,
}

pub struct Scratch<'a> {
    pub root: PathBuf,
    args: &'a Args,
    /// Holds the clone, a copy of the binary, and steprail's temporary folder.
    folder: TempDir,
}

impl<'a> Scratch<'a> {
    pub fn of(repository: &Path, args: &'a Args) -> Result<Self> {
        let repository = repository.canonicalize().with_context(|| format!("no {}", repository.display()))?;
        let folder = TempDir::with_prefix("replay-")?;
        let root = folder.path().join("clone").join(repository.file_name().context("a folder with a name")?);
        fs::create_dir_all(&root)?;
        fs::create_dir(folder.path().join("tmp"))?;
        fs::copy(&args.binary, folder.path().join("binary")).context("cannot copy the binary")?;
        let scratch = Self { root, args, folder };
        scratch.git(&["clone", "--no-hardlinks", &repository.to_string_lossy(), "."])?;
        ensure!(args.setup.is_none() || scratch.set_up()?, "the set-up command failed");
        Ok(scratch)
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn run(&self, program: impl AsRef<Path>, words: &[&str]) -> Result<(Output, f64)> {
        let mut command = Command::new(program.as_ref());
        // What cargo or a git hook sets is about this project, and would lead out of the clone.
        let ours = regex("^(CARGO_(PKG|MANIFEST|TARGET|BUILD)|GIT_(DIR|WORK|INDEX)|LD_LIBRARY_PATH|VIRTUAL_ENV)");
        for (name, _) in env::vars_os().filter(|(name, _)| ours.is_match(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        // Go caches results and builds by content, so only the first to run a tree would pay. A new flag prevents that.
        let given = env::var("GOFLAGS").unwrap_or_default();
        command.env("GOFLAGS", format!("{given} -count=1 -gcflags=-D=r{}", fastrand::u32(..)));
        command.env("TMPDIR", self.folder.path().join("tmp")).args(words).current_dir(&self.root);
        let started = Instant::now();
        Ok((command.output()?, started.elapsed().as_secs_f64()))
    }

    pub fn git(&self, words: &[&str]) -> Result<String> {
        let (output, _) = self.run("git", words)?;
        ensure!(output.status.success(), "git {words:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy_owned(output.stdout))
    }

    /// How long it took, if it passed.
    pub fn shell(&self, line: &str) -> Result<Option<f64>> {
        self.run("sh", &["-c", line]).map(|(output, seconds)| output.status.success().then_some(seconds))
    }

    pub fn set_up(&self) -> Result<bool> {
        self.args.setup.as_ref().map_or(Ok(false), |line| Ok(self.shell(line)?.is_some()))
    }

    pub fn commits(&self, count: usize) -> Result<Vec<String>> {
        let log = self.git(&["log", "--min-parents=1", "--no-merges", "--name-only", "--format=%x00%h"])?;
        let touching = log.split('\0').filter(|entry| entry.lines().any(is_source));
        Ok(touching.filter_map(|entry| entry.lines().next()).take(count).map(str::to_owned).collect())
    }

    pub fn check_out(&self, revision: &str) -> Result<()> {
        self.git(&["checkout", "--force", "--detach", revision]).map(drop)
    }

    /// Shows that revision, with no kept result. Ignored files stay, as do steprail's copy and its build folder.
    pub fn start_at(&self, revision: &str) -> Result<()> {
        fs::remove_dir_all(self.root.join(".steprail")).ok();
        let shelved = walkdir::WalkDir::new(self.folder.path().join("tmp")).min_depth(3).max_depth(3);
        for entry in shelved.into_iter().flatten() {
            if !["copy", "target"].iter().any(|kept| entry.file_name() == *kept) {
                fs::remove_dir_all(entry.path()).ok();
            }
        }
        self.check_out(revision)?;
        self.git(&["clean", "--force", "-d"]).map(drop)
    }

    fn steprail(&self, words: &[&str]) -> Result<Verdict> {
        let (output, seconds) = self.run(self.folder.path().join("binary"), words)?;
        let said = || json!({ "error": String::from_utf8_lossy(&output.stderr) });
        let proof = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| said());
        Ok(Verdict { exit: output.status.code().unwrap_or(-1), seconds, proof })
    }

    /// The report of `steprail test`. A command that is `known` comes with a time limit in seconds.
    pub fn test(&self, known: Option<(&str, f64)>) -> Result<Value> {
        let limited = known.map(|(run, limit)| format!("{{ run = {}, timeout = {limit:.0} }}", json!(run)));
        if let Some(command) = limited.or_else(|| self.args.command.as_ref().map(|run| json!(run).to_string())) {
            fs::create_dir_all(self.root.join(".steprail"))?;
            fs::write(self.root.join(".steprail/config.toml"), format!("commands.test = {command}"))?;
        }
        Ok(self.steprail(&["test", "--json"])?.proof)
    }

    pub fn prove(&self, base: &str) -> Result<Verdict> {
        let mut words = vec!["prove", "--json", "--base", base];
        words.extend(self.args.command.iter().flat_map(|command| ["--command", command]));
        self.steprail(&words)
    }
}
