//! Checking the living spec against the tests, and linking the two by hand.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::{
    base::{code::Code, problem::fail, project::Project, text},
    checks::{self, picking},
    engine::{notice::Notice, prove, views::spec::SpecView},
    formats::{
        config::TEST,
        spec::{Links, SpecFolder, TestLink},
    },
    proof::SuiteRun,
    run::{Checkout, Job, Reuse, runners::TestOutcome},
    specs::{
        backing, finding, following,
        results::Results,
        saving::{self, Revision},
    },
    store::Workspace,
};

/// What `spec check` found.
#[derive(Debug, serde::Serialize)]
pub struct SpecCheck(pub SpecView);

/// Each suite, whole. One that could not run to its end says nothing of any test.
fn run(workspace: &Workspace, checkout: &mut Checkout) -> Result<Vec<SuiteRun>> {
    let suites = prove::suites(workspace).ok_or_else(|| checks::not_configured(workspace, TEST))?;
    let runs = checkout.steadily(|checkout| {
        let job = |command| Job { name: TEST, command, args: &[], reuse: Reuse::Pass };
        suites.iter().map(|it| Ok(SuiteRun::of(it, suites.len(), checkout.run(job(it))?))).collect::<Result<Vec<_>>>()
    })?;
    match runs.iter().find(|run| !run.has_ended()) {
        Some(run) => Err(run.ran.problem(&workspace.project, TEST).into()),
        None => Ok(runs),
    }
}

fn save(project: &Project, all: &[(String, Links)], checkout: &mut Checkout) -> Result<()> {
    let living = SpecFolder::living(project);
    let revisions: Vec<_> = all.iter().map(|(capability, links)| Revision { capability, file: None, links }).collect();
    let all = saving::replacements(&living, &revisions)?;
    checkout.writing(&living.0, || saving::save(&living, &all, &project.runtime("merging")))
}

pub fn check(workspace: &Workspace) -> Result<SpecCheck> {
    let (project, checkout) = (&workspace.project, &mut Checkout::new(workspace));
    let living = SpecFolder::living(project);
    let has_tests = backing::links(&living)?.iter().flat_map(|(_, links)| links.iter()).any(|it| !it.tests.is_empty());
    let runs = if has_tests { run(workspace, checkout)? } else { Vec::new() };
    let mut view = SpecView::after(project, &runs);
    view.failures.extend(view.requirements.iter().flat_map(|requirement| requirement.failures(|_| true)));
    let tests = view.requirements.iter().flat_map(|it| &it.scenarios).flat_map(|scenario| &scenario.tests);
    if tests.into_iter().any(|test| test.moved_from.is_some()) {
        let _lock = project.lock()?;
        save(project, &following::followed(&living, &Results::of(project, &runs), &BTreeMap::new())?, checkout)?;
    }
    Ok(SpecCheck(view))
}

/// The tests take the place of any that the scenario had. With none, it is one for a person to check.
pub fn link(workspace: &Workspace, typed: &str, names: &[String]) -> Result<Notice> {
    let (project, checkout) = (&workspace.project, &mut Checkout::new(workspace));
    let (living, mut all) = (SpecFolder::living(project), Vec::new());
    for (capability, requirement) in finding::requirements(&living)? {
        for scenario in &requirement.scenarios {
            let names = vec![capability.clone(), requirement.name().to_owned(), scenario.name.clone()];
            all.push((names, (capability.clone(), TestLink::to(&requirement, Some(scenario)))));
        }
    }
    let (capability, link) = finding::one("scenario", typed, all)?;
    let results = if names.is_empty() { Results::default() } else { Results::of(project, &run(workspace, checkout)?) };
    let mut tests = indexmap::IndexSet::new();
    for name in names {
        let picked = picking::pick(&results.tests, name)?;
        let passing: Vec<_> = picked.iter().filter(|test| test.outcome == TestOutcome::Passed).collect();
        if passing.is_empty() || picked.iter().any(|test| test.outcome.is_failure()) {
            let message = format!("{} does not pass, so it backs nothing", text::line(name, 120));
            return fail(Code::SpecFailing, message, "Make it pass, or name another.");
        }
        tests.extend(passing.iter().map(|test| test.id.clone()));
    }
    let (tests, _lock) = (Vec::from_iter(tests), project.lock()?);
    let name = text::line(&format!("{capability}/{}/{}", link.requirement, link.scenario), 400);
    let mut links = living.links(&capability)?.aligned(&living.read(&capability)?.unwrap_or_default());
    let change = links.get(&link.requirement, &link.scenario).map_or_default(|old| old.change.clone());
    let (namesakes, manual) = (results.namesakes(&tests), tests.is_empty());
    links.put(TestLink { tests: tests.clone(), manual, change, namesakes, ..link });
    save(project, &[(capability, links)], checkout)?;
    let said = if manual {
        "is for a person to check".to_owned()
    } else {
        format!("is backed by {}", text::listed(&tests, 5))
    };
    Ok(Notice::new(format!("✓ {name} {said}.")).with("scenario", name).with("tests", tests))
}
