//! What every command shares: the global options, and ways into the engine.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::terminal;
use crate::{
    base::{code::Code, files, limits::Limit, problem::fail, project::Project},
    engine,
    engine::{Request, import},
    front::render::{Format, Output, Render},
    store::{Change, Workspace},
};

pub struct Session {
    pub change: Option<String>,
    pub format: Format,
}

impl Session {
    /// Applies `-C`, as git does.
    pub fn enter(folders: &[PathBuf]) -> Result<()> {
        for folder in folders.iter().filter(|folder| !folder.as_os_str().is_empty()) {
            if let Err(error) = std::env::set_current_dir(folder) {
                return fail(
                    Code::NoFolder,
                    format!("cannot enter {}: {error}", folder.display()),
                    "Give `-C` a folder that exists.",
                );
            }
        }
        Ok(())
    }

    pub fn project() -> Result<Project> {
        Ok(Project::locate(&std::env::current_dir().context("cannot read the working directory")?))
    }

    /// The project's settings and stages, for commands that concern no change.
    pub fn settings() -> Result<Workspace> {
        Ok(Workspace { observer: terminal::elapsed_time(), ..Workspace::of(Self::project()?)? })
    }

    pub fn workspace() -> Result<Workspace> {
        let mut workspace = Self::settings()?;
        if let Some(notice) = import::on_first_use(&mut workspace) {
            terminal::remark(&notice);
        }
        Ok(workspace)
    }

    pub fn change(&self) -> Option<&str> {
        self.change.as_deref()
    }

    pub fn show(&self, value: &impl Render) -> Output {
        Output::of(value, self.format)
    }

    pub fn transition(&self, request: Request) -> Result<Output> {
        Ok(self
            .show(&engine::transition(&mut Self::workspace()?, &Request { change: self.change.clone(), ..request })?))
    }

    /// Shows something about the change, without starting or recording anything.
    pub fn look<T: Render>(&self, view: impl FnOnce(&Change) -> Result<T>) -> Result<Output> {
        let workspace = Self::workspace()?;
        Ok(self.show(&view(&Change::open(&workspace, self.change())?)?))
    }
}

/// A file's text, where `-` is the standard input.
pub fn read(path: &Path, limit: Limit) -> Result<String> {
    if path == Path::new("-") {
        files::read_from(io::stdin().lock(), "the input", limit)
    } else {
        files::read_required(path, limit)
    }
}

/// Text that was given on the command line, or in a file.
pub fn text_or_file(text: Option<String>, file: Option<&Path>, limit: Limit) -> Result<Option<String>> {
    file.map(|path| read(path, limit)).transpose().map(|read| read.or(text))
}
