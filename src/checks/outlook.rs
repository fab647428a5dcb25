//! Which acceptance items have their tests already, for a step's prompt and command.

use super::claims::of_items;
use crate::{
    formats::{acceptance::Criterion, config::TEST},
    model::Strength,
    proof::{SuiteRun, ties::Judge},
    store::{Step, acceptance::AcceptanceList},
};

/// An item, with the tests that it would have if the step were done now with no flag.
pub struct Outlook {
    pub item: Criterion,
    pub tests: Vec<String>,
    pub needs_flag: bool,
}

/// It goes by the suites' last runs, and runs nothing.
pub fn of(step: Step) -> Vec<Outlook> {
    let (change, workspace, state) = (step.change, step.change.workspace, &step.change.state.proof);
    let list = step.definition.acceptance_rule().map_or_default(|rule| AcceptanceList::of(change, rule));
    let suites = workspace.config.command(TEST).unwrap_or_default();
    if list.file.is_none() {
        return Vec::new();
    }
    let tied = |item: &Criterion| {
        state.tie(&item.key).map(|tie| Outlook { item: item.clone(), tests: tie.tests.clone(), needs_flag: false })
    };
    if let Some(all) = list.items.iter().map(tied).collect() {
        return all;
    }
    let tests: Vec<_> =
        SuiteRun::latest(&workspace.project, suites).iter().flat_map(|run| run.tests(&workspace.project)).collect();
    let comparison = state.comparison.clone().unwrap_or_default();
    let is_lone = suites.is_empty() || (comparison.unread.len() == suites.len());
    let judge = Judge::new(&comparison.tests, &[], &comparison.doubts);
    let claims = of_items(change, &list.items, &[], (&tests, &judge)).unwrap_or_default();
    let results = judge.assign(&list.items, &claims);
    let foresee = |(item, result): (Criterion, Result<(Strength, Vec<String>), _>)| {
        // A later step has what an earlier one was given, whatever this clone has run.
        let needs_flag = result.is_err() && !is_lone && state.tie(&item.key).is_none();
        Outlook { item, needs_flag, tests: result.ok().filter(|_| !is_lone).map_or_default(|(_, tests)| tests) }
    };
    list.items.into_iter().zip(results).map(foresee).collect()
}

/// The numbers of the items whose tests the agent must name.
pub fn unnamed(step: Step) -> Vec<usize> {
    of(step).iter().zip(1..).filter(|(outlook, _)| outlook.needs_flag).map(|(_, number)| number).collect()
}
