//! The scenarios of the living spec that the audited work has left without a passing test.

use std::collections::HashSet;

use anyhow::Result;

use crate::{
    base::{files, problem::Problem, project::Project},
    engine::views::spec::SpecView,
    formats::spec::{Links, SpecFolder},
    model::{Findings, Tree},
    proof::SuiteRun,
    run::tree::WorkTree,
    store::Change,
};

/// Those whose tests the branch broke, lost or moved, and those that it linked.
pub fn of_branch(
    project: &Project,
    runs: &[SuiteRun],
    found: &Findings,
    (work, base): (&WorkTree, &Tree),
    waived: &HashSet<&String>,
) -> Result<Vec<Problem>> {
    let (view, living, committed) =
        (SpecView::after(project, runs), SpecFolder::living(project), work.committed(base)?);
    let touched: HashSet<_> = found.broken.iter().chain(&found.lost).chain(&found.moved).collect();
    let mut failures = Vec::new();
    for requirement in view.requirements.iter().filter(|_| !runs.is_empty()) {
        let was_linked = |id: &String| {
            let path = files::slashed(living.links_file(&requirement.capability).strip_prefix(&project.root).ok()?);
            let (bytes, _) = committed.content(&work.in_repository(&path))?;
            let links = Links::parse(&files::decode(&bytes, &path).ok()?, &path).ok()?;
            links.iter().any(|link| link.tests.contains(id)).then_some(())
        };
        failures.extend(requirement.failures(|test| {
            let is_excused = waived.contains(&test.id) || found.flaky.contains(&test.id);
            !is_excused
                && (touched.contains(&test.id) || was_linked(test.moved_from.as_ref().unwrap_or(&test.id)).is_none())
        }));
    }
    Ok([view.failures, failures].concat())
}

/// Those whose tests the change rewrote, lost or moved. The tests of its own items are audited as such.
pub fn of_change(change: &Change, runs: &[SuiteRun], flaky: &[String]) -> Vec<Problem> {
    let state = &change.state.proof;
    let touched = state.comparison.iter().flat_map(|then| then.tests.changed().chain(&then.tests.moved));
    let touched: HashSet<_> = touched.filter(|id| !state.waived.contains(*id) && !flaky.contains(id)).collect();
    if touched.is_empty() {
        return Vec::new();
    }
    let all = SpecView::after(&change.workspace.project, runs).requirements;
    all.iter().flat_map(|requirement| requirement.failures(|test| touched.contains(&test.id))).collect()
}
