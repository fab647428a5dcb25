//! Making and removing git worktrees, and giving them a working environment.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::trash;
use crate::{
    base::{files, git, project::Project},
    formats::config::Purpose,
    model::Tree,
    run::{
        Checkout, Job, Reuse,
        copy::{SETTINGS, furnish, variables},
        tree::{Scan, WorkTree},
    },
    store::Workspace,
};

/// What the journal refers to in the runtime folder, and what the page shows from there.
const SHARED: [&str; 4] = ["trees", "copies", "logs", "sightings"];

/// Why this work tree can have none.
pub fn hindrance(work: &WorkTree, tree: &Tree) -> Option<&'static str> {
    let commits = work.committed(tree).ok()?;
    let mut inner = work.repositories().map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
    if inner.any(|folder| commits.submodule(folder).is_none()) {
        return Some("the project holds repositories that are no submodules");
    }
    tree.head.is_none().then_some("the repository has no commit yet")
}

fn git_in(folder: &Path) -> std::process::Command {
    let mut git = git::program(folder);
    git.args(SETTINGS.iter().chain(&["checkout.workers=0"]).flat_map(|setting| ["-c", setting]));
    git
}

/// The top of the worktree in that folder, which is made. It has the checkout's name, as some tools go by that.
pub fn top_in(folder: &Path, work: &WorkTree) -> Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let made = builder.recursive(true).create(folder).and_then(|()| folder.canonicalize());
    let folder = made.with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder.join("tree").join(work.top.file_name().unwrap_or("project".as_ref())))
}

/// One for the repository, and one for each submodule, on the tree's commits and no branch. One that is there must be
/// unused, and is brought to those commits.
pub fn add(project: &Project, work: &WorkTree, tree: &Tree, top: &Path) -> Result<()> {
    for (folder, head) in work.repositories().filter_map(|(folder, _)| Some((folder, tree.head_in(folder)?))) {
        let (place, mut add) = (top.join(folder), git_in(&work.top.join(folder)));
        if place.join(".git").exists() {
            let spare = git::open(&place)?;
            if git::head(&spare).is_some_and(|own| own.to_string() == *head) {
                // Each scan would read every file that is as new as the index, and nobody has edited these.
                let index = spare.path().join("index");
                files::replace(&index, &fs::read(&index)?)?;
                continue;
            }
        } else {
            add.args(["worktree", "add", "--quiet", "--detach", "--no-checkout", "--force"]).arg(&place).arg(head);
            // git stumbles over a worktree that another process has only half made.
            project.lock_named("worktrees.lock").and_then(|_held| git::run(&mut add, b""))?;
        }
        git::run(git_in(&place).args(["reset", "--quiet", "--hard", head]), b"")?;
    }
    Ok(())
}

/// Puts it on the tree's commits, and leaves its files.
pub fn follow(work: &WorkTree, tree: &Tree, top: &Path) -> Result<()> {
    for (folder, head) in work.repositories().filter_map(|(folder, _)| Some((folder, tree.head_in(folder)?))) {
        if git::head(&git::open(&top.join(folder))?).is_none_or(|own| own.to_string() != *head) {
            git::run(git_in(&top.join(folder)).args(["reset", "--quiet", head]), b"")?;
        }
    }
    Ok(())
}

/// Removes the folders, and has git forget each worktree in them, however far that was made.
pub fn remove(project: &Project, folders: &[PathBuf]) -> Result<()> {
    if folders.is_empty() {
        return Ok(());
    }
    let (work, _held) = (WorkTree::open(project)?, project.lock_named("worktrees.lock")?);
    for folder in folders {
        let real = folder.canonicalize()?;
        work.repository.iter().for_each(|repository| forget(repository, &real));
        trash::put(folder)?;
    }
    trash::empty_in_background()
}

fn forget(repository: &git2::Repository, folder: &Path) {
    let all = repository.commondir().join("worktrees");
    for entry in files::names_in(&all).unwrap_or_default().into_iter().map(|name| all.join(name)) {
        let link = entry.join(fs::read_to_string(entry.join("gitdir")).unwrap_or_default().trim_end());
        if link.starts_with(folder) || link.canonicalize().is_ok_and(|link| link.starts_with(folder)) {
            furnish::remove(&entry);
        }
    }
    fs::remove_dir(all).ok();
    for inner in repository.submodules().iter().flatten().filter_map(|submodule| submodule.open().ok()) {
        forget(&inner, folder);
    }
}

/// The project in that worktree, with what git ignores brought in as for a proof's copy. `built` is for build output.
pub fn furnished(original: &Workspace, (work, scan): &(WorkTree, Scan), top: &Path, built: &Path) -> Result<Workspace> {
    let mut workspace = Workspace::of(Project::at(top.join(&work.prefix), None))?;
    workspace.project.prepare_runtime()?;
    for name in SHARED {
        fs::create_dir_all(original.project.runtime(name))?;
        furnish::link(&original.project.runtime(name), &workspace.project.runtime(name)).ok();
    }
    workspace.variables = variables::of(original, work, top, built)?;
    let is_prepared = original.config.command_for(Purpose::Prepare).is_some();
    furnish::Furnishing::of(work, scan, top, is_prepared).bring_missing()?;
    Ok(workspace)
}

/// A worktree that cannot be prepared shows that when its tests run.
pub fn prepare(workspace: &Workspace) -> Result<()> {
    let Some((name, commands)) = workspace.config.command_for(Purpose::Prepare) else { return Ok(()) };
    let run = |command| Checkout::new(workspace).run(Job { name, command, args: &[], reuse: Reuse::Never }).map(drop);
    commands.iter().try_for_each(run)
}
