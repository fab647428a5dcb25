//! Where each requirement stands, by its scenarios' tests.

use serde::Serialize;

use super::results::{Results, TestState};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::Problem,
        text,
        words::{Language, Words},
    },
    formats::{
        acceptance::Need,
        spec::{Links, Passage, Requirement, TestLink},
    },
};

/// From the best to the worst. A requirement stands as its worst scenario does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum SpecStatus {
    Proved,
    Manual,
    Untested,
    Failing,
}

impl SpecStatus {
    pub const ALL: [Self; 4] = [Self::Proved, Self::Failing, Self::Untested, Self::Manual];
}

#[derive(Debug, Serialize)]
pub struct RequirementView {
    pub capability: String,
    pub name: String,
    pub status: SpecStatus,
    /// The change that wrote its statement, if steprail merged that.
    pub change: Option<String>,
    pub text: String,
    pub scenarios: Vec<ScenarioStanding>,
}

#[derive(Debug, Serialize)]
pub struct ScenarioStanding {
    pub name: String,
    pub status: SpecStatus,
    pub change: Option<String>,
    pub text: String,
    pub tests: Vec<LinkedTest>,
    /// Its text has changed since its tests were linked, so they no longer prove it.
    pub edited: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LinkedTest {
    pub id: String,
    pub state: TestState,
    /// The id in the link, where the test has moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
}

impl LinkedTest {
    pub fn is_failing(&self) -> bool {
        !matches!(self.state, TestState::Passed | TestState::NotRun)
    }
}

impl Words {
    pub fn standing(&self, standing: SpecStatus) -> &'static str {
        match standing {
            SpecStatus::Proved => self.spec_proved,
            SpecStatus::Manual => self.spec_manual,
            SpecStatus::Untested => self.spec_untested,
            SpecStatus::Failing => self.spec_failing,
        }
    }

    pub fn test_state(&self, state: TestState) -> &'static str {
        match state {
            TestState::Passed => self.linked_passes,
            TestState::Failed => self.linked_fails,
            TestState::Skipped => self.linked_skipped,
            TestState::Gone => self.linked_gone,
            TestState::NotRun => self.linked_not_run,
        }
    }
}

fn credited(link: Option<&TestLink>) -> Option<String> {
    link.map(|link| link.change.clone()).filter(|change| !change.is_empty())
}

fn by_tests(tests: &[LinkedTest], edited: bool) -> SpecStatus {
    match () {
        () if tests.iter().any(LinkedTest::is_failing) => SpecStatus::Failing,
        () if edited => SpecStatus::Untested,
        () => SpecStatus::Proved,
    }
}

fn worst(scenarios: &[ScenarioStanding]) -> SpecStatus {
    scenarios.iter().map(|scenario| scenario.status).max().unwrap_or(SpecStatus::Untested)
}

impl ScenarioStanding {
    fn of(scenario: &Passage, link: Option<&TestLink>, results: &Results) -> Self {
        let test = |link: &TestLink, linked: &String| {
            let (id, state) = results.state(link, linked);
            LinkedTest { id: id.to_owned(), state, moved_from: (id != linked).then(|| linked.clone()) }
        };
        let tests: Vec<_> = link.map_or_default(|link| link.tests.iter().map(|id| test(link, id)).collect());
        let edited = link.is_some_and(|link| (link.manual || !tests.is_empty()) && link.text != scenario.key());
        let is_marked = || scenario.text().contains('[') && scenario.criterion().need == Need::Manual;
        let status = match () {
            () if !tests.is_empty() => by_tests(&tests, edited),
            () if edited => SpecStatus::Untested,
            () if link.is_some_and(|link| link.manual) || is_marked() => SpecStatus::Manual,
            () => SpecStatus::Untested,
        };
        Self { name: scenario.name.clone(), status, change: credited(link), text: shown(scenario), tests, edited }
    }
}

fn shown(passage: &Passage) -> String {
    let text = passage.body.trim();
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.to_owned() }
}

impl RequirementView {
    pub fn of(capability: &str, requirement: &Requirement, links: &Links, results: &Results) -> Self {
        let name = requirement.name();
        let scenario = |it: &Passage| ScenarioStanding::of(it, links.get(name, &it.name), results);
        let scenarios: Vec<_> = requirement.scenarios.iter().map(scenario).collect();
        Self {
            capability: capability.to_owned(),
            name: name.to_owned(),
            status: worst(&scenarios),
            change: credited(links.get(name, "")),
            text: shown(&requirement.head),
            scenarios,
        }
    }

    pub fn lacks_a_test(&self) -> bool {
        self.scenarios.iter().flat_map(|scenario| &scenario.tests).any(|test| test.state == TestState::Gone)
    }

    /// For results that are older than the links, and may lack a test just because it is newer.
    pub fn excuse_absent_tests(&mut self) {
        for scenario in self.scenarios.iter_mut().filter(|scenario| !scenario.tests.is_empty()) {
            scenario
                .tests
                .iter_mut()
                .filter(|it| it.state == TestState::Gone)
                .for_each(|it| it.state = TestState::NotRun);
            scenario.status = by_tests(&scenario.tests, scenario.edited);
        }
        self.status = worst(&self.scenarios);
    }

    /// One for each scenario with a test that `counts`, and that fails, is skipped or is gone.
    pub fn failures(&self, counts: impl Fn(&LinkedTest) -> bool) -> Vec<Problem> {
        let failure = |scenario: &ScenarioStanding| {
            let failing: Vec<_> = scenario.tests.iter().filter(|it| it.is_failing() && counts(it)).collect();
            let name = text::line(&format!("{}/{}/{}", self.capability, self.name, scenario.name), 400);
            let link = Invocation::of("spec").word("link").word(&name).blank("test");
            let fix = match failing.first()?.state {
                TestState::Failed => {
                    "Mend the code. If the scenario no longer holds, modify its requirement in a change.".into()
                }
                _ => say!("Bring the test back, remove the scenario in a change, or link another: `{0}`", link),
            };
            let said = failing.iter().map(|it| format!("{} {}", it.id, Language::En.words().test_state(it.state)));
            Some(Problem::new(
                Code::SpecFailing,
                format!("{name}: {}", text::listed(&said.collect::<Vec<_>>(), 5)),
                fix,
            ))
        };
        self.scenarios.iter().filter_map(failure).collect()
    }
}
