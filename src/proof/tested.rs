//! What a comparison gives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::suite_run::SuiteRun;
use crate::{
    base::project::Project,
    model::{Comparison, Findings, Tree},
    run::runners::TestResult,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Proof {
    pub comparison: Comparison,
    /// Whether any file differs from the old tree's.
    pub differs: bool,
    /// The tests that ran and failed, and that the work wrote or changed.
    pub written: Vec<String>,
    /// Those of them that passed on the old tree.
    pub reworded: Vec<String>,
    /// Where tests have moved: those that pass now, and that the old tree lacked.
    #[serde(default)]
    pub added: Vec<String>,
    /// The edits that bear on the rewritten and lost tests.
    pub patch: String,
    /// What the first tests that show the change said without it.
    #[serde(default)]
    pub without: BTreeMap<String, String>,
    /// Why the tests did not run in the copy.
    pub copy_output: Vec<String>,
}

/// The suites' runs on the work tree, with their comparison.
pub struct Tested {
    pub runs: Vec<SuiteRun>,
    pub old: Option<Tree>,
    pub proof: Proof,
}

impl Tested {
    pub fn tests(&self, project: &Project) -> Vec<TestResult> {
        self.runs.iter().flat_map(|run| run.tests(project)).collect()
    }

    /// Whether this is the id of a command that counts as a suite of one.
    pub fn is_lone(&self, id: &str) -> bool {
        self.proof.comparison.unread.iter().any(|command| id.ends_with(command))
    }

    pub fn findings(&self) -> &Findings {
        &self.proof.comparison.tests
    }
}
