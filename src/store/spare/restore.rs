//! Looking through the spares of this branch for what git has taken.

use std::{
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::Result;

use super::{
    keep,
    rescue::{Loss, Rescue},
    watch::{Watch, shelf},
};
use crate::{
    base::{
        branches, files, git,
        project::{Lock, Project},
    },
    store::{change::documents_in, journal::segment},
};

/// How long the spare of a change outlasts its last event.
const KEPT: Duration = Duration::from_hours(24 * 90);

pub fn is_due(project: &Project) -> bool {
    project.exists && Watch::load(project).value.is_some_and(|watch| !watch.is_quiet(project))
}

pub fn restore(project: &Project, _held: &Lock) -> Result<Vec<Loss>> {
    let (branch, repository) = (git::branch_at(&project.root), git::open(&project.root).ok());
    let (own, mut losses) = (shelf(project, branch.as_deref()), Vec::new());
    drop_old(project)?;
    if let Some((parent, made)) = repository.as_ref().zip(branch).and_then(|(git, own)| branches::made_from(git, &own))
    {
        inherit(project, &shelf(project, Some(&parent)), &own, made)?;
    }
    for change in files::names_in(&own.join("changes"))? {
        // A damaged journal is for `doctor` to name.
        let loss = Rescue::new(project, repository.as_ref(), &own, change).attempt().ok();
        losses.extend(loss.filter(|loss| loss.restored > 0 || loss.left.is_some()));
    }
    let mut watch = Watch::load(project);
    let renewed = watch.value.unwrap_or_default().renewed(project, None);
    watch.value = Some(losses.iter().fold(renewed, |watch, loss| watch.renewed(project, Some(&loss.change))));
    watch.store();
    Ok(losses)
}

fn last_written(spare: &Path) -> Option<SystemTime> {
    fs::metadata(spare.join(segment::all(spare).ok()?.pop()?.file)).ok()?.modified().ok()
}

/// Looked for once a day.
fn drop_old(project: &Project) -> Result<()> {
    let (all, is_older) = (project.runtime("spare"), |time: Option<SystemTime>, age| {
        time.is_none_or(|time| time.elapsed().is_ok_and(|found| found > age))
    });
    if !is_older(fs::metadata(all.join("swept")).and_then(|mark| mark.modified()).ok(), Duration::from_hours(24)) {
        return Ok(());
    }
    for shelf in files::names_in(&all)?.into_iter().map(|branch| all.join(branch)).filter(|shelf| shelf.is_dir()) {
        let spares =
            files::names_in(&shelf.join("changes"))?.into_iter().map(|change| shelf.join("changes").join(change));
        let (old, recent): (Vec<_>, Vec<_>) = spares.partition(|spare| is_older(last_written(spare), KEPT));
        if recent.is_empty() { vec![shelf] } else { old }.iter().try_for_each(fs::remove_dir_all)?;
    }
    files::replace(&all.join("swept"), b"")
}

/// A new branch takes along what was not committed on the one that it was made from.
fn inherit(project: &Project, parent: &Path, own: &Path, made: SystemTime) -> Result<()> {
    if own.exists() {
        return Ok(());
    }
    for change in files::names_in(&parent.join("changes"))? {
        let spare = parent.join("changes").join(&change);
        let segments = segment::all(&spare)?.into_iter().map(|segment| segment.file).collect::<Vec<_>>();
        let is_whole = segments.iter().all(|file| project.change_folder(&change).join(file).exists());
        if !is_whole && last_written(&spare).is_some_and(|written| written < made + Duration::from_secs(1)) {
            for file in segments.into_iter().chain(documents_in(&spare)) {
                keep::copy(&spare.join(&file), &own.join("changes").join(&change).join(&file))?;
            }
            keep::settings(parent).for_each(|file| drop(keep::copy(&parent.join(&file), &own.join(&file))));
        }
    }
    Ok(())
}
