//! Reading one change by its name, with no regard to which is current. Nothing here writes.

use anyhow::Result;

use super::{
    Change, Workspace,
    cursor::{self, Folded},
    journal::{self, Identity, Position},
};
use crate::{
    base::{
        code::Code,
        files, name,
        problem::{fail, suggest},
        project::Project,
        text,
    },
    model::State,
};

pub(super) fn peek<'w>(workspace: &'w Workspace, name: &str) -> Result<Change<'w>> {
    let (state, position) = state_of(workspace, name)?;
    Change::assemble(workspace, name, state, position, None)
}

pub(super) fn identify(project: &Project, name: &str) -> Result<Option<Identity>> {
    if name::is_valid(name) { Identity::at(&project.journal(name)) } else { Ok(None) }
}

/// The cursor of a change that is not current. Nothing else reads it, so a damaged one is simply made again.
pub(super) fn side_cursor(workspace: &Workspace, name: &str) -> Option<Folded> {
    cursor::read(&cursor::side_path(&workspace.project, name)).ok()??.folded
}

pub(super) fn state_of(workspace: &Workspace, name: &str) -> Result<(State, Position)> {
    let identity = identify(&workspace.project, name)?;
    if identity.is_none() {
        return unknown(workspace, name);
    }
    match side_cursor(workspace, name).filter(|folded| Some(folded.journal.identity) == identity) {
        Some(folded) => Ok((folded.state, folded.journal)),
        None => replay(workspace, name),
    }
}

pub(super) fn replay(workspace: &Workspace, name: &str) -> Result<(State, Position)> {
    let (path, mut state) = (workspace.project.journal(name), State::default());
    let position = journal::replay(&path, |entry| state.apply(entry))?;
    if state.start.stages.is_empty() {
        let fix = "Restore the file from git, or move the change's folder away and start it again.";
        return fail(
            Code::BadJournal,
            format!("{}:1: the journal does not say how the change started", files::label(&path)),
            fix,
        );
    }
    Ok((state, position))
}

pub fn unknown<T>(workspace: &Workspace, name: &str) -> Result<T> {
    let project = &workspace.project;
    let known = files::names_in(&project.path("changes"))?.into_iter().filter(|name| project.journal(name).exists());
    fail(Code::UnknownChange, format!("there is no change `{}`", text::line(name, 80)), suggest(name, known))
}
