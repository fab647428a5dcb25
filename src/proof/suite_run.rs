//! One suite's run on the work tree, as the comparison names its tests.

use crate::{
    base::{problem::Problem, project::Project},
    formats::config::Command,
    model::Run,
    run::{Ran, RunResult, results, runners::TestResult},
};

#[derive(Debug, Clone)]
pub struct SuiteRun {
    pub command: Command,
    pub args: Vec<String>,
    /// What its ids begin with, where the project has several suites.
    pub prefix: String,
    pub ran: Ran,
}

impl SuiteRun {
    pub fn of(command: &Command, suites: usize, ran: Ran) -> Self {
        let prefix = if suites > 1 { command.prefix() } else { String::new() };
        Self { command: command.clone(), args: Vec::new(), prefix, ran }
    }

    /// Each suite's last whole run, whatever the tree was.
    pub fn latest(project: &Project, suites: &[Command]) -> Vec<Self> {
        suites
            .iter()
            .filter_map(|command| Some(Self::of(command, suites.len(), results::latest(project, command)?)))
            .collect()
    }

    /// The id of the command itself, for when no test's result explains it.
    pub fn id(&self) -> String {
        [&*self.prefix, &self.ran.run.command].concat()
    }

    pub fn has_ended(&self) -> bool {
        ![RunResult::DidNotRun, RunResult::TimedOut, RunResult::Watching].contains(&self.ran.result)
    }

    pub fn is_unread(&self) -> bool {
        self.ran.run.tests.is_none()
    }

    pub fn tests(&self, project: &Project) -> Vec<TestResult> {
        if self.is_unread() {
            return vec![self.ran.as_test(self.id())];
        }
        let mut all = results::tests(project, &self.ran.key);
        for test in &mut all {
            test.id.insert_str(0, &self.prefix);
        }
        all
    }

    /// The run as if only those tests had failed, if any of them did.
    pub fn narrowed_to(&self, project: &Project, ids: &[String]) -> Option<Ran> {
        if ids.is_empty() || ids.contains(&self.id()) {
            return ids.first().map(|_| self.ran.clone().narrowed_to(Vec::new()));
        }
        let is_meant = |test: &TestResult| ids.iter().any(|id| id.strip_prefix(&self.prefix) == Some(&test.id));
        let mut failures = results::tests(project, &self.ran.key);
        failures.retain(|test| test.outcome.is_failure() && is_meant(test));
        (!failures.is_empty()).then(|| self.ran.clone().narrowed_to(failures))
    }

    /// All of them as one piece of evidence.
    pub fn evidence(all: &[Self]) -> Option<Run> {
        all.iter().map(|run| run.ran.run.clone()).reduce(Run::and)
    }

    /// Why each suite that has one of these tests is refused.
    pub fn refusals(all: &[Self], project: &Project, name: &str, broken: &[String]) -> Vec<Problem> {
        all.iter().filter_map(|run| Some(run.narrowed_to(project, broken)?.problem(project, name))).collect()
    }
}
