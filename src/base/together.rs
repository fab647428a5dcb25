//! Replacing several files so that a kill leaves all of them or none.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::files;

/// A file's new content, or none to remove it.
pub type Replacement = (PathBuf, Option<Vec<u8>>);

/// A stand-in for their folder is made at `spare`, and takes its place in one step. Where the system cannot swap two
/// folders, or a file is reached through a link, they are replaced one by one.
pub fn replace(all: &[Replacement], spare: &Path) -> Result<()> {
    fs::remove_dir_all(spare).ok();
    let Some((first, _)) = all.first() else { return Ok(()) };
    let holds_all = |folder: &&Path| all.iter().all(|(path, _)| path.starts_with(folder) && path != folder);
    let folder = first.ancestors().find(holds_all).unwrap_or(first);
    let is_linked =
        |(path, _): &Replacement| path.ancestors().take_while(|it| it.starts_with(folder)).any(Path::is_symlink);
    let one_by_one = || apply(all, folder, folder);
    if all.len() == 1 || all.iter().any(is_linked) {
        return one_by_one();
    }
    let swapped = || {
        mirror(folder, spare).with_context(|| format!("cannot write {}", files::label(spare)))?;
        apply(all, folder, spare)?;
        if !folder.exists() {
            let moved = folder.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(spare, folder));
            return moved.or_else(|_| one_by_one());
        }
        if swap(folder, spare).is_err() {
            return one_by_one();
        }
        // Shells and editors hold on to the folder itself, so it is brought up to date and put back.
        if apply(all, folder, spare).is_ok() {
            swap(folder, spare).ok();
        }
        Ok(())
    };
    let result = swapped().and_then(|()| Ok(folder.parent().map_or(Ok(()), files::sync_folder)?));
    fs::remove_dir_all(spare).ok();
    result
}

fn apply(all: &[Replacement], folder: &Path, place: &Path) -> Result<()> {
    for (path, content) in all {
        let path = place.join(path.strip_prefix(folder)?);
        match content {
            Some(content) => files::save(&path, content)?,
            None => drop(files::optional(fs::remove_file(&path), &path)?),
        }
    }
    Ok(())
}

fn mirror(folder: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter(|_| folder.exists()) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else {
            fs::hard_link(entry.path(), &copy).or_else(|_| fs::copy(entry.path(), &copy).map(drop))?;
        }
    }
    Ok(())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn swap(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};

    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn swap(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
