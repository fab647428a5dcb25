//! The `acceptance` check: each item has a test of its own that fails without the change.

use anyhow::Result;

use super::{
    Inspection, Kind,
    claims::{self, Seen},
    kind::{Finding, Occasion},
    scenarios, suites,
    tying::{shown_at_all, tied, unproved},
};
use crate::{
    base::{phrase::Phrase, problem::Problem},
    formats::{acceptance::Need, config::TEST, stage::check::AcceptanceRule},
    model::{CheckId, CheckResult},
    proof::ties::Claim,
    run::Checkout,
    store::acceptance::AcceptanceList,
};

impl Kind for AcceptanceRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::acceptance()
    }

    fn describe(&self, Occasion { change, .. }: Occasion) -> Phrase {
        let (words, list) = (change.words(), AcceptanceList::of(change, self));
        match () {
            () if list.are_scenarios() => words.check_scenarios_shown,
            () if change.workspace.config.has_no_tests() => "",
            () if list.items.is_empty() => words.check_shown,
            () => words.check_acceptance,
        }
        .into()
    }

    fn judge(
        &self,
        Occasion { change, .. }: Occasion,
        inspection: Inspection,
        checkout: &mut Checkout,
    ) -> Result<Finding> {
        let (list, has_no_tests) = (AcceptanceList::of(change, self), change.workspace.config.has_no_tests());
        if list.are_scenarios()
            && let Err(error) = scenarios::require_passes(change, checkout)
        {
            return Ok(unproved(&list, Problem::from(error).into()));
        }
        let seen = match if has_no_tests { Ok(Seen::default()) } else { Seen::of(inspection, checkout)? } {
            Ok(seen) => seen,
            Err(finding) => return Ok(unproved(&list, *finding)),
        };
        Ok(match () {
            () if list.are_scenarios() => of_scenarios(inspection, &list, seen, checkout)?,
            () if has_no_tests => Finding { held_as: Some(CheckResult::Off), ..Finding::default() },
            () if list.items.is_empty() => shown_at_all(inspection, &seen, Vec::new()),
            () => of_items(inspection, &list, &seen).unwrap_or_else(|problem| unproved(&list, problem.into())),
        })
    }

    fn runs_commands(&self) -> bool {
        true
    }
}

fn of_items(inspection: Inspection, list: &AcceptanceList, seen: &Seen) -> Result<Finding, Problem> {
    let (judge, given) = (seen.judge(), claims::numbered(&list.items, &inspection.submission.tests)?);
    let claims = claims::of_items(inspection.step.change, &list.items, &given, (&seen.tests, &judge))?;
    Ok(tied(inspection, list, &given, &claims, seen))
}

fn of_scenarios(
    inspection: Inspection,
    list: &AcceptanceList,
    mut seen: Seen,
    checkout: &mut Checkout,
) -> Result<Finding> {
    let Some(ran) = claims::of_scenarios(inspection, &list.items, &mut seen, checkout)? else {
        return Ok(unproved(list, suites::not_run(TEST).into()));
    };
    let claims: Vec<Claim> = ran.iter().map(|tests| tests.iter().collect()).collect();
    let finding = tied(inspection, list, &[], &claims, &seen);
    // Nobody approves scenarios, so marking them all as kept must not prove a change.
    if finding.problem.is_none() && list.items.iter().all(|item| item.need == Need::Kept) {
        return Ok(shown_at_all(inspection, &seen, finding.established.ties.unwrap_or_default()));
    }
    Ok(finding)
}
