//! Comparing the work tree's runs with the old tree, suite by suite.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{
    lab::Lab,
    memo,
    suite::{across, in_place},
    suite_run::SuiteRun,
    tested::Proof,
    trees::Trees,
};
use crate::{
    base::{code::Code, problem::has_code},
    formats::config::Command,
    model::{Doubt, Findings, Tree},
    run::{Checkout, tree},
    store::Workspace,
};

/// A suite as it was, and its run now unless it is no longer set.
pub struct Pair<'a> {
    pub old: Command,
    pub new: Option<&'a SuiteRun>,
    pub prefix: String,
}

/// What `compared` gave for these runs, with nothing run.
pub fn recalled(workspace: &Workspace, old: Option<&Tree>, runs: &[SuiteRun]) -> Option<Proof> {
    memo::of(workspace, old, runs.iter().map(|run| &run.ran)).value
}

/// With no old tree, every failure that is no matter of chance counts as broken.
pub fn compared(
    workspace: &Workspace,
    name: &str,
    checkout: &mut Checkout,
    old: Option<&Tree>,
    runs: &[SuiteRun],
) -> Result<Proof> {
    let pairs: Vec<_> =
        runs.iter().map(|run| Pair { old: run.command.clone(), new: Some(run), prefix: run.prefix.clone() }).collect();
    let proof = compare(workspace, name, checkout, old, &pairs, Vec::new())?;
    checkout.look_again(name)?;
    if !checkout.is_disturbed() {
        memo::keep(workspace, memo::of(workspace, old, runs.iter().map(|run| &run.ran)), proof.clone());
    }
    Ok(proof)
}

/// A shell script that runs the tests is one of them.
fn scripts(command: &Command) -> Vec<String> {
    let words = command.run.split(|c: char| c.is_whitespace() || "\"';&".contains(c));
    let scripts = words.filter(|word| matches!(word.rsplit_once('.'), Some((_, "sh" | "bash"))));
    scripts.map(|script| command.prefix() + script.trim_start_matches("./")).collect()
}

/// `tests` are globs for test files beside those of the settings.
pub(super) fn compare(
    workspace: &Workspace,
    name: &str,
    checkout: &mut Checkout,
    old: Option<&Tree>,
    pairs: &[Pair],
    mut tests: Vec<String>,
) -> Result<Proof> {
    tests.extend(workspace.config.tests.iter().cloned().chain(pairs.iter().flat_map(|pair| scripts(&pair.old))));
    // A document whose examples run as tests is a test file.
    let all = pairs.iter().filter_map(|pair| pair.new).flat_map(|run| run.tests(&workspace.project));
    tests.extend(all.filter_map(|test| test.file).filter(|file| tree::is_prose(file)).collect::<BTreeSet<_>>());
    let trees = match old {
        Some(old) => Some(Trees::of(workspace, checkout.scan()?, old, &tests)?),
        None => None,
    };
    let differs = trees.as_ref().is_none_or(|trees| trees.difference.paths().next().is_some());
    let mut proof = Proof { differs, ..Proof::default() };
    proof.comparison.doubts.extend(old.is_none().then_some(Doubt::NoOldTree));
    for pair in pairs {
        let args = pair.new.map_or(&[][..], |run| &run.args);
        let lab = |command: &Command| Lab { workspace, name, command: command.clone(), args, lone_test: None };
        let is_affected = |trees: &&Trees| {
            pair.new.is_none_or(|run| run.command != pair.old)
                || trees.difference.paths().any(|path| pair.old.depends_on(path))
        };
        let now = pair.new.map(|run| (lab(&run.command), lab(&run.command).read(workspace, run.ran.clone())));
        let (findings, written) = match (trees.as_ref().filter(is_affected), now) {
            (_, Some((_, now))) if pair.new.is_some_and(|run| !run.has_ended()) => {
                (Findings { broken: vec![now.ran.run.command], ..Findings::default() }, Vec::new())
            }
            (Some(trees), now) => match (trees.copy(), now) {
                (Err(error), Some((new, now))) if !has_code(&error, Code::Interrupted) => {
                    proof.comparison.doubts.push(Doubt::NoCopy);
                    proof.copy_output.push(format!("{error:#}"));
                    in_place(new, now, false, &mut proof.comparison)?
                }
                (copy, now) => across(&trees.difference, copy?, lab(&pair.old), now, (&pair.prefix, &mut proof))?,
            },
            (None, Some((new, now))) => in_place(new, now, old.is_some(), &mut proof.comparison)?,
            (None, None) => continue,
        };
        proof.written.extend(written.iter().map(|id| format!("{}{id}", pair.prefix)));
        proof.comparison.tests.absorb(findings, &pair.prefix);
    }
    Ok(proof)
}
