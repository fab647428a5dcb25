//! What every command shares: who is calling, the global options, and ways into the engine.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    base::{
        files,
        limits::{self, Limit},
        project::Project,
    },
    engine::{self, Request},
    front::render::{Format, Output, Render},
    model::Channel,
    store::{Change, Observer, Workspace},
};

/// What differs between a shell and a tool call.
pub trait Caller {
    fn observer(&self) -> Option<Observer>;

    fn channel(&self) -> Channel;

    /// A line that goes ahead of the result.
    fn remark(&self, line: &str);

    /// Lines that stay below the remarks, in place of the last such lines, where they can be redrawn.
    fn pin(&self, _lines: &[String]) {}

    /// Whether `-` means the standard input.
    fn has_input(&self) -> bool;

    /// A file that the caller named, if it may be read.
    fn file(&self, path: &Path) -> Result<PathBuf>;
}

pub struct Session<'a> {
    pub caller: &'a dyn Caller,
    pub change: Option<String>,
    pub format: Format,
}

pub fn project() -> Result<Project> {
    Ok(Project::locate(&std::env::current_dir().context("cannot read the working directory")?))
}

impl Session<'_> {
    /// The project's settings and stages, for commands that concern no change.
    pub fn settings(&self) -> Result<Workspace> {
        let project = project()?.holding(self.change());
        for line in engine::recover(&project) {
            self.caller.remark(&format!("⚠ {line}"));
        }
        Ok(Workspace { observer: self.caller.observer(), ..Workspace::of(project)? })
    }

    pub fn workspace(&self) -> Result<Workspace> {
        let mut workspace = self.settings()?;
        if let Some(notice) = engine::import_on_first_use(&mut workspace) {
            self.caller.remark(&notice);
        }
        Ok(workspace)
    }

    pub fn change(&self) -> Option<&str> {
        self.change.as_deref()
    }

    pub fn show(&self, value: &impl Render) -> Output {
        Output::of(value, self.format)
    }

    /// On the change that the request names, or else the session's.
    pub fn request(&self, request: impl Into<Request>) -> Request {
        let request = request.into();
        Request { change: request.change.or_else(|| self.change.clone()), ..request }
    }

    pub fn perform(&self, request: impl Into<Request>) -> Result<Output> {
        Ok(self.show(&engine::perform(&mut self.workspace()?, &self.request(request))?))
    }

    /// Shows something about the change, without starting or recording anything.
    pub fn look<T: Render>(&self, view: impl FnOnce(&Change) -> Result<T>) -> Result<Output> {
        let workspace = self.workspace()?;
        Ok(self.show(&view(&workspace.store().open(self.change())?)?))
    }

    pub fn is_input(&self, path: &Path) -> bool {
        path == Path::new("-") && self.caller.has_input()
    }

    pub fn read(&self, path: &Path, limit: Limit) -> Result<String> {
        if self.is_input(path) {
            files::read_from(io::stdin().lock(), "the input", limit)
        } else {
            files::read_required(&self.caller.file(path)?, limit)
        }
    }

    /// Text that was given as it is, or in a file.
    pub fn text_or_file(&self, text: Option<String>, file: Option<&Path>) -> Result<Option<String>> {
        Ok(file.map(|path| self.read(path, limits::SUMMARY)).transpose()?.or(text))
    }
}
