//! Which tests back each scenario of a capability, and which change made it.
//!
//! Each is a line of its own, sorted, with a blank line between two, so that git merges edits to neighbours.

use std::{collections::BTreeMap, fmt};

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

/// By requirement, then by scenario.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Links(BTreeMap<String, BTreeMap<String, TestLink>>);

impl TestLink {
    pub fn to(requirement: &Requirement, scenario: Option<&Passage>) -> Self {
        Self {
            requirement: requirement.name().to_owned(),
            scenario: scenario.map(|scenario| scenario.name.clone()).unwrap_or_default(),
            text: scenario.unwrap_or(&requirement.head).key(),
            ..Self::default()
        }
    }
}

impl Links {
    /// Where a merge has kept two lines for one scenario, it has the tests of both.
    pub fn parse(source: &str, file: &str) -> Result<Self> {
        let mut links = Self::default();
        for (line, number) in source.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let Ok(mut link) = serde_json::from_str::<TestLink>(line) else {
                let fix = "Restore the line from git, or delete it. After a merge, delete only the conflict markers.";
                return fail(Code::BadSpec, format!("{file}:{number}: this is no link"), fix);
            };
            if let Some(twin) = links.get(&link.requirement, &link.scenario) {
                link.tests.retain(|test| !twin.tests.contains(test));
                link.tests.splice(..0, twin.tests.iter().cloned());
            }
            links.put(link);
        }
        Ok(links)
    }

    pub fn get(&self, requirement: &str, scenario: &str) -> Option<&TestLink> {
        self.0.get(requirement)?.get(scenario)
    }

    pub fn put(&mut self, link: TestLink) {
        self.0.entry(link.requirement.clone()).or_default().insert(link.scenario.clone(), link);
    }

    pub fn iter(&self) -> impl Iterator<Item = &TestLink> {
        self.0.values().flat_map(BTreeMap::values)
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        for link in self.0.remove(from).into_iter().flat_map(BTreeMap::into_values) {
            self.put(TestLink { requirement: to.to_owned(), ..link });
        }
    }

    /// Those that belong to something in the file. One whose scenario or requirement was renamed goes by its text.
    pub fn aligned(mut self, file: &SpecFile) -> Self {
        let (mut aligned, mut unlinked) = (Self::default(), Vec::new());
        for requirement in file.requirements() {
            for scenario in [None].into_iter().chain(requirement.scenarios.iter().map(Some)) {
                let own = self.0.get_mut(requirement.name());
                match own.and_then(|own| own.remove(scenario.map_or("", |scenario| &scenario.name))) {
                    Some(link) => aligned.put(link),
                    None => unlinked.push((requirement, scenario)),
                }
            }
        }
        for orphan in self.iter() {
            let is_heir = |&(requirement, scenario): &(&Requirement, Option<&Passage>)| {
                let is_near = |scenario: &Passage| {
                    is_same_name(requirement.name(), &orphan.requirement) || scenario.name == orphan.scenario
                };
                scenario.map_or(orphan.scenario.is_empty(), is_near)
                    && scenario.unwrap_or(&requirement.head).key() == orphan.text
            };
            if let Some((requirement, scenario)) = unlinked.iter().position(is_heir).map(|at| unlinked.remove(at)) {
                let TestLink { requirement, scenario, .. } = TestLink::to(requirement, scenario);
                aligned.put(TestLink { requirement, scenario, ..orphan.clone() });
            }
        }
        aligned
    }
}

impl fmt::Display for Links {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|link| writeln!(formatter, "{}\n", syntax::json(link)))
    }
}
