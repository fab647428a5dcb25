//! Comparing the work tree with a base, suite by suite.

use std::cell::OnceCell;

use anyhow::Result;
use git2::Oid;
use serde::Serialize;

use super::{
    base::Base,
    difference::{Age, Difference},
    findings::{Findings, Nearness, Sighted},
    lab::{Lab, Trial, Venue},
    study::Study,
};
use crate::{
    base::{problem::Problem, project::FOLDER},
    formats::config::{self, Command, Config, Purpose},
    model::Counts,
    run::{
        Checkout, Reuse, RunResult,
        copy::{Content, TreeCopy},
        runners::count_in,
        tree::{Scan, WorkTree},
    },
    store::Workspace,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    pub base: Base,
    /// How many files differ from the base.
    pub files: usize,
    pub tests: Findings,
    pub before: Counts,
    pub now: Counts,
    /// Commands whose results cannot be read, each of which counts as one test.
    pub unread: Vec<String>,
    /// Why the work is refused.
    pub failures: Vec<Problem>,
    /// What could not be seen, since a copy of the project does not behave like the project.
    pub doubts: Vec<Problem>,
}

/// The trees of one comparison. The copy is made when a suite first needs it.
struct Trees<'w> {
    workspace: &'w Workspace,
    work: WorkTree,
    base: Oid,
    tests: Vec<String>,
    copy: OnceCell<TreeCopy<'w>>,
}

impl<'w> Trees<'w> {
    fn difference(&self) -> Result<(Difference, Scan)> {
        let scan = self.work.scan()?;
        Ok((Difference::between(&self.work, self.base, &scan.tree, &self.tests)?, scan))
    }

    fn copy(&self, difference: &Difference, scan: &Scan) -> Result<&TreeCopy<'w>> {
        if let Some(copy) = self.copy.get() {
            return Ok(copy);
        }
        let copy = TreeCopy::open(self.workspace, &self.work, self.base)?;
        copy.furnish(&self.work, scan, difference.tree(&copy, Age::New, Age::New)?)?;
        Ok(self.copy.get_or_init(|| copy))
    }

    /// The work may have changed the settings too, and so left tests out.
    fn old_settings(&self) -> Option<Config> {
        let tree = self.work.repository.find_commit(self.base).ok()?.tree().ok()?;
        let path = self.work.in_repository(&format!("{FOLDER}/{}", config::FILE));
        Config::parse(&String::from_utf8_lossy(&Content::committed(&self.work.repository, &tree, &path)?.bytes), &path)
            .ok()
    }
}

/// Each suite as it was and as it is, matched by folder. One that is no longer set has no second.
fn paired<'a>(old: &'a [Command], new: &'a [Command]) -> Vec<(&'a Command, Option<&'a Command>)> {
    let mut rest: Vec<_> = old.iter().filter(|command| !new.contains(command)).collect();
    let mut pair = |command: &'a Command| {
        let earlier = rest.iter().position(|other| !old.contains(command) && other.prefix() == command.prefix());
        (earlier.map_or(command, |at| rest.remove(at)), Some(command))
    };
    let pairs: Vec<_> = new.iter().map(&mut pair).collect();
    pairs.into_iter().chain(rest.into_iter().map(|command| (command, None))).collect()
}

