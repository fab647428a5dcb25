//! Where an acceptance scenario stands on a given work tree.

use serde::Serialize;

use super::{Fingerprint, state::Scenario};
use crate::{base::words::Words, model::Case};

/// From worst to best: a scenario stands as its worst part does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ScenarioStatus {
    Failed,
    NotRun,
    /// It passed, and the work tree has changed since.
    Stale,
    Passed,
    Waived,
}

impl ScenarioStatus {
    pub fn holds(self) -> bool {
        self >= Self::Passed
    }
}

impl Scenario {
    pub fn status(&self, tree: Option<&Fingerprint>) -> ScenarioStatus {
        let of_case = |case: &Case| match if matches!(case, Case::Manual(_)) { &self.observed } else { &self.ran } {
            _ if self.waived => ScenarioStatus::Waived,
            None => ScenarioStatus::NotRun,
            Some((false, _)) => ScenarioStatus::Failed,
            Some((true, on)) if Some(on) == tree => ScenarioStatus::Passed,
            Some(_) => ScenarioStatus::Stale,
        };
        self.cases.iter().map(of_case).min().unwrap_or(ScenarioStatus::NotRun)
    }
}

impl Words {
    pub fn scenario(&self, status: ScenarioStatus) -> &'static str {
        match status {
            ScenarioStatus::Failed => self.scenario_failed,
            ScenarioStatus::NotRun => self.scenario_not_run,
            ScenarioStatus::Stale => self.earlier_tree,
            ScenarioStatus::Passed => self.scenario_passed,
            ScenarioStatus::Waived => self.result_waived,
        }
    }
}
