//! Comparing the work tree's runs with the old tree, suite by suite.

use anyhow::Result;
use git2::Oid;
use serde::{Deserialize, Serialize};

use super::{
    difference::Difference,
    findings::{Nearness, Sighted},
    lab::{Lab, Trial, Venue},
    memo,
    study::{Study, worth_retrying},
    suite_run::SuiteRun,
    trees::Trees,
};
use crate::{
    base::{code::Code, problem::has_code, project::Project},
    formats::config::Command,
    model::{Comparison, Doubt, Findings, Tree},
    run::{
        Checkout, Ran, Reuse, RunResult,
        copy::TreeCopy,
        runners::{TestResult, count_in},
    },
    store::Workspace,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Proof {
    pub comparison: Comparison,
    /// Whether any file differs from the old tree's.
    pub differs: bool,
    /// The tests that ran and failed, and that the work wrote or changed.
    pub written: Vec<String>,
    /// The edits that bear on the rewritten and lost tests.
    pub patch: String,
    /// Why the tests did not run in the copy.
    pub copy_output: Vec<String>,
}

/// The suites' runs on the work tree, with their comparison.
pub struct Tested {
    pub runs: Vec<SuiteRun>,
    pub old: Option<Tree>,
    pub proof: Proof,
}

impl Tested {
    pub fn tests(&self, project: &Project) -> Vec<TestResult> {
        self.runs.iter().flat_map(|run| run.tests(project)).collect()
    }

    /// Whether this is the id of a command that counts as a suite of one.
    pub fn is_lone(&self, id: &str) -> bool {
        self.proof.comparison.unread.iter().any(|command| id.ends_with(command))
    }

    pub fn findings(&self) -> &Findings {
        &self.proof.comparison.tests
    }
}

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
                (copy, now) => across(&trees.difference, copy?, lab(&pair.old), now, &mut proof)?,
            },
            (None, Some((new, now))) => in_place(new, now, old.is_some(), &mut proof.comparison)?,
            (None, None) => continue,
        };
        proof.written.extend(written.iter().map(|id| format!("{}{id}", pair.prefix)));
        proof.comparison.tests.absorb(findings, &pair.prefix);
    }
    Ok(proof)
}

fn is_unread(trial: &Trial) -> bool {
    trial.outcomes.0.is_empty()
}

fn sighted(now: Trial) -> (Sighted, Ran) {
    (Sighted { now: now.outcomes, flaky: now.ran.flaky.iter().cloned().collect(), ..Sighted::default() }, now.ran)
}

/// Its exit code, where it failed with no failing test to explain that.
fn unexplained_exit(trial: &Trial) -> Option<i32> {
    let is_unexplained = trial.ran.result != RunResult::Passed && trial.outcomes.failed().next().is_none();
    trial.ran.run.exit.filter(|_| is_unexplained && trial.outcomes.passed().next().is_some())
}

/// For a suite whose tree is as it was, or that has no old tree.
fn in_place(
    mut lab: Lab,
    mut now: Trial,
    is_same: bool,
    comparison: &mut Comparison,
) -> Result<(Findings, Vec<String>)> {
    if is_unread(&now) && now.ran.result != RunResult::NoTests {
        lab.lone_test = Some(now.ran.run.command.clone());
        lab.stand_in(&mut now);
        comparison.unread.extend(lab.lone_test.clone());
    }
    let tolerated = unexplained_exit(&now).filter(|_| is_same);
    let (mut sighted, ran) = sighted(now);
    if is_same {
        sighted.before = sighted.now.clone();
    }
    count_in(&mut comparison.before, sighted.before.0.values());
    count_in(&mut comparison.now, sighted.now.0.values());
    let broken = sighted.findings(|_| Nearness::Elsewhere).broken;
    let failed: Vec<_> = worth_retrying(&sighted.now).filter(|test| broken.contains(&test.id)).cloned().collect();
    sighted.flaky.extend(lab.flaky_among(Venue::WorkTree, &failed, &ran)?);
    let mut findings = sighted.findings(|_| Nearness::Elsewhere);
    judge_command(&lab, &sighted, &mut findings, &ran, tolerated)?;
    let written =
        failed.into_iter().map(|test| test.id).filter(|id| !is_same && findings.broken.contains(id)).collect();
    Ok((findings, written))
}

