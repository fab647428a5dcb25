//! Bringing a change's spare up to date after a write.

use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom},
    path::Path,
};

use anyhow::Result;
use walkdir::WalkDir;

use super::watch::{Watch, shelf, spares};
use crate::{
    base::{
        files::{self, Stamp},
        git, limits,
        project::{JOURNAL, Lock, Project, SEGMENTS},
    },
    formats::config,
    store::{
        Change,
        journal::{Position, segment},
    },
};

/// What a change cannot be read without, beside its own folder.
const SETTINGS: [&str; 3] = [config::FILE, "flows.toml", ".gitattributes"];

pub(super) fn settings(folder: &Path) -> impl Iterator<Item = String> {
    let stages = files::names_in(&folder.join("stages")).unwrap_or_default();
    SETTINGS.map(str::to_owned).into_iter().chain(stages.into_iter().map(|file| format!("stages/{file}")))
}

/// The files in a change's folder, less its journal.
pub fn documents(folder: &Path) -> Vec<String> {
    let is_journal = |entry: &walkdir::DirEntry| {
        entry.depth() == 1 && [JOURNAL, SEGMENTS].iter().any(|name| entry.file_name() == *name)
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| !is_journal(entry)).flatten();
    let found = entries.filter(|entry| entry.file_type().is_file());
    found.filter_map(|entry| Some(files::slashed(entry.path().strip_prefix(folder).ok()?))).collect()
}

/// The copy gets the file's time, which tells later whether it is still the same.
pub(super) fn copy(file: &Path, to: &Path) -> io::Result<()> {
    let found = fs::metadata(file)?;
    if Stamp::at(to) == Some(Stamp::of(&found)) {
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
            let mut file = File::open(folder.join(&last.file))?;
            file.seek(SeekFrom::Start(before.end.at))?;
            io::copy(&mut file, &mut copy)?;
        }
        _ => {
            let is_behind = |file: &String| *file == last.file || !spare.join(file).exists();
            for file in segment::all(&folder)?.into_iter().map(|segment| segment.file).filter(is_behind) {
                copy(&folder.join(&file), &spare.join(&file))?;
            }
            watch.value = Some(watch.value.unwrap_or_default().renewed(project, Some(&change.name)));
            watch.store();
        }
    }
    let present = documents(&folder);
    let is_small = |file: &&String| {
        Stamp::at(&folder.join(file)).is_some_and(|Stamp(bytes, _)| bytes <= limits::DOCUMENT.bytes as u64)
    };
    for file in present.iter().filter(is_small) {
        copy(&folder.join(file), &spare.join(file))?;
    }
    for file in documents(&spare).iter().filter(|file| !present.contains(file)) {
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