/// Compares the work tree with the base, in each suite that depends on something that differs.
/// Suites that `are_given` by the caller stand for the old tree's too.
pub fn prove(
    workspace: &Workspace,
    name: &str,
    suites: &[Command],
    are_given: bool,
    named_base: Option<&str>,
) -> Result<Proof> {
    let work = WorkTree::open(&workspace.project)?;
    let base = Base::of(&work.repository, named_base)?;
    let tests = workspace.config.tests.clone();
    let mut trees = Trees { workspace, work, base: Oid::from_str(&base.commit)?, tests, copy: OnceCell::new() };
    let earlier = trees.old_settings();
    trees.tests.extend(earlier.iter().flat_map(|config| config.tests.clone()));
    let old_suites = earlier
        .as_ref()
        .filter(|_| !are_given)
        .and_then(|config| config.command_for(Purpose::Tests))
        .map_or(suites, |(_, old)| old);
    let (difference, _) = trees.difference()?;
    let (before, now, files) = (Counts::default(), Counts::default(), difference.paths().count());
    let (unread, failures, doubts) = (Vec::new(), Vec::new(), Vec::new());
    let mut proof = Proof { base, files, tests: Findings::default(), before, now, unread, failures, doubts };
    let pairs = paired(old_suites, suites);
    for &(old, new) in &pairs {
        if new != Some(old) || difference.paths().any(|path| old.depends_on(path)) {
            let lab = |command: &Command| Lab { workspace, name, command: command.clone(), lone_test: None };
            let prefix = if pairs.len() > 1 { old.prefix() } else { String::new() };
            compare(&trees, lab(old), new.map(lab), &prefix, &mut proof)?;
        }
    }
    Ok(proof)
}

fn compare<'w>(
    trees: &Trees<'w>,
    mut old: Lab<'w>,
    mut new: Option<Lab<'w>>,
    prefix: &str,
    proof: &mut Proof,
) -> Result<()> {
    let workspace = trees.workspace;
    let mut now = new.as_ref().map(|lab| lab.run(Venue::WorkTree, None, Reuse::Pass)).transpose()?;
    let has_ended =
        |now: &&Trial| ![RunResult::DidNotRun, RunResult::TimedOut, RunResult::Watching].contains(&now.ran.result);
    if let Some(Trial { ran, .. }) = now.as_ref().filter(|now| !has_ended(now)) {
        proof.tests.broken.push(ran.run.command.clone());
        proof.failures.push(ran.problem(&workspace.project, old.name));
        return Ok(());
    }
    let (difference, scan) = trees.difference()?;
    let copy = trees.copy(&difference, &scan)?;
    let old_tree = difference.tree(copy, Age::Old, Age::Old)?;
    let known = Checkout::new(workspace).recall_for(old.job(Reuse::Pass), &mut copy.show(old_tree)?)?;
    let mut before = match known.filter(|ran| ran.result == RunResult::Passed) {
        Some(ran) => old.read(workspace, ran),
        None => old.run(Venue::Copy(copy, old_tree), None, Reuse::PassOrFailure)?,
    };
    let is_unread = |trial: &Trial| trial.outcomes.0.is_empty();
    if is_unread(&before) && now.as_ref().is_none_or(|now| is_unread(now) && now.ran.result != RunResult::NoTests) {
        let id = new.as_ref().unwrap_or(&old).command.shown();
        for (lab, trial) in [(&mut old, &mut before)].into_iter().chain(new.iter_mut().zip(&mut now)) {
            lab.lone_test = Some(id.clone());
            lab.stand_in(trial);
        }
        proof.unread.push(id);
    }
    count_in(&mut proof.before, before.outcomes.0.values());
    let Some((new, now)) = new.zip(now) else {
        let sighted = Sighted { before: before.outcomes, ..Sighted::default() };
        proof.tests.absorb(sighted.findings(|_| Nearness::Elsewhere), prefix);
        return Ok(());
    };
    count_in(&mut proof.now, now.outcomes.0.values());
    let sighted = Sighted { now: now.outcomes, flaky: now.ran.flaky.iter().cloned().collect(), ..Sighted::default() };
    let was_unexplained = before.ran.result != RunResult::Passed && before.outcomes.failed().next().is_none();
    let tolerated = before.ran.run.exit.filter(|_| was_unexplained && before.outcomes.passed().next().is_some());
    let mut study = Study { difference: &difference, copy, old, new, sighted, doubts: Vec::new() };
    study.observe(before, old_tree, &now.ran)?;
    let mut findings = study.sighted.findings(|test| difference.nearness(test));
    proof.failures.extend(study.refusal(&mut findings, now.ran, tolerated)?);
    proof.doubts.extend(study.doubts);
    proof.tests.absorb(findings, prefix);
    Ok(())
}
