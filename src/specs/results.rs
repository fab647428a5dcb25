//! What a run says of the tests that scenarios are linked to.

use std::{collections::HashMap, sync::OnceLock};

use serde::Serialize;

use crate::{
    base::project::Project,
    formats::spec::TestLink,
    proof::SuiteRun,
    run::runners::{TestOutcome, TestResult},
};

/// A name that more tests share says nothing of where one has gone.
const MOST_NAMESAKES: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TestState {
    Passed,
    Failed,
    Skipped,
    Gone,
    /// No run in this clone has had the chance to see it.
    NotRun,
}

#[derive(Default)]
pub struct Results {
    pub tests: Vec<TestResult>,
    by_id: HashMap<String, usize>,
    /// Needed only when a test is missing, or is being linked.
    by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

/// Its name with any parameters, and without its file, module, class or groups.
fn own_name(id: &str) -> String {
    let test = TestResult::new(id.to_owned(), None, TestOutcome::Passed);
    [test.written_name(), &id[test.family().len()..]].concat()
}

impl Results {
    pub fn of(project: &Project, runs: &[SuiteRun]) -> Self {
        let tests: Vec<_> = runs.iter().flat_map(|run| run.tests(project)).collect();
        let by_id = tests.iter().map(|test| test.id.clone()).zip(0..).collect();
        Self { tests, by_id, by_name: OnceLock::new() }
    }

    fn called_like(&self, id: &str) -> impl Iterator<Item = &TestResult> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            self.tests.iter().zip(0..).for_each(|(test, at)| by_name.entry(own_name(&test.id)).or_default().push(at));
            by_name
        });
        by_name.get(&own_name(id)).into_iter().flatten().map(|&at| &self.tests[at])
    }

    pub fn namesakes(&self, ids: &[String]) -> Vec<String> {
        let others = ids.iter().flat_map(|id| self.called_like(id)).filter(|test| !ids.contains(&test.id));
        others.take(MOST_NAMESAKES).map(|test| test.id.clone()).collect()
    }

    /// The test of that id, or else the one test of its name that was not there when the link was made.
    pub fn find(&self, link: &TestLink, id: &str) -> Option<&TestResult> {
        self.by_id.get(id).map(|&at| &self.tests[at]).or_else(|| {
            let is_new = |test: &&TestResult| !link.namesakes.contains(&test.id) && !link.tests.contains(&test.id);
            let [moved] = self.called_like(id).filter(is_new).collect::<Vec<_>>()[..] else { return None };
            (link.namesakes.len() < MOST_NAMESAKES).then_some(moved)
        })
    }

    /// With the id that the test has now.
    pub fn state<'a>(&'a self, link: &TestLink, id: &'a str) -> (&'a str, TestState) {
        let is_in_unloaded = || {
            let whole = id.split_once("::").and_then(|(file, _)| self.by_id.get(file));
            whole.is_some_and(|&at| self.tests[at].outcome == TestOutcome::DidNotLoad)
        };
        match self.find(link, id) {
            Some(test) if test.outcome == TestOutcome::Passed => (&test.id, TestState::Passed),
            Some(test) if test.outcome.is_failure() => (&test.id, TestState::Failed),
            Some(test) => (&test.id, TestState::Skipped),
            None if is_in_unloaded() => (id, TestState::Failed),
            None => (id, TestState::Gone),
        }
    }
}
