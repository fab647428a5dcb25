//! Bringing over sillyspec's state. The source is only read, and nothing in it counts as proved.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    base::{
        code::Code,
        files, git, limits, name,
        problem::fail,
        project::{JOURNAL, Project},
        syntax,
        words::Language,
    },
    engine::{Request, call::Call, notice::Notice, settle},
    formats::stage::Library,
    model::{Completion, Entry, Event, NoteKind, Start, Submission, Time},
    store::{Step, Transaction, Workspace, pins},
};

const STATE: &str = ".sillyspec/.runtime/progress.json";
/// The flow whose stages and steps are sillyspec's.
const FLOW: &str = "spec";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Progress {
    current_change: Option<String>,
    current_stage: Option<String>,
    stages: IndexMap<String, StageProgress>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StageProgress {
    status: String,
    started_at: Option<String>,
    completed_at: Option<String>,
    steps: Vec<StepProgress>,
    /// The format before `run` existed.
    completed_steps: Vec<Value>,
    summaries: IndexMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StepProgress {
    name: String,
    status: String,
    completed_at: Option<String>,
    skipped_at: Option<String>,
    output: Option<String>,
}

impl StageProgress {
    fn is_under_way(&self) -> bool {
        self.status != "completed"
            && (self.status.replace('-', "_") == "in_progress" || self.steps.iter().any(StepProgress::is_done))
    }
}

impl StepProgress {
    fn is_done(&self) -> bool {
        self.status == "completed" || self.status == "skipped"
    }
}

pub fn is_due(project: &Project) -> bool {
    project.root.join(STATE).exists() && files::names_in(&project.path("changes")).is_ok_and(|names| names.is_empty())
}

/// sillyspec's state, as far as it can be read without a project.
struct Source {
    progress: Progress,
    home: Option<PathBuf>,
    /// Its change folders, and the one that is current.
    folders: Vec<String>,
    current: Option<String>,
    /// The name that the change gets here.
    name: String,
}

pub fn validate(workspace: &Workspace, request: &Request, path: Option<&Path>) -> Result<()> {
    find(workspace, path, request.change.as_deref()).map(drop)
}

/// `path` is the state file, or a folder above it.
fn find(workspace: &Workspace, path: Option<&Path>, name: Option<&str>) -> Result<Source> {
    let given = path.map_or_else(|| workspace.project.root.clone(), Path::to_owned);
    let inside = [STATE, ".runtime/progress.json", "progress.json"].map(|file| given.join(file));
    let file =
        if given.is_dir() { inside.iter().find(|file| file.exists()).unwrap_or(&inside[0]).clone() } else { given };
    let progress = read(&file)?;
    let home = file.ancestors().skip(1).take(2).find(|folder| folder.ends_with(".sillyspec")).map(Path::to_owned);
    let changes = home.iter().flat_map(|home| files::names_in(&home.join("changes")).unwrap_or_default());
    let folders: Vec<_> = changes.filter(|folder| folder != "archive" && !folder.starts_with('.')).collect();
    let source = progress
        .current_change
        .clone()
        .filter(|name| name::is_valid(name))
        .or_else(|| (folders.len() == 1).then(|| folders[0].clone()));
    let name = name.or(source.as_deref().filter(|name| name::is_valid(name))).unwrap_or("default").to_owned();
    name::require("change", &name)?;
    Ok(Source { progress, home, folders, current: source, name })
}

pub fn import(call: &mut Call, path: Option<&Path>) -> Result<Notice> {
    let workspace = call.workspace;
    let Source { progress, home, folders, current: source, name } =
        find(workspace, path, call.request.change.as_deref())?;
    let documents = home.map(|home| documents(&home, source.as_deref())).transpose()?.unwrap_or_default();

    let (flow, definition) = workspace.library.flow(Some(FLOW))?;
    let start = Start {
        flow,
        passed_over: resumes_at(&progress, &definition.stages),
        branch: git::branch_at(&workspace.project.root),
        pins: pins::of(workspace, &workspace.library.stages(&definition.stages)?, crate::model::VERSION),
        stages: definition.stages,
        ..Start::default()
    };
    let began = progress.stages.values().find_map(|stage| time(stage.started_at.as_ref()));
    let mut change = call.create(&name, || {
        for (target, source) in &documents {
            files::save(&workspace.project.change_folder(&name).join(target), &fs::read(source)?)?;
        }
        Ok(dated(Event::Started(start), began))
    })?;
    let mut unplaced = 0;
    for (stage, recorded) in &progress.stages {
        unplaced += carry_over(&mut change, stage, recorded);
    }
    settle::settle(&mut change, &mut call.checkout)?;
    change.make_current()?;
    let steps = change.steps().filter(|step| step.record().is_some()).count();
    let noted = if unplaced > 0 { format!(", {unplaced} more kept as notes") } else { String::new() };
    let left = folders.iter().filter(|folder| Some(*folder) != source.as_ref()).count();
    let left =
        if left > 0 { format!(" {left} other change folder(s) stay in .sillyspec/changes.") } else { String::new() };
    let message = format!(
        "Imported sillyspec's state as change {name}: {steps} unproved step(s){noted}, {} document(s).{left}",
        documents.len()
    );
    Ok(Notice::new(message).with("steps", steps))
}

fn read(file: &Path) -> Result<Progress> {
    let (source, label) = (files::read_required(file, limits::DOCUMENT)?, files::label(file));
    match serde_json::from_str::<Progress>(&syntax::straighten(&source)) {
        Ok(progress) if progress.current_stage.is_some() || !progress.stages.is_empty() => Ok(progress),
        Ok(_) => fail(Code::BadImport, format!("{label} names no stage"), format!("Give the path of {STATE}.")),
        Err(error) => fail(
            Code::BadImport,
            format!("{label} is malformed: {error}"),
            "Repair it, or restore sillyspec's backup of it.",
        ),
    }
}

/// The stages before this one were finished or passed over, so their documents are not asked for.
fn resumes_at(progress: &Progress, stages: &[String]) -> usize {
    let is = |test: fn(&StageProgress) -> bool| move |name: &String| progress.stages.get(name).is_some_and(test);
    let after_completed = stages.iter().rposition(is(|stage| stage.status == "completed")).map_or(0, |at| at + 1);
    let current = stages.iter().position(|name| Some(name) == progress.current_stage.as_ref()).unwrap_or(0);
    stages.iter().position(is(StageProgress::is_under_way)).unwrap_or(after_completed.max(current))
}

/// Each document's new name and its source. The newest spec and plan stand in where the change's folder has none.
fn documents(home: &Path, change: Option<&str>) -> Result<IndexMap<String, PathBuf>> {
    let mut documents = IndexMap::new();
    let mut folders: Vec<_> =
        change.map(|change| (home.join("changes").join(change), String::new())).into_iter().collect();
    while let Some((folder, prefix)) = folders.pop() {
        for file in files::names_in(&folder)? {
            let path = folder.join(&file);
            if path.is_dir() && !path.is_symlink() {
                folders.push((path, format!("{prefix}{file}/")));
            } else if path.is_file() && file != JOURNAL {
                documents.insert(format!("{prefix}{file}"), path);
            }
        }
    }
    for (folder, role) in [("specs", "design.md"), ("plans", "plan.md")] {
        for file in
            files::names_in(&home.join(folder))?.into_iter().rev().filter(|file| file.rsplit('.').next() == Some("md"))
        {
            let target = if documents.contains_key(role) { format!("{folder}/{file}") } else { role.to_owned() };
            documents.insert(target, home.join(folder).join(file));
        }
    }
    Ok(documents)
}

fn time(text: Option<&String>) -> Option<Time> {
    text?.parse().ok()
}

fn dated(event: Event, at: Option<Time>) -> Entry {
    let entry = Entry::now(event);
    Entry { at: at.unwrap_or(entry.at), ..entry }
}

/// Records one stage's steps, and returns how many have no counterpart here and became notes.
fn carry_over(change: &mut Transaction, stage: &str, recorded: &StageProgress) -> usize {
    let at = change.stages.iter().position(|known| known.name == stage);
    let own: Vec<_> = at.into_iter().flat_map(|at| change.steps_of(at)).collect();
    let chinese = Library::built_in(stage, Language::Zh).map_or_default(|stage| stage.steps);
    let waves: Vec<_> = recorded.steps.iter().filter(|step| step.name.starts_with("Wave ")).collect();
    // sillyspec invents waves for a plan that it cannot read, so they carry over only where the counts agree.
    let waves_agree = waves.len() == own.iter().filter(|step| step.is_repeated()).count();
    let (mut placed, mut entries) = (Vec::<&StepProgress>::new(), Vec::new());
    for (position, &ours) in own.iter().enumerate() {
        let name = chinese.iter().find(|step| step.id == ours.definition.id).map(|step| &step.name);
        let step = if ours.is_repeated() {
            waves.get(ours.place.repeat - 1).copied().filter(|_| waves_agree)
        } else {
            recorded.steps.iter().find(|step| Some(&step.name) == name)
        };
        let number = position + 1;
        let by_number = recorded.steps.is_empty()
            && recorded.completed_steps.iter().any(|done| done.get("id").unwrap_or(done) == number);
        if let Some(step) = step.filter(|step| step.is_done()) {
            placed.push(step);
            let at = time(step.completed_at.as_ref().or(step.skipped_at.as_ref()));
            entries.push(carried(ours, step.status == "skipped", step.output.clone(), at));
        } else if by_number || recorded.status == "completed" {
            let summary = recorded.summaries.get(&number.to_string()).map(syntax::word);
            entries.push(carried(ours, false, summary, time(recorded.completed_at.as_ref())));
        }
    }
    let unplaced: Vec<_> = recorded
        .steps
        .iter()
        .filter(|step| step.is_done() && !placed.iter().any(|other| std::ptr::eq(*other, *step)))
        .collect();
    for step in &unplaced {
        let text = format!(
            "sillyspec {stage}, {} ({}): {}",
            step.name,
            step.status,
            step.output.as_deref().unwrap_or_default()
        );
        entries.push(dated(Event::Noted { kind: NoteKind::Info, text }, time(step.completed_at.as_ref())));
    }
    for entry in entries {
        change.record_entry(entry);
    }
    unplaced.len()
}

fn carried(step: Step, skipped: bool, output: Option<String>, at: Option<Time>) -> Entry {
    let submission = Submission { output, ..Submission::default() };
    let completion = Completion {
        step: step.key.clone(),
        submission,
        tasks: step.task_keys(),
        imported: true,
        ..Completion::default()
    };
    dated(if skipped { Event::Skipped } else { Event::Done }(Box::new(completion)), at)
}
