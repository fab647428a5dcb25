//! What comes along with another tool's plan: its requirements, and the documents around it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        files, git, limits, name,
        problem::{Problem, fail},
    },
    formats::{
        plan::{self, Plan},
        spec::{SpecFile, SpecFolder, foreign, strict},
    },
    specs::proposal,
    store::{Change, Workspace, deltas},
};

const DOCUMENTS: [&str; 4] = ["proposal.md", "design.md", "requirements.md", "spec.md"];

/// Where a folder is given, its tasks are meant.
pub fn plan_file(given: &Path) -> PathBuf {
    let inside = plan::FILES.iter().rev().map(|file| given.join(file)).find(|path| path.exists());
    inside.unwrap_or_else(|| if given.is_dir() { given.join(plan::FILES[1]) } else { given.to_owned() })
}

/// The folder of a whole change, feature or spec, if that is what the plan's file is part of.
fn home(given: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(given).ok()?;
    path.parent().filter(|_| path.ends_with(plan::FILES[1])).map(Path::to_owned)
}

/// Each delta by its path in the change's folder.
fn requirements(workspace: &Workspace, home: &Path, change: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let folder = SpecFolder::deltas_of(home);
    let capabilities = folder.capabilities();
    if !capabilities.is_empty()
        && (home.join(DOCUMENTS[0]).exists() || capabilities.iter().any(|it| folder.delta(it).is_ok()))
    {
        return capabilities.iter().map(|it| Ok((SpecFolder::delta_file(it), fs::read(folder.file(it))?))).collect();
    }
    let titled = home.file_name().unwrap_or_default().to_string_lossy();
    let titled = titled.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(['-', '_']);
    let file = SpecFolder::delta_file(if name::is_valid(titled) { titled } else { change });
    for source in foreign::FILES {
        let source = files::read(&home.join(source), limits::DOCUMENT)?.unwrap_or_default();
        if let Some(delta) = foreign::delta(&source, |story| strict::statement(workspace.words(), story)) {
            return Ok(vec![(file, delta.into())]);
        }
    }
    Ok(Vec::new())
}

/// Copies all of it into the change's folder, or nothing if that would overwrite a file.
pub fn copy(workspace: &Workspace, change: &str, given: &Path, plan: &Plan) -> Result<()> {
    let is_json = given.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("json"));
    let copy = plan::FILES[if is_json { 2 } else { 0 }].to_owned();
    let (registry, mut all) = (given.with_file_name(&plan.file), vec![(copy, fs::read(given)?)]);
    if registry != given {
        all.push((plan::FILES[1].to_owned(), fs::read(registry)?));
    }
    if let Some(home) = home(given) {
        let deltas = requirements(workspace, &home, change)?;
        let documents = DOCUMENTS.iter().filter(|_| !deltas.is_empty());
        all.extend(documents.filter_map(|file| Some(((*file).to_owned(), fs::read(home.join(file)).ok()?))));
        all.extend(deltas);
    }
    let folder = workspace.project.change_folder(change);
    if let Some((file, _)) =
        all.iter().find(|(file, content)| fs::read(folder.join(file)).is_ok_and(|there| there != *content))
    {
        let message = format!("{} already holds another plan", files::label(&folder.join(file)));
        return fail(Code::PlanExists, message, "Move it away, or pick another name.");
    }
    all.iter().try_for_each(|(file, content)| files::save(&folder.join(file), content))
}

/// A delta that git has was written against the spec of the commit that added it, however long ago that was.
fn as_first_committed(change: &Change, home: &Path, capability: &str) -> Option<SpecFile> {
    let mut log = git::program(&change.workspace.project.root);
    log.args(["log", "--diff-filter=A", "--format=%H", "-1", "--"]).arg(SpecFolder::deltas_of(home).file(capability));
    let commit = String::from_utf8(git::run(&mut log, b"").ok()?).ok()?;
    deltas::committed(change, Some(commit.trim()).filter(|id| !id.is_empty())?, capability)
        .as_deref()
        .map(SpecFile::parse)
}

/// Keeps the text that the adopted deltas began from, and says what would stop them from merging.
pub fn base_deltas(change: &Change, given: &Path) -> Vec<String> {
    let (folder, Some(home)) = (SpecFolder::deltas_of(&change.folder()), home(given)) else { return Vec::new() };
    let faults = || -> Result<Vec<String>> {
        for capability in &folder.capabilities() {
            let delta = folder.delta(capability)?;
            deltas::pin(
                change,
                capability,
                &delta,
                &as_first_committed(change, &home, capability).unwrap_or_default(),
            )?;
            deltas::pin(change, capability, &delta, &deltas::base(change, capability, delta.targets())?)?;
        }
        let problems = proposal::all(change)?.into_iter().flat_map(|it| [it.merged.faults, it.slips].concat());
        Ok(problems.map(|problem| format!("{problem}. {}", problem.fix)).take(10).collect())
    };
    faults().map_err(Problem::from).unwrap_or_else(|problem| vec![format!("{problem}. {}", problem.fix)])
}
