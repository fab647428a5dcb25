//! Reading one change by its name, with no regard to which is current. Nothing here writes.

use anyhow::Result;

use super::{
    Change, Workspace,
    cursor::{self, Folded},
    journal::{self, Position},
};
use crate::{
    base::{
        code::Code,
        files, git, name,
        problem::{fail, suggest},
        project::{JOURNAL, Project},
        text,
    },
    model::State,
};

pub(super) fn peek<'w>(workspace: &'w Workspace, name: &str) -> Result<Change<'w>> {
    let (state, position) = state_of(workspace, name)?;
    Change::assemble(workspace, name, state, position, None)
}

pub(super) fn exists(project: &Project, name: &str) -> bool {
    name::is_valid(name) && journal::exists(&project.change_folder(name))
}

pub(super) fn names(project: &Project) -> Result<Vec<String>> {
    Ok(files::names_in(&project.path("changes"))?.into_iter().filter(|name| exists(project, name)).collect())
}

/// The cursor of a change that is not current. Nothing else reads it, so a damaged one is simply made again.
pub(super) fn side_cursor(workspace: &Workspace, name: &str) -> Option<Folded> {
    cursor::read(&cursor::side_path(&workspace.project, name)).ok()??.folded
}

pub(super) fn state_of(workspace: &Workspace, name: &str) -> Result<(State, Position)> {
    if !exists(&workspace.project, name) {
        return unknown(workspace, name);
    }
    match side_cursor(workspace, name)
        .filter(|folded| folded.journal.is_current(&workspace.project.change_folder(name)))
    {
        Some(folded) => Ok((folded.state, folded.journal)),
        None => replay(workspace, name),
    }
}

/// Each change in the folder of this name. There is at least one.
pub(super) fn replay_twins(workspace: &Workspace, name: &str) -> Result<Vec<(State, Position)>> {
    let (folder, mut states) = (workspace.project.change_folder(name), Vec::new());
    let replayed = journal::replay(&folder, |change, entry, _| {
        states.resize_with(states.len().max(change + 1), State::default);
        states[change].apply(entry);
    })?;
    if states.is_empty() || states.iter().any(|state| state.start.stages.is_empty()) {
        let fix = "Restore the file from git, or move the change's folder away and start it again.";
        let message =
            format!("{}:1: the journal does not say how the change started", files::label(&folder.join(JOURNAL)));
        return fail(Code::BadJournal, message, fix);
    }
    Ok(states.into_iter().zip(replayed.positions).collect())
}

/// Of twins, the name means an open one, and rather the one of this branch, or else the one that was last active.
pub(super) fn replay(workspace: &Workspace, name: &str) -> Result<(State, Position)> {
    let mut all = replay_twins(workspace, name)?;
    let branch = (all.len() > 1).then(|| git::branch_at(&workspace.project.root)).flatten();
    all.sort_by_key(|(state, _)| (state.is_open(), state.start.branch == branch, state.last_active));
    Ok(all.remove(all.len() - 1))
}

pub fn unknown<T>(workspace: &Workspace, name: &str) -> Result<T> {
    let message = format!("there is no change `{}`", text::line(name, 80));
    fail(Code::UnknownChange, message, suggest(name, names(&workspace.project)?))
}
