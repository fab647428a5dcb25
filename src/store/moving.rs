//! Taking a change out of its folder: to rename it, or to remove it. A twin in that folder stays as it is.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use chrono::Utc;

use super::{
    Change,
    change::documents_in,
    journal::{self, lines},
    spare,
};
use crate::base::{
    code::Code,
    files,
    problem::fail,
    project::{JOURNAL, Lock},
};

pub(super) fn rename(change: &Change, name: &str, lock: &Lock) -> Result<()> {
    let target = change.workspace.project.change_folder(name);
    // Some file systems take a name in another case for the same.
    if target.exists() && name.to_lowercase() != change.name.to_lowercase() {
        return fail(
            Code::NameTaken,
            format!("{} exists", files::label(&target)),
            "Pick another name, or move it away.",
        );
    }
    take_to(change, &target, lock)
}

pub(super) fn remove(change: &Change, lock: &Lock) -> Result<PathBuf> {
    let target =
        change.workspace.project.runtime(format!("removed/{}-{}", change.name, Utc::now().format("%Y%m%dT%H%M%S%3f")));
    fs::create_dir_all(change.workspace.project.runtime("removed"))?;
    take_to(change, &target, lock).map(|()| target)
}

fn take_to(change: &Change, target: &Path, lock: &Lock) -> Result<()> {
    spare::forget(&change.workspace.project, &change.name, lock)?;
    if change.has_twin() {
        return part(change, target);
    }
    fs::rename(change.folder(), target).with_context(|| format!("cannot create {}", files::label(target)))
}

/// Both keep the documents. The events are written in their new place before they leave the old one.
fn part(change: &Change, target: &Path) -> Result<()> {
    let (folder, mut events) = (change.folder(), Vec::new());
    let replayed =
        journal::replay(&folder, |owner, entry, line| events.push((owner, entry.id, [line, b"\n"].concat())))?;
    let own = replayed.positions.iter().position(|position| position.change == change.id());
    events.retain(|(owner, ..)| Some(*owner) == own);
    for document in documents_in(&folder) {
        files::save(&target.join(&document), &fs::read(folder.join(&document))?)?;
    }
    files::save(&target.join(JOURNAL), &events.iter().flat_map(|(.., line)| line).copied().collect::<Vec<_>>())?;
    let moved: HashSet<_> = events.into_iter().map(|(_, id, _)| id).collect();
    for (segment, _) in replayed.applied.iter().filter(|(_, owner)| owner.is_none() || *owner == own) {
        let (path, mut rest) = (folder.join(&segment.file), Vec::new());
        lines::read(&path, |entry, line| rest.extend(line.iter().chain(b"\n").filter(|_| !moved.contains(&entry.id))))?;
        if rest.is_empty() { fs::remove_file(&path)? } else { files::save(&path, &rest)? }
    }
    Ok(())
}
