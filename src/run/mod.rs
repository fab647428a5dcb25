//! Running the project's commands, and reusing a pass on an identical work tree.

pub mod log;
pub mod process;
mod runners;
pub mod tree;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use indexmap::IndexMap;

use self::process::{Ending, Launch};
pub use self::runners::RunResult;
use crate::{
    base::{
        code::Code,
        files::Cache,
        invocation::Invocation,
        pattern,
        phrase::say,
        problem::Problem,
        project::{Lock, Project},
        syntax, text,
    },
    formats::config::{Command, Purpose},
    model::{Fingerprint, Run, Tree},
    run::tree::{WorkTree, written::Written},
    store::Workspace,
};

const KEPT_PASSES: usize = 200;

#[derive(Debug, Clone)]
pub struct Ran {
    pub run: Run,
    pub result: RunResult,
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub name: &'a str,
    pub command: &'a Command,
    pub args: &'a [String],
    pub reuse: bool,
}

/// One call's view of the work tree. It scans once, and once more if it ran commands.
pub struct Checkout<'w> {
    workspace: &'w Workspace,
    scanned: Option<Result<(WorkTree, Tree), Problem>>,
    /// Held from the first command to `finish`, so that two calls never run a suite at once.
    running: Option<Lock>,
    ran: bool,
}

pub fn last_duration(project: &Project, name: &str) -> Option<u64> {
    durations(project).value.get(name).copied()
}

fn durations(project: &Project) -> Cache<BTreeMap<String, u64>> {
    Cache::load(project.runtime("durations.json"))
}

pub fn log_path(project: &Project, run: &Run) -> PathBuf {
    project.runtime("logs").join(&run.log)
}

impl<'w> Checkout<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, scanned: None, running: None, ran: false }
    }

    pub fn tree(&mut self) -> Result<(&WorkTree, &Tree), Problem> {
        let scan = || WorkTree::open(&self.workspace.project).and_then(|work| work.scan().map(|tree| (work, tree)));
        let scanned = self.scanned.get_or_insert_with(|| scan().map_err(Problem::from));
        scanned.as_ref().map(|(work, tree)| (work, tree)).map_err(Clone::clone)
    }

    /// The fingerprint that evidence is tied to.
    pub fn fingerprint(&mut self) -> Result<Fingerprint, Problem> {
        let project = &self.workspace.project;
        self.tree().map(|(_, tree)| Written::load(project).origin(&tree.id))
    }

    /// The tree in its form for the journal, where there is git.
    pub fn remembered(&mut self) -> Result<Option<Tree>> {
        self.tree().ok().map(|(work, tree)| work.remember(tree)).transpose()
    }

    pub fn run(&mut self, job: Job) -> Result<Ran> {
        let project = &self.workspace.project;
        if self.running.is_none() {
            let asked = Instant::now();
            self.running = Some(project.lock_named("commands.lock")?);
            if asked.elapsed() > Duration::from_millis(100) {
                self.scanned = None;
            }
        }
        let tree = self.fingerprint().ok();
        let key = text::digest(syntax::json(&(job.command, job.args, &tree)));
        let mut passes = Cache::<IndexMap<String, Run>>::load(project.runtime("evidence.json"));
        if let Some(run) = passes.value.get(&key).filter(|_| job.reuse) {
            return Ok(Ran { run: Run { reused: true, ..run.clone() }, result: RunResult::Passed });
        }
        self.ran = true;
        let outcome = self.execute(job, tree)?;
        passes.value.shift_remove(&key);
        if outcome.result == RunResult::Passed && outcome.run.tree.is_some() {
            passes.value.insert(key, outcome.run.clone());
            passes.value.drain(..passes.value.len().saturating_sub(KEPT_PASSES));
        }
        passes.store();
        if job.args.is_empty() {
            let mut durations = durations(project);
            durations.value.insert(job.name.to_owned(), outcome.run.duration_ms);
            durations.store();
        }
        Ok(outcome)
    }

    fn execute(&self, Job { name, command, args, .. }: Job, tree: Option<Fingerprint>) -> Result<Ran> {
        let expected = command.expect.as_deref().map(pattern::regex).transpose()?;
        let (log, path, file) = log::create(&self.workspace.project, name)?;
        let launch = Launch {
            name,
            line: &command.run,
            args,
            variables: &[],
            seconds: command.seconds(),
            input: None,
            errors: file.try_clone()?,
            output: file,
        };
        let (ending, duration_ms) = process::run(self.workspace, launch)?;
        let result = match (ending, expected) {
            (Ending::TimedOut, _) => RunResult::TimedOut,
            (Ending::Signalled | Ending::NotFound, _) => RunResult::DidNotRun,
            (Ending::Exited(0), Some(expected)) if log::matches(&path, &expected)? => RunResult::Passed,
            (Ending::Exited(0), Some(_)) => RunResult::Unexpected,
            (Ending::Exited(0), None)
                if (Purpose::of(name) == Purpose::Tests || !args.is_empty()) && runners::ran_no_test(&path)? =>
            {
                RunResult::NoTests
            }
            (Ending::Exited(0), None) => RunResult::Passed,
            (Ending::Exited(_), _) => runners::failure(&log::tail(&path).join("\n")),
        };
        let exit = if let Ending::Exited(code) = ending { Some(code) } else { None };
        let command = std::iter::once(command.run.clone())
            .chain(args.iter().map(|arg| text::quoted(arg)))
            .collect::<Vec<_>>()
            .join(" ");
        Ok(Ran { run: Run { command, exit, duration_ms, tree, log, reused: false }, result })
    }

    /// Notes what the commands wrote, and lets other calls run theirs.
    pub fn finish(&mut self) -> Result<()> {
        if let (true, Some(Ok((work, tree)))) = (std::mem::take(&mut self.ran), &mut self.scanned) {
            let after = work.scan()?;
            work.attribute(tree, &after)?;
            *tree = after;
        }
        self.running = None;
        Ok(())
    }
}

