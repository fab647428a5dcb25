//! The runs that one suite needs once the old tree and the new have each had theirs. None is made for nothing.

use anyhow::Result;
use git2::Oid;

use super::{
    difference::{Age, Difference},
    findings::{Findings, Outcomes, Sighted},
    lab::{Lab, Trial, Venue, files_of},
};
use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::Problem, text},
    formats::config::Command,
    model::Counts,
    run::{
        Ran, Reuse, RunResult,
        copy::TreeCopy,
        runners::{Chosen, Suite, TestOutcome, TestResult},
    },
};

/// A crossed run has hung after this many times the suite's own time, and no sooner than the least wait.
const PATIENCE: u64 = 4;
const LEAST_WAIT_SECONDS: u64 = 8;

pub struct Study<'a> {
    pub difference: &'a Difference,
    pub copy: &'a TreeCopy<'a>,
    /// The suite as the old tree's settings have it, and as they are now.
    pub old: Lab<'a>,
    pub new: Lab<'a>,
    pub sighted: Sighted,
    pub doubts: Vec<Problem>,
}

fn doubt(code: Code, message: String) -> Problem {
    let prepare = Invocation::set("commands.prepare").blank("command");
    Problem::new(
        code,
        message,
        say!("Name a command that installs or builds what a fresh checkout needs: `{0}`", prepare),
    )
}

/// The failures that another run could turn out otherwise.
fn worth_retrying(outcomes: &Outcomes) -> impl Iterator<Item = &TestResult> {
    outcomes.failed().filter(|test| test.outcome != TestOutcome::DidNotLoad)
}

