//! Tying acceptance items to tests. Nothing here runs or reads anything.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use super::naming;
use crate::{
    formats::{
        acceptance::{Criterion, Need},
        plan::Task,
    },
    model::{Doubt, Findings, Strength},
    run::runners::{TestOutcome, TestResult},
};

/// The tests that are put forward for one item.
pub type Claim<'a> = Vec<&'a TestResult>;

/// Why an item is not proved.
#[derive(Debug, PartialEq, Eq)]
pub enum Lack {
    Unnamed,
    /// It is manual, and the agent says nothing of it.
    Unaccounted,
    NotPassing(String),
    Flaky(String),
    /// It passes without the change too.
    NotShown(String),
    /// It could not be run without the change.
    Untried(String),
    /// The item at that position has it.
    Taken(String, usize),
}

pub struct Judge<'a> {
    strengths: HashMap<&'a str, Strength>,
    flaky: &'a [String],
    /// Suites of one test, which any number of items may share.
    shared: &'a [String],
    doubts: &'a [Doubt],
}

/// The stems of a text's words, as far as that takes no dictionary.
fn stems(text: &str) -> HashSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    let words = words.filter(|word| word.len() > 2 && !["test", "tests", "the", "and", "add"].contains(&word.as_str()));
    words.map(|word| word.trim_end_matches('s').chars().take(5).collect()).collect()
}

impl<'a> Judge<'a> {
    pub fn new(findings: &'a Findings, shared: &'a [String], doubts: &'a [Doubt]) -> Self {
        let weak = findings.shown_by_load_error.iter().map(|id| (id.as_str(), Strength::ShownByLoadError));
        let strengths = weak.chain(findings.shown.iter().map(|id| (id.as_str(), Strength::Shown))).collect();
        Self { strengths, flaky: &findings.flaky, shared, doubts }
    }

    pub fn is_shared(&self, id: &String) -> bool {
        self.shared.contains(id)
    }

    pub fn are_all_shared(&self, claims: &[Claim]) -> bool {
        claims.iter().all(|claim| !claim.is_empty() && claim.iter().all(|test| self.is_shared(&test.id)))
    }

    fn is_shown(&self, test: &TestResult) -> bool {
        self.strengths.contains_key(test.id.as_str())
    }

    fn is_untried(&self, test: &TestResult) -> bool {
        self.doubts.iter().any(|doubt| doubt.covers(&test.id))
    }

    /// Fills the empty claims with tests that the plan's tasks name: by the words that they share with the item,
    /// and in order where as many are left as there are items.
    pub fn claim_from_plan<'t>(
        &self,
        items: &[Criterion],
        claims: &mut [Claim<'t>],
        tasks: &[Task],
        tests: &'t [TestResult],
    ) {
        let mut seen: HashSet<_> = claims.iter().flatten().map(|test| test.id.as_str()).collect();
        let named = tasks
            .iter()
            .flat_map(|task| naming::named_in(tests, &task.text).into_iter().map(move |claim| (task, claim)));
        let named: Vec<_> = named.filter(|(_, claim)| seen.insert(&claim[0].id)).collect();
        for need in [Need::Shown, Need::Kept] {
            let may_show = |test: &&TestResult| self.is_shown(test) || self.is_untried(test);
            let fits = |claim: &Claim| claim.iter().any(may_show) == (need == Need::Shown);
            let offers: Vec<_> = named.iter().filter(|(_, claim)| fits(claim)).collect();
            let open: Vec<_> = (0..items.len()).filter(|&at| items[at].need == need && claims[at].is_empty()).collect();
            let words: Vec<_> =
                offers.iter().map(|(task, claim)| [claim[0].written_name(), &task.title].map(stems)).collect();
            let mut pairs = Vec::new();
            for (&item, own) in open.iter().map(|item| (item, stems(&items[*item].text))) {
                let likeness = |[name, title]: &[HashSet<String>; 2]| {
                    2 * name.intersection(&own).count() + title.intersection(&own).count()
                };
                pairs.extend(words.iter().enumerate().map(|(offer, words)| (Reverse(likeness(words)), item, offer)));
            }
            pairs.sort_unstable();
            let (needs_likeness, mut taken) = (open.len() != offers.len() && items.len() > 1, HashSet::new());
            for (_, item, offer) in pairs.into_iter().filter(|(likeness, ..)| likeness.0 > 0 || !needs_likeness) {
                if claims[item].is_empty() && taken.insert(offer) {
                    claims[item].clone_from(&offers[offer].1);
                }
            }
        }
    }

    /// Each item's strength with the tests that are its own. Of two items that claim a test, the narrower has it.
    pub fn assign(&self, items: &[Criterion], claims: &[Claim]) -> Vec<Result<(Strength, Vec<String>), Lack>> {
        let mut order: Vec<_> = (0..items.len()).collect();
        order.sort_by_key(|&at| (items[at].need != Need::Shown, claims[at].len()));
        let (mut owners, mut results) = (HashMap::new(), Vec::new());
        for at in order {
            let result = self.judge(items[at].need, &claims[at], &owners);
            if let (Need::Shown, Ok((_, own))) = (items[at].need, &result) {
                owners.extend(own.iter().filter(|id| !self.is_shared(id)).map(|id| (id.clone(), at)));
            }
            results.push((at, result));
        }
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn judge(
        &self,
        need: Need,
        claim: &Claim,
        owners: &HashMap<String, usize>,
    ) -> Result<(Strength, Vec<String>), Lack> {
        if need == Need::Manual {
            return Ok((Strength::Manual, Vec::new()));
        }
        let first = |tests: &[&TestResult]| tests[0].id.clone();
        let steady: Vec<_> = claim.iter().copied().filter(|test| !self.flaky.contains(&test.id)).collect();
        let passing: Vec<_> = steady.iter().copied().filter(|test| test.outcome == TestOutcome::Passed).collect();
        let fitting: Vec<_> =
            passing.iter().copied().filter(|test| need == Need::Kept || self.is_shown(test)).collect();
        let own: Vec<_> = fitting.iter().map(|test| test.id.clone()).filter(|id| !owners.contains_key(id)).collect();
        match steady.iter().find(|test| test.outcome.is_failure()) {
            _ if claim.is_empty() => Err(Lack::Unnamed),
            _ if steady.is_empty() => Err(Lack::Flaky(first(claim))),
            Some(failing) => Err(Lack::NotPassing(failing.id.clone())),
            None if passing.is_empty() => Err(Lack::NotPassing(first(&steady))),
            None if fitting.is_empty() && self.is_untried(passing[0]) => Err(Lack::Untried(first(&passing))),
            None if fitting.is_empty() => Err(Lack::NotShown(first(&passing))),
            None if own.is_empty() => Err(Lack::Taken(first(&fitting), owners[&fitting[0].id])),
            None if need == Need::Kept => Ok((Strength::Kept, own)),
            None if own.iter().any(|id| self.strengths[id.as_str()] == Strength::Shown) => Ok((Strength::Shown, own)),
            None => Ok((Strength::ShownByLoadError, own)),
        }
    }
}
