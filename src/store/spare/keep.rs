//! Bringing a change's spare up to date after a write.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::Result;

use super::watch::{Watch, shelf, spares};
use crate::{
    base::{
        files::{self, Stamp},
        git,
        project::{Lock, Project},
    },
    formats::config,
    store::{
        Change,
        change::documents_in,
        journal::{Position, segment},
    },
};

/// What a change cannot be read without, beside its own folder.
const SETTINGS: [&str; 3] = [config::FILE, "flows.toml", ".gitattributes"];

pub(super) fn settings(folder: &Path) -> impl Iterator<Item = String> {
    let stages = files::names_in(&folder.join("stages")).unwrap_or_default();
    SETTINGS.map(str::to_owned).into_iter().chain(stages.into_iter().map(|file| format!("stages/{file}")))
}

/// The copy gets the file's time, which tells later whether it is still the same.
pub(super) fn copy(file: &Path, to: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(file)?;
    if !found.is_file() || Stamp::at(to) == Some(Stamp::of(&found)) {
        return Ok(());
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::remove_file(to).ok();
    fs::copy(file, to)?;
    File::options().write(true).open(to)?.set_modified(found.modified()?)
}

/// `before` is where the journal stood ahead of the write.
pub fn keep(change: &Change, before: &Position, _held: &Lock) -> Result<()> {
    let (project, folder, last) = (&change.workspace.project, change.folder(), &change.position.last);
    let shelf = shelf(project, git::branch_at(&project.root).as_deref());
    let (spare, mut watch) = (shelf.join("changes").join(&change.name), Watch::load(project));
    let is_watched = watch.value.as_ref().is_some_and(|watch| watch.has(&change.name));
    let grown = || File::options().append(true).open(spare.join(&last.file)).ok();
    match grown().filter(|copy| is_watched && copy.metadata().is_ok_and(|copy| copy.len() == before.end.at)) {
        Some(mut copy) if before.last == *last => {
            let (mut file, mut added) = (File::open(folder.join(&last.file))?, Vec::with_capacity(4096));
            file.seek(SeekFrom::Start(before.end.at))?;
            file.read_to_end(&mut added)?;
            copy.write_all(&added)?;
        }
        _ => {
            // Those before the one that the write followed are there already, unless that one is not.
            let earlier = if spare.join(&before.last.file).exists() { Vec::new() } else { segment::all(&folder)? };
            for segment in earlier.iter().filter(|segment| !spare.join(&segment.file).exists()).chain([last]) {
                copy(&folder.join(&segment.file), &spare.join(&segment.file))?;
            }
            watch.value = Some(watch.value.unwrap_or_default().renewed(project, Some(&change.name)));
            watch.store();
        }
    }
    let present = documents_in(&folder);
    for file in &present {
        copy(&folder.join(file), &spare.join(file)).ok();
    }
    for file in documents_in(&spare).iter().filter(|file| !present.contains(file)) {
        fs::remove_file(spare.join(file))?;
    }
    settings(&project.path("")).for_each(|file| drop(copy(&project.path(&file), &shelf.join(&file))));
    Ok(())
}

/// On every branch, so that a removal which was meant is not undone.
pub fn forget(project: &Project, change: &str, _held: &Lock) -> Result<()> {
    for spare in spares(project, change)? {
        fs::remove_dir_all(spare).ok();
    }
    Ok(())
}
