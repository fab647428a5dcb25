//! The `dependencies` check: no manifest gained a third-party package that nobody authorised.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{
    Inspection, Kind, comparison,
    kind::{Finding, Occasion},
    manifests,
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::{Problem, fail},
        text,
        words::{refusals, tell},
    },
    formats::stage::check::{DependenciesRule, SINCE_START},
    model::{AnswerEffect, CheckId},
    run::Checkout,
    store::Step,
};

impl Kind for DependenciesRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::plain("dependencies")
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        occasion.change.words().check_dependencies.into()
    }

    fn judge(&self, _: Occasion, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
        let packages = unplanned(inspection.step, checkout)?;
        let message = tell!(unplanned_packages, text::listed(&packages, 20));
        let fix = say!(refusals().remove_packages, Invocation::flagged("done"));
        let problem = (!packages.is_empty()).then(|| Problem::new(Code::UnplannedPackage, message, fix));
        Ok(Finding { problem, packages, ..Finding::default() })
    }
}

/// Compares with the start of the change, so that a package added between steps is seen too.
fn unplanned(step: Step, checkout: &mut Checkout) -> Result<Vec<String>> {
    let change = step.change;
    let (work, now) = checkout.tree()?;
    let then = comparison::baseline(step, Some(SINCE_START), work)?;
    let (mut had, mut has) = (BTreeSet::new(), BTreeSet::new());
    for edit in work.own_changes(&then, now)? {
        let Some(read) = manifests::reader(&edit.path) else { continue };
        let (before, after) = work.texts(&edit, &then);
        had.extend(read(&before).unwrap_or_default());
        match read(&after) {
            Some(packages) => has.extend(packages),
            None if after.trim().is_empty() => {}
            None => {
                return fail(Code::BadManifest, tell!(bad_manifest, edit.path), refusals().correct_syntax);
            }
        }
    }
    let listed = change.readable_plan().map_or_default(|plan| text::folded(&plan.packages));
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
    Ok(has
        .difference(&had)
        .filter(|package| !is_planned(package) && !change.state.packages.contains(*package))
        .cloned()
        .collect())
}