impl<'a> Study<'a> {
    fn venue(&self, code: Age, tests: Age) -> Result<Venue<'a>> {
        Ok(Venue::Copy(self.copy, self.difference.tree(self.copy, code, tests)?))
    }

    pub fn observe(&mut self, before: Trial, old_tree: Oid, now: &Ran) -> Result<()> {
        let (venue, slowest) = (Venue::Copy(self.copy, old_tree), before.ran.run.duration_ms.max(now.run.duration_ms));
        let has_passed = before.outcomes.passed().next().is_some();
        let hidden: Vec<_> =
            self.sighted.now.passed().filter(|_| !before.outcomes.unloaded().is_empty()).cloned().collect();
        let old_problem = before.ran.problem(&self.copy.workspace.project, self.old.name);
        self.sighted.before = self.old.complete(venue, before, &hidden)?;
        let failed: Vec<_> = worth_retrying(&self.sighted.before).cloned().collect();
        self.sighted.flaky.extend(self.old.flaky_among(venue, &failed, Reuse::PassOrFailure)?);
        let Sighted { before, now, flaky, .. } = &self.sighted;
        let is_news = |test: &&TestResult| !before.fails(&test.id) && !flaky.contains(&test.id);
        let failed: Vec<_> = worth_retrying(now).filter(is_news).cloned().collect();
        let flaky = self.new.flaky_among(Venue::WorkTree, &failed, Reuse::Pass)?;
        self.sighted.flaky.extend(flaky);
        if !self.does_copy_work(has_passed)? {
            let message =
                "the tests do not run in a copy of the project, so they could not be compared with the old tree's";
            self.doubts.push(doubt(Code::NoCopy, message.to_owned()).with_detail(old_problem.detail));
            self.sighted.before = Outcomes::default();
            return Ok(());
        }
        // A power of two, so that a later call finds these runs' results.
        let patience = (slowest * PATIENCE).div_ceil(1000).max(LEAST_WAIT_SECONDS).next_power_of_two();
        if self.difference.has_other_code() {
            self.sighted.on_old_code = self.crossed(Age::Old, patience)?;
        }
        self.sighted.on_new_code = self.crossed(Age::New, patience)?;
        self.check_whose_code_ran()
    }

    /// What failed on the old tree, and now passes or fails in other words, may have failed only for being in a copy.
    /// The new tree in the same copy tells.
    fn does_copy_work(&mut self, has_passed: bool) -> Result<bool> {
        let Sighted { before, now, flaky, .. } = &self.sighted;
        let [real, copied] = [self.new.workspace, &self.copy.workspace].map(|of| of.project.root.to_string_lossy());
        let said = |outcomes: &Outcomes, id: &str| outcomes.0.get(id).map(|test| test.message.replace(&*copied, &real));
        let is_suspect = |test: &&TestResult| (!has_passed || before.fails(&test.id)) && !flaky.contains(&test.id);
        let reworded = worth_retrying(now).filter(|test| has_passed && said(before, &test.id) != said(now, &test.id));
        let suspects: Vec<_> = now.passed().chain(reworded).filter(is_suspect).cloned().collect();
        if suspects.is_empty() {
            return Ok(true);
        }
        let (venue, chosen) = (self.venue(Age::New, Age::New)?, Chosen { tests: &suspects, files: &[] });
        let control = self.new.run(venue, Some(&chosen).filter(|_| has_passed), Reuse::PassOrFailure)?;
        let control = self.new.complete(venue, control, &suspects)?;
        let is_misled =
            |id: &String| if now.passes(id) { !control.passes(id) } else { said(&control, id) == said(before, id) };
        let misled: Vec<_> = suspects.iter().map(|test| test.id.clone()).filter(is_misled).collect();
        if !has_passed && misled.len() == suspects.len() {
            return Ok(false);
        }
        if !misled.is_empty() {
            let message = format!(
                "these fail in any copy of the project, so they are neither proof nor old failures: {}",
                text::listed(&misled, 5)
            );
            self.doubts.push(doubt(Code::UnfaithfulCopy, message));
        }
        self.sighted.misled.extend(misled);
        Ok(true)
    }

    /// The tests of one age on the code of the other. Only the files that differ run, unless one is a helper or fixture.
    fn crossed(&mut self, code: Age, seconds: u64) -> Result<Outcomes> {
        let Sighted { before, now, .. } = &self.sighted;
        let (lab, own, tests) =
            if code == Age::Old { (&self.new, now, Age::New) } else { (&self.old, before, Age::Old) };
        let differing: Vec<_> = self.difference.test_files().filter(|path| lab.command.depends_on(path)).collect();
        let holds_tests =
            |path: &&str| before.0.values().chain(now.0.values()).any(|test| test.file.as_deref() == Some(path));
        let are_apart = differing.iter().all(holds_tests);
        let is_wanted =
            |test: &&TestResult| !are_apart || test.file.as_deref().is_some_and(|file| differing.contains(&file));
        let mut wanted: Vec<_> = own.passed().filter(is_wanted).cloned().collect();
        if wanted.is_empty() {
            return Ok(Outcomes::default());
        }
        wanted.sort_by_cached_key(|test| (before.of(&test.id).is_none(), self.difference.nearness(test)));
        let timeout = Some(seconds.min(lab.command.seconds()));
        let lab = Lab { command: Command { timeout, ..lab.command.clone() }, ..lab.clone() };
        let (venue, files) = (self.venue(code, tests)?, files_of(&wanted).filter(|_| are_apart));
        let first =
            lab.run(venue, files.as_ref().map(|files| Chosen { tests: &[], files }).as_ref(), Reuse::PassOrFailure)?;
        let has_hung = first.ran.result == RunResult::TimedOut;
        let outcomes = lab.complete(venue, first, &wanted)?;
        let failed: Vec<_> = worth_retrying(&outcomes)
            .filter(|test| !has_hung && own.passes(&test.id) && now.passes(&test.id))
            .cloned()
            .collect();
        let flaky = lab.flaky_among(venue, &failed, Reuse::Pass)?;
        self.sighted.flaky.extend(flaky);
        Ok(outcomes)
    }

    /// An absolute path, a container or stale build output can make a copy run the work tree's code. That is looked
    /// into where no test told the two apart, and something rests on it.
    fn check_whose_code_ran(&mut self) -> Result<()> {
        let Sighted { before, now, on_old_code, on_new_code, .. } = &self.sighted;
        let differ = |a: &Outcomes, b: &Outcomes| {
            a.failed().any(|test| b.passes(&test.id)) || b.failed().any(|test| a.passes(&test.id))
        };
        let has_same_tests = self.difference.test_files().next().is_none();
        let are_told_apart =
            differ(on_old_code, now) || differ(on_new_code, before) || (has_same_tests && differ(before, now));
        let is_at_stake = before.failed().next().is_some() || now.passed().any(|test| before.of(&test.id).is_none());
        if are_told_apart || !is_at_stake || !self.difference.has_other_code() || now.passed().next().is_none() {
            return Ok(());
        }
        let suite = Suite::new(&self.new.command, &self.new.workspace.project.root);
        let Some(spoiled) = self.difference.spoiled(self.copy, suite.scripts())? else { return Ok(()) };
        let outcomes = self.new.run(Venue::Copy(self.copy, spoiled), None, Reuse::PassOrFailure)?.outcomes;
        if now.passed().all(|test| outcomes.passes(&test.id)) {
            let message = "in a copy of the project the tests do not run that copy's code, so none can be shown to fail \
                           without the change, and no failure counts as old";
            self.doubts.push(doubt(Code::UnfaithfulCopy, message.to_owned()));
            self.sighted.ran_other_code = true;
            self.copy.forget_results();
        }
        Ok(())
    }

    /// `tolerated` is the old tree's exit code, where it failed with no failing test to explain that.
    pub fn refusal(&self, findings: &mut Findings, mut ran: Ran, tolerated: Option<i32>) -> Result<Option<Problem>> {
        let (now, command) = (&self.sighted.now, ran.run.command.clone());
        let is_unexplained = ran.result != RunResult::Passed && now.failed().next().is_none();
        let are_all_lost = ran.result == RunResult::NoTests && !findings.lost.is_empty();
        if is_unexplained && !are_all_lost {
            if now.0.is_empty() {
                // The suite did not start, which says nothing of single tests.
                *findings = Findings::default();
            }
            let has_passed = now.passed().next().is_some();
            let is_old = tolerated.is_some() && tolerated == ran.run.exit && !self.sighted.ran_other_code;
            let passes_again =
                || self.new.run(Venue::WorkTree, None, Reuse::Pass).map(|again| again.ran.result == RunResult::Passed);
            let list = match () {
                () if has_passed && is_old => &mut findings.already_failing,
                () if has_passed && passes_again()? => &mut findings.flaky,
                () => &mut findings.broken,
            };
            list.push(command);
        }
        if !now.unloaded().is_empty() && now.passed().next().is_none() {
            findings.lost.clear();
        }
        if let Some(counts) = ran.run.tests.filter(|_| !is_unexplained) {
            ran.failures = findings.broken.iter().filter_map(|id| now.0.get(id).cloned()).collect();
            ran.run.tests = Some(Counts { failed: ran.failures.len(), ..counts });
        }
        Ok((!findings.broken.is_empty()).then(|| ran.problem(&self.new.workspace.project, self.new.name)))
    }
}
