//! What finishing a step does to the living spec. It comes before the step is saved, and can be done twice.

use anyhow::Result;

use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail, text, words::fill},
    formats::{config::TEST, spec::SpecFolder},
    model::{CheckId, CheckResult},
    proof::{self, SuiteRun, old_tree},
    run::Checkout,
    specs::{
        following,
        proposal::{self, Proposal},
        results::Results,
        saving::{self, Revision},
    },
    store::{Change, Step, deltas},
};

fn latest_runs(change: &Change) -> Vec<SuiteRun> {
    SuiteRun::latest(&change.workspace.project, change.workspace.config.command(TEST).unwrap_or_default())
}

fn save(change: &Change, revisions: &[Revision], checkout: &mut Checkout) -> Result<()> {
    let project = &change.workspace.project;
    let living = SpecFolder::living(project);
    let all = saving::replacements(&living, revisions)?;
    checkout.writing(&living.0, || saving::save(&living, &all, &project.runtime("merging")))
}

/// For a step that is recorded as done. Says what was merged, if anything.
pub fn after(step: Step, checkout: &mut Checkout) -> Result<Option<String>> {
    let (change, id) = (step.change, CheckId::requirements());
    let has_held = step
        .record()
        .into_iter()
        .flat_map(|record| &record.evidence)
        .any(|it| it.check == id && it.result == CheckResult::Passed);
    let Some(rule) = step.definition.requirements_rule().filter(|_| has_held) else { return Ok(None) };
    let mut all = proposal::all(change)?;
    for Proposal { amendment, .. } in &all {
        deltas::pin(change, &amendment.capability, &amendment.delta, &amendment.base)?;
    }
    if !rule.merge {
        return Ok(None);
    }
    if !all.iter().all(Proposal::is_clean) {
        let fix = say!("Send `{0}` again.", Invocation::flagged("done"));
        return fail(Code::Moved, "the living spec changed while the checks ran, so nothing was recorded", fix);
    }
    let project = &change.workspace.project;
    let results = Results::of(project, &latest_runs(change));
    for proposal in &mut all {
        proposal.link(change, &results);
    }
    let revisions = all.iter().map(|Proposal { amendment, merged, .. }| Revision {
        capability: &amendment.capability,
        file: Some(&merged.file),
        links: &merged.links,
    });
    save(change, &revisions.collect::<Vec<_>>(), checkout)?;
    let living = SpecFolder::living(project);
    let places: Vec<_> = all.iter().map(|it| project.shown(&living.0.join(&it.amendment.capability))).collect();
    Ok(Some(fill(change.words().spec_merged, &[&text::listed(&places, 3)])))
}

/// For a change that has just finished, in any flow: the links follow the tests that it moved or renamed.
pub fn follow_tests(change: &Change, checkout: &mut Checkout) -> Result<()> {
    let (workspace, living) = (change.workspace, SpecFolder::living(&change.workspace.project));
    let moved = change.state.proof.comparison.as_ref().map_or(&[][..], |seen| &seen.tests.moved);
    if moved.is_empty() || !living.0.exists() {
        return Ok(());
    }
    let runs = latest_runs(change);
    let added = proof::recalled(workspace, old_tree::of(change, checkout).as_ref(), &runs).unwrap_or_default().added;
    let all = following::followed(&living, &Results::of(&workspace.project, &runs), &following::paired(moved, &added))?;
    let revisions: Vec<_> = all.iter().map(|(capability, links)| Revision { capability, file: None, links }).collect();
    save(change, &revisions, checkout)
}
