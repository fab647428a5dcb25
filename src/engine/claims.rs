//! Who is calling, and whether a change is somebody else's.

use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::Problem,
        text,
        words::{refusals, tell},
    },
    store::{Change, Workspace},
};

/// A named worker, or else this checkout. Its path is hashed, so that the journal holds none.
pub fn worker_id(workspace: &Workspace) -> String {
    let checkout = || text::digest(format!("{}{:?}", workspace.project.root.display(), std::env::home_dir()));
    workspace.worker.clone().unwrap_or_else(checkout)
}

pub fn of_another(change: &Change) -> Option<Problem> {
    let claim = change.state.claim.as_ref().filter(|claim| claim.worker != worker_id(change.workspace))?;
    let at = text::time(change.state.last_active);
    let message = tell!(claimed, change.name, text::line(&claim.name, 80), at);
    let fix = say!(refusals().take_over, Invocation::of("change").word("claim").word(&change.name).flag("takeover"));
    Some(Problem::new(Code::Claimed, message, fix))
}
