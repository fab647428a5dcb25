//! Deleting large worktrees takes seconds, so they are moved aside for a process that nobody waits for.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result};

use super::places::{folders_in, state};
use crate::run::{copy::furnish, process};

const MARK: &str = "removed-";

/// Its name is free at once, even if a git that a killed `drive` started is still writing there.
pub fn put(folder: &Path) -> Result<()> {
    let aside = state()?.join(format!("{MARK}{:08x}", fastrand::u32(..)));
    fs::rename(folder, aside).with_context(|| format!("cannot remove {}", folder.display()))
}

pub fn empty_in_background() -> Result<()> {
    let mut command = process::own("sweep")?;
    command.current_dir(state()?).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut sweeper = command.spawn().context("cannot start deleting the landed worktrees")?;
    std::thread::spawn(move || sweeper.wait());
    Ok(())
}

/// Also takes what an earlier sweep left when it was cut off.
pub fn empty() -> Result<()> {
    process::detach();
    let is_trash = |folder: &&PathBuf| folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(MARK));
    folders_in(&state()?).iter().filter(is_trash).for_each(|folder| furnish::remove(folder));
    Ok(())
}