impl Ran {
    /// Why this is no pass, with the end of the output.
    pub fn problem(&self, project: &Project, name: &str) -> Problem {
        let command = format!("`{}`", text::line(&self.run.command, 200));
        let (code, message, fix) = match self.result {
            RunResult::Passed => (
                Code::CommandPassed,
                format!("{command} passes, but it must fail at this step"),
                say!(
                    "Write a test that fails until the new behaviour exists, and take out any code written for it. \
                     If the behaviour already exists, send `{0}` in place of `{1}`, for the user to decide.",
                    Invocation::blocked(),
                    Invocation::flagged("done")
                ),
            ),
            RunResult::Failed => (
                Code::CommandFailed,
                format!("{command} failed with exit {}", self.run.exit.unwrap_or_default()),
                "Fix what its output shows.".into(),
            ),
            RunResult::TimedOut => (
                Code::CommandTimeout,
                format!("{command} was stopped after {}", text::duration(self.run.duration_ms)),
                say!(
                    "Fix what hangs. If it is only slow: `{0}`",
                    Invocation::set(&format!("commands.{name}.timeout")).word("SECONDS")
                ),
            ),
            RunResult::DidNotRun => (
                Code::CommandMissing,
                format!("{command} could not run to its end"),
                say!(
                    "Install what it needs, or correct it: `{0}`",
                    Invocation::set(&format!("commands.{name}")).blank("command")
                ),
            ),
            RunResult::NoTests => (
                Code::NoTests,
                format!("{command} ran no test, or skipped them all"),
                "Add a test where the runner finds it, and do not skip it.".into(),
            ),
            RunResult::Unexpected => (
                Code::UnexpectedOutput,
                format!("{command} exited with 0, but its output does not match the `expect` pattern in config.toml"),
                "Make sure that it really runs what it should.".into(),
            ),
        };
        let path = log_path(project, &self.run);
        let mut detail = if self.result == RunResult::Passed { Vec::new() } else { log::tail(&path) };
        detail.push(format!("Whole log: {}", project.shown(&path)));
        Problem::new(code, message, fix).with_detail(detail)
    }
}
