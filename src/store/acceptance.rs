//! A change's acceptance items: those of a document, or its scenarios.

use super::{Change, Step, deltas};
use crate::{
    base::{files, limits, words::fill},
    formats::{
        acceptance::{self, Criterion, Need},
        spec::SpecFolder,
        stage::check::{AcceptanceRule, DELTAS, SCENARIOS},
    },
    model::{Case, Scenario},
};

#[derive(Default)]
pub struct AcceptanceList<'r> {
    /// Absent where the items are scenarios, or there are none.
    pub file: Option<&'r str>,
    pub items: Vec<Criterion>,
}

fn of_scenario((name, scenario): (&String, &Scenario)) -> Criterion {
    let said = if scenario.description.is_empty() { name.clone() } else { format!("{name}: {}", scenario.description) };
    let criterion = Criterion::new(&said);
    let need = match criterion.need {
        _ if scenario.cases.iter().all(|case| matches!(case, Case::Manual(_))) => Need::Manual,
        Need::Manual => Need::Shown,
        need => need,
    };
    Criterion { need, ..criterion }
}

impl<'r> AcceptanceList<'r> {
    pub fn of(change: &Change, rule: &'r AcceptanceRule) -> Self {
        let read = |list: &'r String| {
            if list == SCENARIOS {
                return Self { file: None, items: change.state.scenarios.iter().map(of_scenario).collect() };
            }
            if list == DELTAS {
                return Self { file: Some(SpecFolder::DELTAS), items: deltas::items(change) };
            }
            let (file, section) = acceptance::place(list);
            let source = files::read(&change.document(file), limits::DOCUMENT).ok().flatten();
            Self { file: Some(file), items: acceptance::read(&source.unwrap_or_default(), section) }
        };
        rule.lists.iter().map(read).find(|list| !list.items.is_empty()).unwrap_or_default()
    }

    /// The list that the change must prove before it finishes.
    pub fn of_flow(change: &'r Change) -> Self {
        let rule = change.steps().rev().find_map(|step| step.definition.acceptance_rule());
        rule.map_or_default(|rule| Self::of(change, rule))
    }

    pub fn are_scenarios(&self) -> bool {
        self.file.is_none() && !self.items.is_empty()
    }

    /// How many items there are of each kind, for whoever approves them.
    pub fn tally(&self, change: &Change) -> String {
        let count = |need| self.items.iter().filter(|item| item.need == need).count().to_string();
        let [shown, kept, manual] = [Need::Shown, Need::Kept, Need::Manual].map(count);
        fill(change.words().acceptance_tally, &[&self.items.len().to_string(), &shown, &kept, &manual])
    }
}

/// The step that tied the items to their tests, if an item has been added or edited since.
pub fn outdated<'c>(change: &'c Change) -> Option<Step<'c>> {
    let proof = &change.state.proof;
    let is_done = |step: &Step| !proof.ties.is_empty() && step.record().is_some_and(|record| !record.skipped);
    let (step, rule) =
        change.steps().filter(is_done).find_map(|step| Some((step, step.definition.acceptance_rule()?)))?;
    let list = AcceptanceList::of(change, rule);
    (list.file.is_some() && list.items.iter().any(|item| proof.tie(&item.key).is_none())).then_some(step)
}
