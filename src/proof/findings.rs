//! What each test turns out to be, given its outcomes on the four trees. Nothing here runs anything.

use indexmap::{IndexMap, IndexSet};

use crate::{
    model::Findings,
    run::runners::{TestOutcome, TestResult},
};

/// The results from one tree, by id.
#[derive(Debug, Clone, Default)]
pub struct Outcomes(pub IndexMap<String, TestResult>);

impl Outcomes {
    pub fn of(&self, id: &str) -> Option<TestOutcome> {
        self.0.get(id).map(|test| test.outcome)
    }

    pub fn passes(&self, id: &str) -> bool {
        self.of(id) == Some(TestOutcome::Passed)
    }

    pub fn fails(&self, id: &str) -> bool {
        self.of(id).is_some_and(TestOutcome::is_failure)
    }

    pub fn passed(&self) -> impl Iterator<Item = &TestResult> {
        self.0.values().filter(|test| test.outcome == TestOutcome::Passed)
    }

    pub fn failed(&self) -> impl Iterator<Item = &TestResult> {
        self.0.values().filter(|test| test.outcome.is_failure())
    }

    /// The files and packages that did not load. Each stands for all of its tests.
    pub fn unloaded(&self) -> Unloaded {
        let all = self.0.values().filter(|test| test.outcome == TestOutcome::DidNotLoad);
        Unloaded(all.map(|whole| (format!("{}::", whole.id), whole.file.clone())).collect())
    }
}

pub struct Unloaded(Vec<(String, Option<String>)>);

impl Unloaded {
    pub fn holds(&self, test: &TestResult) -> bool {
        self.0.iter().any(|(prefix, file)| test.id.starts_with(prefix) || (file.is_some() && *file == test.file))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<TestResult> for Outcomes {
    fn from_iter<T: IntoIterator<Item = TestResult>>(tests: T) -> Self {
        Self(tests.into_iter().map(|test| (test.id.clone(), test)).collect())
    }
}

/// All that was seen of one suite.
#[derive(Debug, Default)]
pub struct Sighted {
    pub before: Outcomes,
    pub now: Outcomes,
    /// New tests on the old code, and old tests on the new. They hold only the test files that differ.
    pub on_old_code: Outcomes,
    pub on_new_code: Outcomes,
    pub flaky: IndexSet<String>,
    /// Tests that fail in a copy whatever the code.
    pub misled: IndexSet<String>,
    /// The copy ran the work tree's code and not its own, so `before` says only which tests there were.
    pub ran_other_code: bool,
}

/// How near the work came to a test.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Elsewhere,
    InItsFile,
    InItsText,
}

fn ids<'a>(tests: impl IntoIterator<Item = &'a TestResult>) -> Vec<String> {
    let mut ids: Vec<_> = tests.into_iter().map(|test| test.id.clone()).collect();
    ids.sort();
    ids
}

/// One load error takes down tests that have nothing to do with it. These are the ones that the work came nearest to.
fn nearest(tests: Vec<&TestResult>, nearness: impl Fn(&TestResult) -> Nearness) -> Vec<&TestResult> {
    let ranked: Vec<_> = tests.into_iter().map(|test| (nearness(test), test)).collect();
    let most = ranked.iter().map(|(rank, _)| *rank).max();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == most).map(|(_, test)| test).collect()
}

impl Sighted {
    fn is_believed(&self, test: &TestResult) -> bool {
        !self.ran_other_code && !self.flaky.contains(&test.id) && !self.misled.contains(&test.id)
    }

    fn without_the_change(&self, test: &TestResult) -> Option<TestOutcome> {
        self.on_old_code.of(&test.id).or_else(|| self.before.of(&test.id)).filter(|_| self.is_believed(test))
    }

    pub fn findings(&self, nearness: impl Fn(&TestResult) -> Nearness) -> Findings {
        let Self { before, now, flaky, .. } = self;
        let on_new_code = if self.ran_other_code { before } else { &self.on_new_code };
        let was = |outcomes: &'static [TestOutcome]| {
            now.passed().filter(move |test| self.without_the_change(test).is_some_and(|then| outcomes.contains(&then)))
        };
        let has_passed = now.passed().next().is_some() || now.failed().any(|test| flaky.contains(&test.id));
        let (already_failing, broken): (Vec<_>, Vec<_>) = now
            .failed()
            .filter(|test| !flaky.contains(&test.id))
            .partition(|test| has_passed && self.is_believed(test) && before.fails(&test.id));
        let may_have_passed = |test: &&TestResult| {
            test.outcome == TestOutcome::Passed
                || flaky.contains(&test.id)
                || (self.ran_other_code && test.outcome.is_failure() && test.outcome != TestOutcome::DidNotLoad)
        };
        let kept = || before.0.values().filter(may_have_passed);
        let (unloaded, failed): (Vec<_>, Vec<_>) = kept()
            .filter(|test| now.passes(&test.id) && on_new_code.fails(&test.id) && !flaky.contains(&test.id))
            .partition(|test| on_new_code.of(&test.id) == Some(TestOutcome::DidNotLoad));
        let unloaded_now = now.unloaded();
        let is_missed = |test: &&TestResult| !now.passes(&test.id) && !now.fails(&test.id) && !unloaded_now.holds(test);
        let is_gone = |test: &TestResult| now.of(&test.id).is_none();
        let is_new = |test: &TestResult| before.of(&test.id).is_none();
        let are_replaced =
            now.passed().filter(|test| is_new(test)).count() >= kept().filter(|test| is_gone(test)).count();
        let (moved, lost): (Vec<_>, Vec<_>) =
            kept().filter(is_missed).partition(|test| are_replaced && is_gone(test) && on_new_code.passes(&test.id));
        Findings {
            shown: ids(was(&[TestOutcome::Failed, TestOutcome::Errored])),
            shown_by_load_error: ids(nearest(was(&[TestOutcome::DidNotLoad]).collect(), |test| {
                if is_new(test) { Nearness::InItsText } else { nearness(test) }
            })),
            broken: ids(broken),
            already_failing: ids(already_failing),
            flaky: flaky.iter().cloned().collect(),
            rewritten: ids(failed.into_iter().chain(nearest(unloaded, &nearness))),
            lost: ids(lost),
            moved: ids(moved),
        }
    }
}
