//! Comparing the work tree with the base of its branch.

use anyhow::Result;
use serde::Serialize;

use super::{
    base::Base,
    compare::{Pair, compare},
    suite_run::SuiteRun,
};
use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::Problem, project::FOLDER, words::Language},
    formats::config::{self, Command, Config, Purpose},
    model::{Counts, Doubt, Findings, Tree},
    run::{Checkout, Job, Reuse, copy::Content, tree::WorkTree},
    store::Workspace,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BranchProof {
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
    #[serde(skip)]
    pub runs: Vec<SuiteRun>,
}

/// The work may have changed the settings too, and so left tests out.
fn old_settings(work: &WorkTree, old: &Tree) -> Option<Config> {
    let path = work.in_repository(&format!("{FOLDER}/{}", config::FILE));
    let content = Content::committed(&work.committed(old).ok()?, &path)?;
    Config::parse(&String::from_utf8_lossy(&content.bytes), &path).ok()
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

fn explained(doubt: &Doubt, output: &[String]) -> Problem {
    let prepare = Invocation::set("commands.prepare").blank("command");
    let fix = say!("Name a command that installs or builds what a fresh checkout needs: `{0}`", prepare);
    let message = Language::En.words().doubt(doubt);
    match doubt {
        Doubt::NoCopy | Doubt::NoOldTree => Problem::new(Code::NoCopy, message, fix).with_detail(output.to_vec()),
        Doubt::OtherCode | Doubt::Misled(_) => Problem::new(Code::UnfaithfulCopy, message, fix),
    }
}

/// Compares in each suite that depends on something that differs, or with `Reuse::Never` in every suite.
/// Suites that `are_given` by the caller stand for the old tree's too.
pub fn prove(
    workspace: &Workspace,
    checkout: &mut Checkout,
    (suites, are_given): (&[Command], bool),
    base: Base,
    reuse: Reuse,
) -> Result<BranchProof> {
    let (name, old) = (config::TEST, base.tree());
    let (work, now) = checkout.tree()?;
    let (earlier, differing) = (old_settings(work, &old), work.differences(&old, now)?);
    let paths: Vec<_> = differing.iter().map(|(path, ..)| path.trim_prefix(&work.prefix)).collect();
    let old_suites = earlier.as_ref().filter(|_| !are_given).and_then(|config| config.command_for(Purpose::Tests));
    let mut pairs = paired(old_suites.map_or(suites, |(_, old)| old), suites);
    let count = pairs.len();
    pairs.retain(|&(old, new)| {
        reuse == Reuse::Never || new != Some(old) || paths.iter().any(|path| old.depends_on(path))
    });
    let runs = checkout.steadily(|checkout| {
        let run = |command| Ok(SuiteRun::of(command, count, checkout.run(Job { name, command, args: &[], reuse })?));
        pairs.iter().filter_map(|(_, new)| *new).map(run).collect::<Result<Vec<_>>>()
    })?;
    let mut ran = runs.iter();
    let pair = |&(old, new): &(&'_ Command, Option<_>)| Pair {
        old: old.clone(),
        new: new.and_then(|_| ran.next()),
        prefix: if count > 1 { old.prefix() } else { String::new() },
    };
    let pairs: Vec<_> = pairs.iter().map(pair).collect();
    let tests = earlier.iter().flat_map(|config| config.tests.clone()).collect();
    let proof = compare(workspace, name, checkout, Some(&old), &pairs, tests)?;
    let comparison = proof.comparison;
    Ok(BranchProof {
        base,
        files: differing.len(),
        failures: SuiteRun::refusals(&runs, &workspace.project, name, &comparison.tests.broken),
        doubts: comparison.doubts.iter().map(|doubt| explained(doubt, &proof.copy_output)).collect(),
        tests: comparison.tests,
        before: comparison.before,
        now: comparison.now,
        unread: comparison.unread,
        runs,
    })
}
