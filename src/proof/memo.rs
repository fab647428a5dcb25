//! Conclusions that this clone keeps, so that a later step, a blocker or an answer need run nothing to have them.

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    base::{
        files::{self, Cache},
        syntax, text,
    },
    model::Tree,
    run::Ran,
    store::Workspace,
};

const KEPT_FILES: usize = 64;
const KEPT_BYTES: u64 = 64 << 20;

/// It follows what the runs showed and not when, so a run that is repeated with the same outcome finds it again.
pub fn of<'a, T: Serialize + DeserializeOwned>(
    workspace: &Workspace,
    old: Option<&Tree>,
    runs: impl Iterator<Item = &'a Ran>,
) -> Cache<Option<T>> {
    let outcome = |ran: &'a Ran| {
        let failed: Vec<_> = ran.failures.iter().map(|test| &test.id).collect();
        (&ran.key, &ran.run.tree, ran.result, ran.run.exit, ran.run.tests, failed, &ran.flaky)
    };
    let key = text::digest(syntax::json(&(old, workspace.config.pins(), runs.map(outcome).collect::<Vec<_>>())));
    Cache::load(workspace.project.runtime(format!("proofs/{key}.json")))
}

pub fn keep<T: Serialize + DeserializeOwned>(workspace: &Workspace, mut memo: Cache<Option<T>>, value: T) {
    files::prune(&workspace.project.runtime("proofs"), KEPT_FILES, KEPT_BYTES).ok();
    memo.value = Some(value);
    memo.store();
}
