//! A folder of capabilities: the living spec, a change's deltas, or the text that those began from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::{
    delta::Delta,
    file::SpecFile,
    links::{LINKS, Links},
};
use crate::{
    base::{code::Code, cores, files, limits, problem::Problem, project::Project},
    formats::markdown::conflict,
};

const FILE: &str = "spec.md";
const OPENSPECS: &str = "openspec/specs";
const CAPABILITIES_FOR_THREADS: usize = 8;

#[derive(Debug, Clone)]
pub struct SpecFolder(pub PathBuf);

impl SpecFolder {
    /// Within a change's folder.
    pub const DELTAS: &str = "specs";
    const BASE: &str = "base";

    pub fn living(project: &Project) -> Self {
        let theirs = project.root.join(OPENSPECS);
        Self(if theirs.is_dir() { theirs } else { project.path("specs") })
    }

    pub fn is_openspecs(&self) -> bool {
        self.0.ends_with(OPENSPECS)
    }

    pub fn deltas_of(change: &Path) -> Self {
        Self(change.join(Self::DELTAS))
    }

    pub fn base_of(change: &Path) -> Self {
        Self(change.join(Self::BASE))
    }

    /// A delta's path within its change's folder.
    pub fn delta_file(capability: &str) -> String {
        format!("{}/{capability}/{FILE}", Self::DELTAS)
    }

    /// Each Markdown file, by its path within the folder.
    pub fn documents(&self) -> Vec<String> {
        let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = WalkDir::new(&self.0).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_shown);
        let found = entries.flatten().filter(|entry| entry.path().extension().is_some_and(|suffix| suffix == "md"));
        found.filter_map(|entry| Some(files::slashed(entry.path().strip_prefix(&self.0).ok()?))).collect()
    }

    pub fn capabilities(&self) -> Vec<String> {
        let capability = |path: &String| Some(path.strip_suffix(FILE)?.strip_suffix('/')?.to_owned());
        self.documents().iter().filter_map(capability).collect()
    }

    /// What `work` gives for each capability.
    pub fn each<T: Send>(&self, work: impl Fn(&str) -> T + Sync) -> Vec<T> {
        cores::map(&self.capabilities(), CAPABILITIES_FOR_THREADS, |capability| work(capability))
    }

    pub fn file(&self, capability: &str) -> PathBuf {
        self.0.join(capability).join(FILE)
    }

    pub fn links_file(&self, capability: &str) -> PathBuf {
        self.0.join(capability).join(LINKS)
    }

    pub fn source(&self, capability: &str) -> Result<Option<String>> {
        let (path, source) = (self.file(capability), files::read(&self.file(capability), limits::DOCUMENT)?);
        match source.as_deref().map_or_default(conflict::find).first() {
            Some(markers) => Err(Problem { code: Code::BadSpec, ..markers.problem(&files::label(&path)) }.into()),
            None => Ok(source),
        }
    }

    pub fn read(&self, capability: &str) -> Result<Option<SpecFile>> {
        Ok(self.source(capability)?.as_deref().map(SpecFile::parse))
    }

    pub fn delta(&self, capability: &str) -> Result<Delta> {
        Delta::parse(&self.source(capability)?.unwrap_or_default(), &files::label(&self.file(capability)))
    }

    pub fn links(&self, capability: &str) -> Result<Links> {
        let path = self.links_file(capability);
        files::read(&path, limits::DOCUMENT)?
            .map_or(Ok(Links::default()), |it| Links::parse(&it, files::lazy_label(&path)))
    }
}
