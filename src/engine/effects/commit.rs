//! The opt-in commit after a step. It goes through the `git` program, so that hooks and signing apply.

use std::{
    io::{Seek, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail};

use super::Finished;
use crate::{
    base::{
        files, git,
        project::{FOLDER, Project},
        text,
        words::fill,
    },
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
    match git::branch(&work.repository) {
        Some(branch) if git::is_default_branch(&work.repository, &branch) => bail!("{branch} is the default branch"),
        Some(_) => {}
        None => bail!("no branch is checked out"),
    }
    let mut paths = match &finished.base {
        Some(base) if work.has_commit_of(base) => {
            own_files(work, &work.recall(base, &change.journal())?, now, &mut finished.warnings)?
        }
        Some(_) => bail!("the commit that the change began on is not in this clone"),
        None => Vec::new(),
    };
    // A clone cannot audit the change without the settings and stages that it was pinned to.
    let settings = ["config.toml", ".gitattributes", "flows.toml", "stages"].map(|file| format!("{FOLDER}/{file}"));
    let settings = settings.into_iter().filter(|path| !work.is_tracked(&work.in_repository(path)));
    let records = [format!("{FOLDER}/knowledge"), files::slashed(change.document("").strip_prefix(&project.root)?)];
    let unfiltered = git::open(&project.root)?;
    let has_content = |path: &Path| path.is_file() || path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    let is_wanted = |path: &String| {
        has_content(&project.root.join(path)) && unfiltered.is_path_ignored(work.in_repository(path)) != Ok(true)
    };
    paths.extend(settings.chain(records).filter(is_wanted));
    if paths.is_empty() {
        return Ok(());
    }
    let summary = step.record().and_then(|record| record.submission.output.clone());
    let titles: Vec<_> = step.tasks().map(|task| task.title.clone()).collect();
    let subject = if titles.is_empty() { step.name() } else { titles.join("; ") };
    let message = format!(
        "{}\n\n{}",
        text::line(&format!("{}: {subject}", change.name), 72),
        text::clip(&text::inert(&summary.unwrap_or_default()), 4000)
    );
    // `git add` refuses a path that is already staged as deleted, and the commit takes deletions by itself.
    let present: Vec<_> =
        paths.iter().filter(|path| project.root.join(path).symlink_metadata().is_ok()).cloned().collect();
    if !present.is_empty() {
        run_git(project, &["add", "--all"], &present)?;
    }
    run_git(project, &["commit", "--quiet", "--only", "--message", &message], &paths)?;
    finished.proof.extend(work.last_commit().head.map(|id| fill(change.words().committed, &[&format!("{id:.7}")])));
    Ok(())
}

fn run_git(project: &Project, arguments: &[&str], paths: &[String]) -> Result<()> {
    let mut listed = tempfile::tempfile_in(project.runtime(""))?;
    listed.write_all(paths.iter().map(|path| format!(":(literal){path}")).collect::<Vec<_>>().join("\0").as_bytes())?;
    listed.rewind()?;
    let mut git = Command::new("git");
    git.args(arguments).args(["--pathspec-from-file=-", "--pathspec-file-nul"]).current_dir(&project.root);
    let output = git.stdin(Stdio::from(listed)).output().context("cannot run git")?;
    if !output.status.success() {
        let said = [output.stderr, output.stdout].concat();
        bail!("`git {}` failed: {}", arguments[0], text::line(&String::from_utf8_lossy(&said), 400));
    }
    Ok(())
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
