//! A report on a step of a change that is not here: it was most likely sent from the wrong checkout.

use std::{fs, path::PathBuf};

use git2::Repository;

use super::Request;
use crate::store::journal;
use crate::{
    base::{
        code::Code,
        files, git,
        invocation::Invocation,
        name,
        phrase::say,
        problem::{Problem, has_code},
        project::Project,
        text,
    },
    store::Workspace,
};

pub fn is_misdirected(request: &Request, error: &anyhow::Error) -> bool {
    request.step.is_some() && (has_code(error, Code::NoChange) || has_code(error, Code::UnknownChange))
}

/// The same problem, with a fix that says where to send the request.
pub fn redirect(workspace: &Workspace, request: &Request, problem: Problem) -> Problem {
    let has_change = |other: &Project| {
        let names = files::names_in(&other.path("changes")).unwrap_or_default();
        let is_meant = |known: &&String| request.change.as_ref().is_none_or(|meant| name::is_same(meant, known));
        names.iter().filter(is_meant).any(|name| journal::exists(&other.change_folder(name)))
    };
    let others = in_each_worktree(&workspace.project).unwrap_or_default().into_iter().filter(has_change);
    let others: Vec<_> = others.map(|other| files::slashed(&other.root)).collect();
    let fix = if others.is_empty() {
        let here = request.stage.as_deref().filter(|_| problem.code == Code::NoChange);
        let here = here.map_or(problem.fix, |stage| say!("To begin here: `{0}`", Invocation::run(stage)));
        say!("If you began in another folder or on another branch, send this from there. {0}", here)
    } else {
        say!("Send this from the checkout that you began in: {0}", text::listed(&others, 5))
    };
    Problem { message: say!("{0}, so nothing was recorded", problem.message), fix, ..problem }
}

/// The project at the same place in each of the repository's work trees.
fn in_each_worktree(project: &Project) -> Option<Vec<Project>> {
    let repository = git::open(&project.root).ok()?;
    let inside = project.place_in(&repository)?;
    let main = Repository::open(repository.commondir()).ok().and_then(|main| main.workdir().map(PathBuf::from));
    let names = repository.worktrees().ok()?;
    let linked = names.iter_bytes().filter_map(|name| repository.find_worktree(str::from_utf8(name).ok()?).ok());
    let tops = main.into_iter().chain(linked.map(|worktree| worktree.path().to_owned()));
    Some(tops.filter_map(|top| fs::canonicalize(top.join(&inside)).ok()).map(|root| Project::at(root, None)).collect())
}
