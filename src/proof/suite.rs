//! Comparing one suite. Each way gives its findings, and the failing tests that the work wrote.

use anyhow::Result;
use git2::Oid;

use super::{
    difference::Difference,
    findings::{Nearness, Sighted},
    lab::{Lab, Trial, Venue},
    study::{Study, worth_retrying},
    tested::Proof,
};
use crate::{
    model::{Comparison, Doubt, Findings},
    run::{
        Checkout, Ran, Reuse, RunResult,
        copy::TreeCopy,
        runners::{TestResult, count_in},
    },
};

const MOST_QUOTED: usize = 200;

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
pub fn in_place(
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

pub fn across<'a>(
    difference: &'a Difference,
    (copy, old_tree): (&'a TreeCopy<'a>, Oid),
    mut old: Lab<'a>,
    mut now: Option<(Lab<'a>, Trial)>,
    (prefix, proof): (&str, &mut Proof),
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
    let mut study = Study {
        difference,
        copy,
        old,
        new,
        sighted,
        doubts: Vec::new(),
        old_output: output.split_last().map_or_default(|(_, said)| said.to_vec()),
    };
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
    proof
        .without
        .extend(findings.proving().take(MOST_QUOTED).map(|id| (format!("{prefix}{id}"), study.failure_without(id))));
    let written = study.written();
    let had_passed = |id: &&String| study.new.lone_test.is_none() && study.sighted.before.passes(id);
    proof.reworded.extend(written.iter().filter(had_passed).map(|id| format!("{prefix}{id}")));
    let added = study.sighted.now.passed().filter(|test| study.sighted.before.of(&test.id).is_none());
    let added = added.filter(|test| !findings.moved.is_empty() && !findings.shown.contains(&test.id));
    proof.added.extend(added.map(|test| format!("{prefix}{}", test.id)));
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
