//! Getting one suite's outcomes on one tree, whole or for chosen tests.

use anyhow::Result;
use git2::Oid;
use indexmap::IndexSet;

use super::findings::Outcomes;
use crate::{
    formats::config::{Command, Purpose},
    run::{
        Checkout, Job, Ran, Reuse, RunResult,
        copy::TreeCopy,
        results,
        runners::{Chosen, TestOutcome, TestResult},
    },
    store::Workspace,
};

/// How often a run that ended early is followed by one of the tests that it did not reach.
const FOLLOW_UPS: usize = 5;
/// More are not named on a command line.
const MOST_NAMED: usize = 200;
/// How many tests are tried one by one to find those that hang.
const MOST_WAITED_FOR: usize = 8;

#[derive(Clone, Copy)]
pub enum Venue<'a> {
    WorkTree,
    Copy(&'a TreeCopy<'a>, Oid),
}

pub struct Trial {
    pub ran: Ran,
    pub outcomes: Outcomes,
}

#[derive(Clone)]
pub struct Lab<'a> {
    pub workspace: &'a Workspace,
    pub name: &'a str,
    pub command: Command,
    pub args: &'a [String],
    /// The id of the one test, where the command's results cannot be read.
    pub lone_test: Option<String>,
}

pub fn files_of<'a>(tests: impl IntoIterator<Item = &'a TestResult>) -> Option<Vec<String>> {
    let files: Option<IndexSet<_>> = tests.into_iter().map(|test| test.file.clone()).collect();
    Some(files?.into_iter().collect())
}

impl Lab<'_> {
    pub fn job(&self, reuse: Reuse) -> Job<'_> {
        Job { name: self.name, command: &self.command, args: self.args, reuse }
    }

    pub fn read(&self, workspace: &Workspace, ran: Ran) -> Trial {
        let mut trial = Trial { outcomes: results::tests(&workspace.project, &ran.key).into_iter().collect(), ran };
        self.stand_in(&mut trial);
        trial
    }

    /// Makes the command itself the test, in a suite of one.
    pub fn stand_in(&self, trial: &mut Trial) {
        if let Some(id) = &self.lone_test {
            trial.outcomes = [trial.ran.as_test(id.clone())].into_iter().collect();
        }
    }

    pub fn run(&self, venue: Venue, chosen: Option<&Chosen>, reuse: Reuse) -> Result<Trial> {
        let chosen = chosen.filter(|chosen| {
            self.lone_test.is_none() && self.args.is_empty() && chosen.tests.len() + chosen.files.len() <= MOST_NAMED
        });
        let run = |checkout: &mut Checkout| match chosen {
            Some(chosen) => checkout.run_chosen(self.job(reuse), chosen),
            None => checkout.run(self.job(reuse)),
        };
        let Venue::Copy(copy, commit) = venue else {
            return Ok(self.read(self.workspace, Checkout::new(self.workspace).steadily(run)?));
        };
        let mut checkout = copy.show(commit)?;
        if let Some((name, commands)) = self.workspace.config.command_for(Purpose::Prepare) {
            for command in commands {
                // An old tree that cannot be prepared shows that when its tests run.
                checkout.run(Job { name, command, args: &[], reuse: Reuse::Never })?;
            }
            checkout = copy.show_as_it_is();
        }
        Ok(self.read(&copy.workspace, run(&mut checkout)?))
    }

    /// Runs these failures once more, and gives those that pass. A second try that is on record is not made again.
    pub fn flaky_among(&self, venue: Venue, failed: &[TestResult], first: &Ran) -> Result<Vec<String>> {
        if failed.is_empty() {
            return Ok(Vec::new());
        }
        let chosen = Chosen { tests: failed, files: &[] };
        let mut again = self.run(venue, Some(&chosen), Reuse::PassOrFailure)?;
        if again.ran.key == first.key {
            again = self.run(venue, Some(&chosen), Reuse::PassOrSecondFailure)?;
        }
        Ok(failed
            .iter()
            .map(|test| test.id.clone())
            .filter(|id| again.outcomes.passes(id) || again.ran.flaky.contains(id))
            .collect())
    }

    /// Follows a run up until each wanted test has an outcome. A load error, a crash or a hang hides the tests after it.
    pub fn complete(&self, venue: Venue, first: Trial, wanted: &[TestResult]) -> Result<Outcomes> {
        let (mut all, mut last, mut missing) = (Outcomes::default(), first, wanted.to_vec());
        for round in 0..=FOLLOW_UPS {
            let (unloaded, count) = (last.outcomes.unloaded(), missing.len());
            let has_not_started = (last.outcomes.0.is_empty() && round == 0) || !unloaded.is_empty();
            for (id, test) in last.outcomes.0 {
                all.0.entry(id).or_insert(test);
            }
            missing.retain(|test| all.of(&test.id).is_none());
            settle(&mut all, missing.extract_if(.., |test| unloaded.holds(test)), TestOutcome::DidNotLoad);
            let is_stuck = missing.len() == count && (round > 0 || unloaded.is_empty());
            match last.ran.result {
                _ if missing.is_empty() => break,
                RunResult::TimedOut => return self.with_hangs(venue, all, missing),
                RunResult::Failed if !is_stuck && round < FOLLOW_UPS => {}
                RunResult::Failed | RunResult::DidNotRun if has_not_started => {
                    settle(&mut all, missing, TestOutcome::DidNotLoad);
                    break;
                }
                _ => break,
            }
            let files = files_of(&missing).filter(|_| !unloaded.is_empty());
            let chosen =
                files.as_ref().map_or(Chosen { tests: &missing, files: &[] }, |files| Chosen { tests: &[], files });
            last = self.run(venue, Some(&chosen), Reuse::PassOrFailure)?;
        }
        Ok(all)
    }

    /// A test that does not end when it runs alone has failed. The last of those wanted are the likeliest.
    fn with_hangs(&self, venue: Venue, mut all: Outcomes, missing: Vec<TestResult>) -> Result<Outcomes> {
        let is_only_one = missing.len() == 1;
        for test in missing.into_iter().rev().take(MOST_WAITED_FOR) {
            let alone = Chosen { tests: std::slice::from_ref(&test), files: &[] };
            let trial = (!is_only_one).then(|| self.run(venue, Some(&alone), Reuse::PassOrFailure)).transpose()?;
            let ended = trial.filter(|trial| trial.ran.result != RunResult::TimedOut);
            if let Some(outcome) = ended.map_or(Some(TestOutcome::Failed), |trial| trial.outcomes.of(&test.id)) {
                settle(&mut all, [test], outcome);
            }
        }
        Ok(all)
    }
}

fn settle(all: &mut Outcomes, tests: impl IntoIterator<Item = TestResult>, outcome: TestOutcome) {
    all.0.extend(tests.into_iter().map(|test| (test.id.clone(), TestResult { outcome, ..test })));
}
