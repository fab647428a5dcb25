//! Changes that take turns in one work tree. What one does in its turn is not taken for the work of the others.

use std::fs;

use anyhow::Result;
use chrono::Utc;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Action, Request, call::Call, claims, settle};
use crate::{
    base::files::{self, Cache},
    model::{Event, Time, Tree},
    proof::old_tree,
    run::Checkout,
    store::{Change, Step, Workspace, index},
};

const FILE: &str = "turn.json";

/// It is on disk while it lasts, so that one which was cut off can be ended later.
#[derive(Serialize, Deserialize)]
struct Turn {
    change: String,
    at: Time,
    tree: Tree,
}

/// The work tree, with its uncommitted content kept. There is none without git.
pub fn look(workspace: &Workspace) -> Result<Option<Tree>> {
    let mut checkout = Checkout::new(workspace);
    Ok(checkout.remembered()?.and(checkout.tree().ok().map(|(_, tree)| tree.clone())))
}

/// `outset` is the work tree before the first turn, for a change that could not begin until now.
pub fn begin(workspace: &Workspace, name: &str, outset: Option<&Tree>) -> Result<()> {
    let Some((tree, outset)) = look(workspace)?.zip(outset) else { return Ok(()) };
    let (change, request) = (workspace.store().open(Some(name))?, Request::on(name, Action::Show));
    if change.state.proof.origin.is_none() && claims::of_another(&change).is_none() {
        take_in(&settle::settled(&mut Call::new(workspace, &request))?, outset, &tree)?;
    }
    let turn = Turn { change: name.to_owned(), at: Utc::now(), tree };
    files::replace(&workspace.project.runtime(FILE), &serde_json::to_vec(&turn)?)
}

/// Ends the turn that is on, if one is.
pub fn end(workspace: &Workspace) -> Result<()> {
    let path = workspace.project.runtime(FILE);
    let Some(turn) = Cache::<Option<Turn>>::load(path.clone()).value else { return Ok(()) };
    if let Some(now) = look(workspace)?.filter(|now| now.id != turn.tree.id) {
        for other in index::summaries(workspace)?.iter().filter(|other| other.is_open() && other.name != turn.change) {
            // Somebody who has worked on it since may have made some of those edits.
            let is_idle = |change: &Change| {
                let has_moved = change.steps().filter_map(Step::record).any(|record| record.at > turn.at);
                !has_moved && claims::of_another(change).is_none()
            };
            if let Some(change) = workspace.store().open(Some(&other.name)).ok().filter(is_idle) {
                take_in(&change, &turn.tree, &now)?;
            }
        }
    }
    Ok(fs::remove_file(path)?)
}

/// Gives the trees that the change compares with all that differs between these two.
fn take_in(change: &Change, then: &Tree, now: &Tree) -> Result<()> {
    let (state, mut checkout) = (&change.state, Checkout::new(change.workspace));
    let (work, mut trees) = (checkout.tree()?.0, IndexMap::new());
    let spans = change.current().into_iter().flat_map(Step::run_of_tasks).flat_map(|step| &step.state().spans);
    let others = spans.flat_map(|(began, ended)| [began, ended]).chain(state.began.iter().map(|began| &began.tree));
    let others = others.chain(&state.base).chain(&state.commit_base).filter_map(|tree| work.recall(tree, change).ok());
    for tree in old_tree::recalled(change, work).into_iter().chain(others).filter(|tree| work.has_commit_of(tree)) {
        let shifted = old_tree::with_edits(work, &tree, then, now)?;
        if shifted.dirty != tree.dirty || shifted.head != tree.head {
            trees.entry(tree.id).or_insert(work.for_journal(&shifted, usize::MAX)?);
        }
    }
    if trees.is_empty() {
        return Ok(());
    }
    let request = Request::on(&change.name, Action::Show);
    let mut change = Call::new(change.workspace, &request).begin()?;
    change.record(Event::Shifted { trees: trees.into_iter().collect() });
    change.save()
}
