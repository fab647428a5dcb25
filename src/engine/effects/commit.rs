//! The opt-in commit after a step. It goes through the `git` program, so that hooks and signing apply.

use std::path::Path;

use anyhow::{Result, bail};
use git2::Repository;

use super::{Finished, message};
use crate::{
    base::{
        files, git,
        project::FOLDER,
        text,
        words::{fill, refusals, tell},
    },
    formats::spec::SpecFolder,
    model::Tree,
    run::{Checkout, tree::WorkTree},
    store::{Change, Step},
};

pub fn is_due(step: Step) -> bool {
    step.definition.commit && step.change.workspace.config.git.commit
}

/// Commits what the change has edited since its last commit, and its own files.
pub fn commit(change: &Change, finished: &mut Finished, checkout: &mut Checkout) -> Result<()> {
    let (project, step) = (&change.workspace.project, finished.last(change)?);
    let (work, now) = checkout.tree()?;
    if let Some(reason) = work.repository.as_ref().and_then(hindrance) {
        bail!(reason);
    }
    let base = finished.base.as_ref().map(|base| work.recall(base, change)).transpose()?;
    let mut paths = match &base {
        Some(base) if work.has_commit_of(base) => own_files(work, base, now, &mut finished.warnings)?,
        Some(_) => bail!(refusals().commit_base_lost),
        None => Vec::new(),
    };
    // A clone cannot audit the change without the settings and stages that it was pinned to.
    let settings = ["config.toml", ".gitattributes", "flows.toml", "stages"].map(|file| format!("{FOLDER}/{file}"));
    let settings = settings.into_iter().filter(|path| !work.is_tracked(&work.in_repository(path)));
    let mut records =
        vec![format!("{FOLDER}/knowledge"), files::slashed(change.document("").strip_prefix(&project.root)?)];
    if change.state.finished {
        records.push(files::slashed(SpecFolder::living(project).0.strip_prefix(&project.root)?));
    }

    let has_content = |path: &Path| path.is_file() || path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    let is_wanted = |path: &String| has_content(&project.root.join(path)) && !git::ignores(&project.root.join(path));
    paths.extend(settings.chain(records).filter(is_wanted));

    let (mut paths, last): (Vec<_>, _) =
        (paths.iter().map(|path| work.in_repository(path)).collect(), work.committed(&work.last_commit())?);
    for (folder, repository) in work.repositories().rev() {
        let inside = paths.extract_if(.., |path| path.starts_with(folder));
        let inside: Vec<_> = inside.map(|path| path[folder.len()..].to_owned()).collect();
        match hindrance(repository) {
            _ if inside.is_empty() => {}
            Some(reason) => finished.warnings.push(tell!(not_committed_in, folder, reason)),
            None => {
                commit_paths(&work.top.join(folder), &inside, &message::of(step, finished, repository, &inside))?;
                let id = git::head(repository).map(|id| format!("{folder}{:.7}", id.to_string()));
                finished.proof.extend(id.map(|id| fill(change.words().committed, &[&id])));
            }
        }
        // A submodule that the change has moved is a file of the repository around it.
        let head = git::head(repository);
        let has_moved =
            base.as_ref().is_some_and(|base| base.head_in(folder) != head.map(|id| id.to_string()).as_ref());
        if has_moved && last.submodule(folder).is_some_and(|recorded| Some(recorded) != head) {
            paths.push(folder.trim_end_matches('/').to_owned());
        }
    }
    Ok(())
}

/// Why no commit is made in this repository.
fn hindrance(repository: &Repository) -> Option<String> {
    match git::branch(repository) {
        Some(branch) => git::is_default_branch(repository, &branch).then(|| tell!(default_branch, branch)),
        None => Some(refusals().no_branch.to_owned()),
    }
}

fn commit_paths(top: &Path, paths: &[String], message: &str) -> Result<()> {
    let run = |arguments: &[&str], paths: Vec<&String>| {
        let listed: Vec<_> = paths.iter().map(|path| format!(":(literal){path}")).collect();
        let mut git = git::program(top);
        git::run(
            git.args(arguments).args(["--pathspec-from-file=-", "--pathspec-file-nul"]),
            listed.join("\0").as_bytes(),
        )
    };
    // `git add` refuses a path that is already staged as deleted, and the commit takes deletions by itself.
    let present: Vec<_> = paths.iter().filter(|path| top.join(path).symlink_metadata().is_ok()).collect();
    if !present.is_empty() {
        // The record lies outside the cone of most sparse checkouts.
        run(&["add", "--all", "--sparse"], present)?;
    }
    run(&["commit", "--quiet", "--only", "--message", message], paths.iter().collect()).map(drop)
}

fn own_files(work: &WorkTree, base: &Tree, now: &Tree, warnings: &mut Vec<String>) -> Result<Vec<String>> {
    let uncommitted = work.changes(&work.last_commit(), now)?;
    let (mut own, mut mixed) = (Vec::new(), Vec::new());
    for file in work.changes(base, now)? {
        match uncommitted.iter().find(|other| other.path == file.path) {
            None => {}
            Some(since_commit) if file.by_command && since_commit.before.is_empty() => {}
            Some(since_commit) if work.was_dirty(base, &file.path) && since_commit.before != file.before => {
                mixed.push(file.path);
            }
            Some(_) => own.push(file.path),
        }
    }
    if !mixed.is_empty() {
        warnings.push(format!(
            "left out of the commit, as they had uncommitted edits before the work began: {}",
            text::listed(&mixed, 10)
        ));
    }
    Ok(own)
}
