//! Which tests back each scenario of a capability, and which change made it.
//!
//! Each is a line of its own, sorted, with a blank line between two, so that git merges edits to neighbours.

use std::{cmp::Ordering, fmt};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    file::SpecFile,
    passage::{Passage, Requirement, is_same_name},
};
use crate::base::{
    code::Code,
    problem::fail,
    syntax::{self, is_default},
};

pub const LINKS: &str = "tests.jsonl";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestLink {
    pub requirement: String,
    /// Empty in the line about the requirement itself.
    #[serde(skip_serializing_if = "is_default")]
    pub scenario: String,
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub manual: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub change: String,
    /// The key of the text that was linked.
    pub text: String,
    /// Other tests that had the same name, and so are not where one of these has moved.
    #[serde(skip_serializing_if = "is_default")]
    pub namesakes: Vec<String>,
    /// The first of the files that the change edited.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
}

/// Sorted by requirement, then by scenario.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Links(Vec<TestLink>);

impl TestLink {
    pub fn to(requirement: &Requirement, scenario: Option<&Passage>) -> Self {
        Self {
            requirement: requirement.name().to_owned(),
            scenario: scenario.map_or_default(|scenario| scenario.name.clone()),
            text: scenario.unwrap_or(&requirement.head).key(),
            ..Self::default()
        }
    }

    fn order(&self, requirement: &str, scenario: &str) -> Ordering {
        // Some processors are slow to compare an empty string's bytes.
        let by_scenario = || match (self.scenario.len(), scenario.len()) {
            (own @ 0, other) | (own, other @ 0) => own.cmp(&other),
            _ => self.scenario.as_str().cmp(scenario),
        };
        self.requirement.as_str().cmp(requirement).then_with(by_scenario)
    }
}

impl Links {
    /// Where a merge has kept two lines for one scenario, it has the tests of both.
    pub fn parse(source: &str, file: impl fmt::Display) -> Result<Self> {
        let mut links = Vec::new();
        for (line, number) in source.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let Ok(link) = serde_json::from_str::<TestLink>(line) else {
                let fix = "Restore the line from git, or delete it. After a merge, delete only the conflict markers.";
                return fail(Code::BadSpec, format!("{file}:{number}: this is no link"), fix);
            };
            links.push(link);
        }
        links.sort_by(|a, b| a.order(&b.requirement, &b.scenario));
        links.dedup_by(|later, kept| {
            let is_twin = later.order(&kept.requirement, &kept.scenario).is_eq();
            if is_twin {
                later.tests.retain(|test| !kept.tests.contains(test));
                later.tests.splice(..0, kept.tests.drain(..));
                std::mem::swap(later, kept);
            }
            is_twin
        });
        Ok(Self(links))
    }

    fn position(&self, requirement: &str, scenario: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|link| link.order(requirement, scenario))
    }

    pub fn get(&self, requirement: &str, scenario: &str) -> Option<&TestLink> {
        self.0.get(self.position(requirement, scenario).ok()?)
    }

    pub fn put(&mut self, link: TestLink) {
        match self.position(&link.requirement, &link.scenario) {
            Ok(at) => self.0[at] = link,
            Err(at) => self.0.insert(at, link),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &TestLink> {
        self.0.iter()
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        for link in self.0.extract_if(.., |link| link.requirement == from).collect::<Vec<_>>() {
            self.put(TestLink { requirement: to.to_owned(), ..link });
        }
    }

    /// Those that belong to something in the file. One whose scenario or requirement was renamed goes by its text.
    pub fn aligned(mut self, file: &SpecFile) -> Self {
        let (mut is_claimed, mut unlinked) = (vec![false; self.0.len()], Vec::new());
        for requirement in file.requirements() {
            for scenario in [None].into_iter().chain(requirement.scenarios.iter().map(Some)) {
                match self.position(requirement.name(), scenario.map_or("", |scenario| &scenario.name)) {
                    Ok(at) if !is_claimed[at] => is_claimed[at] = true,
                    _ => unlinked.push((requirement, scenario)),
                }
            }
        }
        let mut is_claimed = is_claimed.into_iter();
        for orphan in self.0.extract_if(.., |_| is_claimed.next() == Some(false)).collect::<Vec<_>>() {
            let is_heir = |&(requirement, scenario): &(&Requirement, Option<&Passage>)| {
                let is_near = |scenario: &Passage| {
                    is_same_name(requirement.name(), &orphan.requirement) || scenario.name == orphan.scenario
                };
                scenario.map_or(orphan.scenario.is_empty(), is_near)
                    && scenario.unwrap_or(&requirement.head).key() == orphan.text
            };
            if let Some((requirement, scenario)) = unlinked.iter().position(is_heir).map(|at| unlinked.remove(at)) {
                let TestLink { requirement, scenario, .. } = TestLink::to(requirement, scenario);
                self.put(TestLink { requirement, scenario, ..orphan });
            }
        }
        self
    }
}

impl fmt::Display for Links {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|link| writeln!(formatter, "{}\n", syntax::json(link)))
    }
}
