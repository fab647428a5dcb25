//! A lane's draft of the record: beginning it, and reading what was done in it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{
    base::{
        files,
        project::{JOURNAL, Project, SEGMENTS},
        text,
    },
    formats::plan::Task,
    model::{Entry, Event, Reopening},
    run::{
        Checkout,
        copy::Content,
        lane::{self, Footing, Lane, carry::Destination, snapshot::Snapshot, worktree},
    },
    store::{Change, Step, Workspace},
};

fn journal_of(change: &Change) -> Vec<(String, Option<Content>)> {
    let folder = change.folder();
    let found = [JOURNAL, SEGMENTS].into_iter().flat_map(|name| WalkDir::new(folder.join(name))).flatten();
    let file = |path: &Path| Some((files::slashed(path.strip_prefix(&folder).ok()?), Some(Content::on_disk(path)?)));
    found.filter_map(|entry| file(entry.path())).collect()
}

/// Checks the last commit out ahead of time, in a folder that `open` can take.
pub fn spare(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let (project, mut checkout) = (&workspace.project, Checkout::new(workspace));
    let (folder, (work, tree)) =
        (lane::new_folder(&lane::yard(project, workspace.store().open(Some(name))?.id())?), checkout.tree()?);
    worktree::add(project, work, tree, &worktree::top_in(&folder, work)?).map(|()| folder)
}

/// A new lane, with the work as it stands in the checkout.
pub fn open(workspace: &Workspace, name: &str, task: &Task, spare: Option<PathBuf>) -> Result<(Lane, Workspace)> {
    let (project, mut checkout) = (&workspace.project, Checkout::new(workspace));
    // No task lands meanwhile, so the files and the record agree.
    let held = workspace.store().begin(Some(name), project.lock()?)?;
    let (scanned, journal) = (checkout.scan()?, journal_of(&held));
    let (work, base) = (&scanned.0, Snapshot::of(scanned, name));
    let folder = spare.unwrap_or(lane::new_folder(&lane::yard(project, held.id())?));
    let top = worktree::top_in(&folder, work)?;
    let (id, title, root) = (task.id.clone(), text::line(&task.title, 200), top.join(&work.prefix));
    let lane = Lane { folder, change: name.to_owned(), task: task.key.clone(), id, title, top, root };
    base.keep(&work.top, &lane.store())?;
    let change = held.commit()?;

    worktree::add(project, work, &base.scan.tree, &lane.top)?;
    let (into, commits) = (lane.destination(), work.committed(&base.scan.tree)?);
    let paths = base.uncommitted_in(&lane.top, &work.prefix, name);
    into.mirror(paths.iter(), |path| base.content(path, (&commits, &lane.store()), &[]))?;
    let record = Destination { top: Project::at(lane.root.clone(), None).change_folder(name), ..into };
    std::fs::remove_dir_all(record.top.join(SEGMENTS)).ok();
    record.write(journal.iter().map(|(path, content)| (path.as_str(), content)))?;
    let own = worktree::furnished(workspace, scanned, &lane.top, &lane.folder.join("built"))?;
    worktree::prepare(&own)?;
    assign(&own, &change, &task.key)?;
    lane.set_footing(&Footing { base, kept: BTreeMap::new() })?;
    lane.open().map(|()| (lane, own))
}

fn assign(own: &Workspace, real: &Change, task: &str) -> Result<()> {
    let mut draft = own.store().begin(Some(&real.name), own.project.lock()?)?;
    draft.record(Event::Assigned { task: task.to_owned() });
    let lock = draft.into_lock()?;
    let mut draft = own.store().begin(Some(&real.name), lock)?;
    // A wave that was sent back says why to each of its tasks.
    let feedback =
        real.repeating().into_iter().find(|step| step.has_task(task)).and_then(|step| step.state().feedback.clone());
    if let Some((feedback, step)) = feedback.zip(draft.current().map(|step| step.key.clone())) {
        draft.record(Event::Reopened(Reopening {
            step,
            reason: feedback.text,
            file: feedback.file,
            ..Reopening::default()
        }));
    }
    draft.make_current()
}

/// A lane that was opened before, ready for commands to run in.
pub fn enter(workspace: &Workspace, lane: &Lane) -> Result<Workspace> {
    worktree::furnished(workspace, Checkout::new(workspace).scan()?, &lane.top, &lane.folder.join("built"))
}

/// The same, only to look at or to record in.
pub fn workspace(lane: &Lane) -> Result<Workspace> {
    Workspace::of(Project::at(lane.root.clone(), None))
}

/// The steps of its task, as the real record repeats them now.
pub fn steps<'c>(draft: &'c Change, real: &Change) -> Result<Vec<Step<'c>>> {
    let (task, like) = (draft.state.draft.as_deref().unwrap_or_default(), real.repeating());
    let is_own =
        |step: &Step| step.has_task(task) && like.iter().any(|other| other.key.repeated() == step.key.repeated());
    let first = draft.steps().find(is_own).context("the plan in its worktree no longer has the task")?;
    Ok(first.run_of_tasks())
}

/// Whether its agent has a step to take.
pub fn is_at_work(draft: &Change) -> bool {
    draft.current().zip(draft.state.draft.as_ref()).is_some_and(|(step, task)| step.has_task(task))
}

/// What was recorded since it became a draft.
pub fn entries(draft: &Change) -> Result<Vec<Entry>> {
    let mut own: Option<Vec<Entry>> = None;
    draft.replay(|entry| match &mut own {
        _ if matches!(entry.event, Event::Assigned { .. }) => own = Some(Vec::new()),
        Some(own) => own.push(entry),
        None => {}
    })?;
    Ok(own.unwrap_or_default())
}
