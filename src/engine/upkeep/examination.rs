//! What `doctor` has found and repaired so far.

use std::{fs, path::Path};

use anyhow::Result;
use chrono::Utc;

use crate::base::{files, phrase::Phrase, problem::Problem, project::Project};

#[derive(Default)]
pub struct Examination {
    pub may_repair: bool,
    pub failures: Vec<Problem>,
    pub repairs: Vec<String>,
    pub warnings: Vec<Phrase>,
}

/// Returns the copy's path, as the caller would type it.
pub fn keep_copy(project: &Project, damaged: &Path, name: &str) -> Result<String> {
    let copy = project.runtime(format!("{name}.damaged-{}", Utc::now().format("%Y%m%dT%H%M%S%3f")));
    files::save(&copy, &fs::read(damaged)?)?;
    Ok(project.shown(&copy))
}
