//! The `dependencies` check.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Inspection, manifests, trees};
use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail, text},
    formats::stage::check::SINCE_START,
    model::AnswerEffect,
    run::Checkout,
};

/// Compares with the start of the change, so that a package added between steps is seen too.
pub(super) fn check(inspection: &Inspection, checkout: &mut Checkout, unplanned: &mut Vec<String>) -> Result<()> {
    let change = inspection.change;
    let (work, now) = checkout.tree()?;
    let then = trees::baseline(change, inspection.slot, Some(SINCE_START), work)?;
    let (mut had, mut has) = (BTreeSet::new(), BTreeSet::new());
    for edit in work.own_changes(&then, now)? {
        let Some(read) = manifests::reader(&edit.path) else { continue };
        let (before, after) = work.texts(&edit, &then);
        had.extend(read(&before).unwrap_or_default());
        match read(&after) {
            Some(packages) => has.extend(packages),
            None if after.trim().is_empty() => {}
            None => {
                return fail(
                    Code::BadManifest,
                    format!("{} cannot be read for its packages", edit.path),
                    "Correct its syntax.",
                );
            }
        }
    }
    let listed = change.readable_plan().map(|plan| text::folded(&plan.packages)).unwrap_or_default();
    let words = listed.split(|c: char| !(c.is_ascii_alphanumeric() || "-_./@:".contains(c)));
    let listed: BTreeSet<_> = words.flat_map(manifests::spellings).collect();
    let effects = change
        .state
        .questions
        .iter()
        .flat_map(|question| &question.options)
        .filter_map(|option| option.effect.as_ref());
    // Once the user has been asked, writing the package into the plan does not answer for them.
    let asked: Vec<_> = effects
        .filter_map(|effect| if let AnswerEffect::Allow(packages) = effect { Some(packages) } else { None })
        .flatten()
        .collect();
    let is_planned = |package: &String| {
        manifests::spellings(package).any(|name| listed.contains(&name)) && !asked.contains(&package)
    };
    unplanned.extend(
        has.difference(&had)
            .filter(|package| !is_planned(package) && !change.state.packages.contains(*package))
            .cloned(),
    );
    if unplanned.is_empty() {
        return Ok(());
    }
    let message = format!("new packages that the plan does not list: {}", text::listed(unplanned, 20));
    fail(
        Code::UnplannedPackage,
        message,
        say!("Remove them and send `{0}` again, or have the user allow them.", Invocation::flagged("done")),
    )
}
