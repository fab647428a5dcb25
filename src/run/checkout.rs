//! One call's view of the project's files. It scans them once, and again after commands.

use std::{path::Path, time::SystemTime};

use anyhow::Result;

use super::tree::{Scan, WorkTree, Written};
use crate::{
    base::{
        code::Code,
        files,
        invocation::Invocation,
        phrase::say,
        problem::{Problem, fail},
        project::FOLDER,
        text,
        words::{refusals, tell},
    },
    model::{Fingerprint, Tree},
    store::Workspace,
};

/// How often commands are run before a tree that keeps changing is given up on.
const ROUNDS: usize = 3;

pub struct Checkout<'w> {
    pub(super) workspace: &'w Workspace,
    pub(super) scanned: Option<Result<(WorkTree, Scan), Problem>>,
    pub(super) arrived_at: SystemTime,
    /// What was edited while commands ran, and which of them it was.
    pub(super) disturbed: Option<(String, Vec<String>)>,
    pub(super) in_copy: Option<Vec<(String, String)>>,
    /// The tests that this call's results show to be flaky.
    pub flaky: Vec<String>,
}

impl<'w> Checkout<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self {
            workspace,
            scanned: None,
            arrived_at: SystemTime::now(),
            disturbed: None,
            in_copy: None,
            flaky: Vec::new(),
        }
    }

    pub(super) fn of_copy(workspace: &'w Workspace, variables: Vec<(String, String)>) -> Self {
        Self { in_copy: Some(variables), ..Self::new(workspace) }
    }

    pub fn scan(&mut self) -> Result<&(WorkTree, Scan), Problem> {
        let scan = || WorkTree::scanned(&self.workspace.project);
        self.scanned.get_or_insert_with(|| scan().map_err(Problem::from)).as_ref().map_err(Clone::clone)
    }

    pub fn tree(&mut self) -> Result<(&WorkTree, &Tree), Problem> {
        self.scan().map(|(work, scan)| (work, &scan.tree))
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

    /// Scans again after a wait for this command. If the tree was edited meanwhile, what was seen does not count.
    pub fn look_again(&mut self, name: &str) -> Result<()> {
        let before = self.fingerprint().ok();
        let earlier = self.scanned.take().and_then(Result::ok);
        if self.fingerprint().ok() != before
            && let (Some((_, then)), Ok((work, now))) = (earlier, self.tree())
        {
            let paths = work.differences(&then.tree, now)?.into_iter().map(|(path, ..)| path).collect();
            self.disturbed = Some((name.to_owned(), paths));
        }
        Ok(())
    }

    /// Does a write of steprail's own at or below `place`. Like a command's, it is not the agent's work, and makes no
    /// result stale.
    pub fn writing(&mut self, place: &Path, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let project = &self.workspace.project;
        let Some(place) = place.strip_prefix(&project.root).ok().filter(|place| !place.starts_with(FOLDER)) else {
            return write();
        };
        self.scan().ok();
        let earlier = self.scanned.take().and_then(Result::ok);
        write()?;
        match (earlier, self.tree()) {
            (Some((_, then)), Ok((work, now))) => work.own_write(&then.tree, now, &files::slashed(place)),
            _ => Ok(()),
        }
    }

    pub fn is_disturbed(&self) -> bool {
        self.disturbed.is_some()
    }

    /// Does the work again until all the commands that it runs have seen one tree, which is the tree now.
    pub fn steadily<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        for _ in 0..ROUNDS {
            self.disturbed = None;
            let value = work(self)?;
            if self.disturbed.is_none() {
                return Ok(value);
            }
        }
        let (name, paths) = self.disturbed.take().unwrap_or_default();
        let message = tell!(tree_moving, name, text::listed(&paths, 10));
        let outputs = Invocation::set(&format!("commands.{name}.outputs")).blank("globs");
        fail(Code::TreeMoving, message, say!(refusals().stop_editing, outputs))
    }
}
