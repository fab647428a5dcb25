//! The folder in which all projects' lanes lie.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::base::files;

pub fn state() -> Result<PathBuf> {
    let given = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let state = given.or_else(|| Some(env::home_dir()?.join(".local/state"))).context("there is no home folder")?;
    Ok(state.join("steprail"))
}

pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    files::names_in(folder).unwrap_or_default().into_iter().map(|name| folder.join(name)).collect()
}