fn across<'a>(
    difference: &'a Difference,
    (copy, old_tree): (&'a TreeCopy<'a>, Oid),
    mut old: Lab<'a>,
    mut now: Option<(Lab<'a>, Trial)>,
    proof: &mut Proof,
) -> Result<(Findings, Vec<String>)> {
    let workspace = old.workspace;
    let known = Checkout::new(workspace).recall_for(old.job(Reuse::Pass), &mut copy.show(old_tree)?)?;
    let known = known.filter(|ran| ran.result == RunResult::Passed);
    let has_run_in_copy = known.is_none();
    let mut before = match known {
        Some(ran) => old.read(workspace, ran),
        None => old.run(Venue::Copy(copy, old_tree), None, Reuse::PassOrFailure)?,
    };
    if is_unread(&before) && now.as_ref().is_none_or(|(_, now)| is_unread(now) && now.ran.result != RunResult::NoTests)
    {
        let id = now.as_ref().map_or(&before, |(_, now)| now).ran.run.command.clone();
        for (lab, trial) in [(&mut old, &mut before)].into_iter().chain(now.iter_mut().map(|(lab, now)| (lab, now))) {
            lab.lone_test = Some(id.clone());
            lab.stand_in(trial);
        }
        proof.comparison.unread.push(id);
    }
    count_in(&mut proof.comparison.before, before.outcomes.0.values());
    let Some((new, now)) = now else {
        let sighted = Sighted { before: before.outcomes, ..Sighted::default() };
        return Ok((sighted.findings(|_| Nearness::Elsewhere), Vec::new()));
    };
    count_in(&mut proof.comparison.now, now.outcomes.0.values());
    let (tolerated, output) = (unexplained_exit(&before), before.ran.problem(&copy.workspace.project, old.name).detail);
    let (sighted, ran) = sighted(now);
    // The same failures would end it in the same way, so something else has gone wrong too.
    let (then, failures) = (&before.ran.run, ran.run.tests.map(|counts| counts.failed));
    let has_other_cause =
        failures == then.tests.map(|counts| counts.failed) && ![then.exit, Some(0)].contains(&ran.run.exit);
    let mut study = Study { difference, copy, old, new, sighted, doubts: Vec::new() };
    study.observe(before, old_tree, &ran, has_run_in_copy)?;
    let mut findings = study.sighted.findings(|test| difference.nearness(test));
    judge_command(
        &study.new,
        &study.sighted,
        &mut findings,
        &ran,
        tolerated.filter(|_| !study.sighted.ran_other_code),
    )?;
    if has_other_cause
        && findings.broken.is_empty()
        && failures == Some(findings.already_failing.len())
        && failures > Some(0)
    {
        findings.broken.push(ran.run.command.clone());
    }
    let changed: Vec<&TestResult> = findings.changed().filter_map(|id| study.sighted.before.0.get(id)).collect();
    if !changed.is_empty() {
        proof.patch += &difference.patch_for(&changed)?;
    }
    if has_run_in_copy && study.doubts.contains(&Doubt::NoCopy) {
        proof.copy_output = output;
    }
    let written = study.written();
    proof.comparison.doubts.extend(study.doubts);
    Ok((findings, written))
}

/// A command can fail with no failing test. `tolerated` is the exit code with which it did so on the old tree.
fn judge_command(
    lab: &Lab,
    sighted: &Sighted,
    findings: &mut Findings,
    ran: &Ran,
    tolerated: Option<i32>,
) -> Result<()> {
    let (now, has_passed) = (&sighted.now, sighted.now.passed().next().is_some());
    let is_unexplained = ran.result != RunResult::Passed && now.failed().next().is_none();
    let are_all_lost = ran.result == RunResult::NoTests && !findings.lost.is_empty();
    if is_unexplained && !are_all_lost {
        if now.0.is_empty() {
            // The suite did not start, which says nothing of single tests.
            *findings = Findings::default();
        }
        let passes_again = || {
            lab.run(Venue::WorkTree, None, Reuse::PassOrSecondFailure)
                .map(|again| again.ran.result == RunResult::Passed)
        };
        let list = match () {
            () if has_passed && tolerated.is_some() && tolerated == ran.run.exit => &mut findings.already_failing,
            () if has_passed && passes_again()? => &mut findings.flaky,
            () => &mut findings.broken,
        };
        list.push(ran.run.command.clone());
    }
    if !now.unloaded().is_empty() && !has_passed {
        findings.lost.clear();
    }
    Ok(())
}
