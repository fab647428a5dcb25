//! The runs that one suite needs once the old tree and the new have each had theirs. None is made for nothing.

use anyhow::Result;
use git2::Oid;

use super::{
    difference::{Age, Difference},
    findings::{Nearness, Outcomes, Sighted},
    lab::{Lab, Trial, Venue, files_of},
};
use crate::{
    formats::config::Command,
    model::Doubt,
    run::{
        Ran, Reuse, RunResult,
        copy::TreeCopy,
        log,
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
    pub doubts: Vec<Doubt>,
    /// The end of what the latest run of old code printed.
    pub old_output: Vec<String>,
}

/// The failures that another run could turn out otherwise.
pub fn worth_retrying(outcomes: &Outcomes) -> impl Iterator<Item = &TestResult> {
    outcomes.failed().filter(|test| test.outcome != TestOutcome::DidNotLoad)
}

impl<'a> Study<'a> {
    fn venue(&self, code: Age, tests: Age) -> Result<Venue<'a>> {
        Ok(Venue::Copy(self.copy, self.difference.tree(self.copy, code, tests)?))
    }

    pub fn observe(&mut self, before: Trial, old_tree: Oid, ran: &Ran, has_run_in_copy: bool) -> Result<()> {
        let (venue, slowest) = (Venue::Copy(self.copy, old_tree), before.ran.run.duration_ms.max(ran.run.duration_ms));
        let has_passed = before.outcomes.passed().next().is_some();
        let hidden: Vec<_> =
            self.sighted.now.passed().filter(|_| !before.outcomes.unloaded().is_empty()).cloned().collect();

        let old_run = before.ran.clone();
        self.sighted.flaky.extend(old_run.flaky.iter().cloned());
        self.sighted.before = self.old.complete(venue, before, &hidden)?;
        let failed: Vec<_> = worth_retrying(&self.sighted.before).cloned().collect();
        self.sighted.flaky.extend(self.old.flaky_among(venue, &failed, &old_run)?);
        let Sighted { before, now, flaky, .. } = &self.sighted;
        let is_news = |test: &&TestResult| !before.fails(&test.id) && !flaky.contains(&test.id);
        let failed: Vec<_> = worth_retrying(now).filter(is_news).cloned().collect();
        let flaky = self.new.flaky_among(Venue::WorkTree, &failed, ran)?;
        self.sighted.flaky.extend(flaky);
        if !self.does_copy_work(has_passed)? {
            self.doubts.push(Doubt::NoCopy);
            self.sighted.before = Outcomes::default();
            return Ok(());
        }
        // A power of two, so that a later call finds these runs' results.
        let patience = (slowest * PATIENCE).div_ceil(1000).max(LEAST_WAIT_SECONDS).next_power_of_two();
        if self.difference.has_other_code() {
            self.sighted.on_old_code = self.crossed(Age::Old, patience)?;
        }
        self.sighted.on_new_code = self.crossed(Age::New, patience)?;
        self.look_past_failures(venue)?;
        if !has_run_in_copy && !self.do_crossed_runs_count()? {
            self.doubts.push(Doubt::NoCopy);
            (self.sighted.on_old_code, self.sighted.on_new_code) = Default::default();
            return Ok(());
        }
        self.check_whose_code_ran()
    }

    /// A runner that stops at its first failure leaves later tests out of the old tree's results. Those that the old
    /// tests' run on the new code did reach, and that do not simply pass on, are tried there.
    fn look_past_failures(&mut self, old_tree: Venue) -> Result<()> {
        let Sighted { before, now, on_new_code, .. } = &self.sighted;
        let is_unseen = |test: &&TestResult| {
            before.of(&test.id).is_none()
                && test.outcome != TestOutcome::DidNotLoad
                && !(on_new_code.passes(&test.id) && now.passes(&test.id))
        };
        let unseen: Vec<_> = on_new_code.0.values().filter(is_unseen).cloned().collect();
        if before.failed().next().is_some() && !unseen.is_empty() {
            let first = self.old.run(old_tree, Some(&Chosen { tests: &unseen, files: &[] }), Reuse::PassOrFailure)?;
            for (id, test) in self.old.complete(old_tree, first, &unseen)?.0 {
                self.sighted.before.0.entry(id).or_insert(test);
            }
        }
        Ok(())
    }

    /// Where the old tree's results came from the work tree, nothing may yet have shown that a test can pass in the copy.
    fn do_crossed_runs_count(&self) -> Result<bool> {
        let Sighted { now, on_old_code, on_new_code, .. } = &self.sighted;
        let failed = on_old_code.failed().chain(on_new_code.failed());
        let failed: Vec<_> =
            failed.filter_map(|test| now.0.get(&test.id).filter(|_| now.passes(&test.id))).cloned().collect();
        if failed.is_empty() || on_old_code.passed().chain(on_new_code.passed()).next().is_some() {
            return Ok(true);
        }
        let chosen = Chosen { tests: &failed, files: &[] };
        let control = self.new.run(self.venue(Age::New, Age::New)?, Some(&chosen), Reuse::PassOrFailure)?;
        Ok(control.outcomes.passed().next().is_some())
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
        let control = self.new.run(venue, has_passed.then_some(&chosen), Reuse::PassOrFailure)?;
        let control = self.new.complete(venue, control, &suspects)?;
        let is_misled =
            |id: &String| if now.passes(id) { !control.passes(id) } else { said(&control, id) == said(before, id) };
        let misled: Vec<_> = suspects.iter().map(|test| test.id.clone()).filter(is_misled).collect();
        if !has_passed && misled.len() == suspects.len() {
            return Ok(false);
        }
        if !misled.is_empty() {
            self.doubts.push(Doubt::Misled(misled.clone()));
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
        if code == Age::Old {
            self.old_output = log::tail(&log::path(&self.copy.workspace.project, &first.ran.run));
        }
        let (has_hung, first_run) = (first.ran.result == RunResult::TimedOut, first.ran.clone());
        let outcomes = lab.complete(venue, first, &wanted)?;
        let failed: Vec<_> = worth_retrying(&outcomes)
            .filter(|test| !has_hung && own.passes(&test.id) && now.passes(&test.id))
            .cloned()
            .collect();
        let flaky = lab.flaky_among(venue, &failed, &first_run)?;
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
            self.doubts.push(Doubt::OtherCode);
            self.sighted.ran_other_code = true;
            self.copy.forget_results();
        }
        Ok(())
    }

    /// What a test said without the change. Where the runner gave it no message, the command's output stands in.
    pub fn failure_without(&self, id: &str) -> String {
        let Sighted { before, now, on_old_code, .. } = &self.sighted;
        let file = now.0.get(id).and_then(|test| test.file.as_ref());
        let is_its_file = |test: &&TestResult| {
            test.outcome == TestOutcome::DidNotLoad && (test.file.as_ref() == file || id.starts_with(&test.id))
        };
        let failed = || on_old_code.failed().chain(before.failed()).filter(|test| !test.message.is_empty());
        let said = failed().find(|test| test.id == id).or_else(|| failed().find(is_its_file));
        let said = said.map_or_else(|| self.old_output.join("\n"), |test| test.message.clone());
        said.replace(&format!("{}/", self.copy.workspace.project.root.display()), "")
    }

    /// The tests that ran and failed, and that the work wrote or changed. Where the command is the one test, nothing
    /// says which files are its text.
    pub fn written(&self) -> Vec<String> {
        let Sighted { before, now, on_new_code, flaky, .. } = &self.sighted;
        let (unloaded, is_compared) =
            (before.unloaded(), !self.doubts.contains(&Doubt::NoCopy) || !before.0.is_empty());
        let is_written = |test: &&TestResult| match self.new.lone_test {
            Some(_) => {
                !before.fails(&test.id) || self.sighted.ran_other_code || self.difference.test_files().next().is_some()
            }
            None => {
                (is_compared && before.of(&test.id).is_none() && !unloaded.holds(test))
                    || on_new_code.passes(&test.id)
                    || self.difference.nearness(test) == Nearness::InItsText
            }
        };
        worth_retrying(now)
            .filter(|test| !flaky.contains(&test.id))
            .filter(is_written)
            .map(|test| test.id.clone())
            .collect()
    }
}
