//! A host's hooks. They never run project commands, and where anything is amiss they stay out of the way.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use serde_json::Value;

use super::{
    install::{self, Choices},
    table::{self, HOSTS, Host, MOMENTS, SHARED_HOOKS},
};
use crate::{
    base::{
        code::Code,
        files::{self, Cache},
        invocation::Invocation,
        phrase::say,
        problem::{fail, suggest},
        project::{FOLDER, JOURNAL, Project, SEGMENTS},
        syntax, text,
        words::fill,
    },
    checks::unchanged,
    engine::{self, Request, claims, notice::Exit},
    front::render::{Format, Output},
    store::{Workspace, cursor, schedule},
};

/// Below every host's own cap.
const MOST_NUDGES: u64 = 5;
const PATH_KEYS: [&str; 4] = ["file_path", "notebook_path", "path", "filePath"];
const PATCH_KEYS: [&str; 4] = ["command", "patchText", "input", "patch"];
const PATCH_MARKS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// The reply for the host, which may be empty.
pub fn reply(host: &str, moment: &str, input: &str, folder: &Path) -> Result<String> {
    if !MOMENTS.contains(&moment) {
        return fail(Code::Usage, format!("`{moment}` is no hook"), suggest(moment, MOMENTS));
    }
    let (named, input) = (table::find(host)?, serde_json::from_str(input).unwrap_or(Value::Null));
    let given = [&input["cwd"], &input["workspace_roots"][0]].into_iter().filter_map(Value::as_str).map(Path::new);
    let folder = given.into_iter().find(|given| given.is_absolute() && given.is_dir()).unwrap_or(folder);
    let project = Project::locate(folder);
    // Some hosts also run the hooks that were registered for another. They get one answer, in their own format.
    let host = HOSTS.iter().find(|host| named.name == SHARED_HOOKS && (host.hooks.is_own)(&input)).unwrap_or(named);
    let has_own = |installed: Choices| installed.hooks && installed.hosts.iter().any(|name| name == host.name);
    let is_echo = host.name != named.name && has_own(install::installed(&project));
    let (template, message) = match moment {
        _ if is_echo || !project.exists => ("", Ok(None)),
        "start" => (host.hooks.context, resume_view(project)),
        "stop" => (host.hooks.keep_going, nudge(project, &input)),
        _ => (host.hooks.refuse, guard(project, &edited_paths(host, &input), folder)),
    };
    Ok(match message {
        Ok(Some(message)) => fill(template, &[&syntax::json(&text::inert(&message))]),
        _ if moment == "edit" => host.hooks.pass.to_owned(),
        _ => String::new(),
    })
}

fn resume_view(project: Project) -> Result<Option<String>> {
    // A process that `drive` started sees only its brief.
    if Workspace::is_driven() {
        return Ok(None);
    }
    let losses = engine::recover(&project).iter().map(|line| format!("⚠ {line}\n")).collect::<Vec<_>>().concat();
    let outcome = engine::perform(&mut Workspace::of(project)?, &Request::default())?.into_outcome();
    let step = (outcome.exit != Exit::Complete).then(|| Output::of(&outcome, Format::SHELL).stdout);
    Ok(Some(losses + &step.unwrap_or_default()).filter(|view| !view.is_empty()))
}

fn nudge(project: Project, input: &Value) -> Result<Option<String>> {
    let was_interrupted = input["status"].as_str().is_some_and(|status| status != "completed");
    if was_interrupted || input["loop_count"].as_u64() >= Some(MOST_NUDGES) || Workspace::is_driven() {
        return Ok(None);
    }
    let workspace = Workspace::of(project)?;
    let change = workspace.store().open(None)?;
    let Some(step) = change.current().filter(|step| change.state.is_open() && step.definition.autonomous) else {
        return Ok(None);
    };
    if !change.questions().is_empty()
        || !schedule::blockers(&change).is_empty()
        || claims::of_another(&change).is_some()
    {
        return Ok(None);
    }
    let session = ["session_id", "sessionId", "conversation_id"].iter().find_map(|key| input[key].as_str());
    let path = workspace.project.runtime("nudges.json");
    let mut counts = Cache::<IndexMap<String, u64>>::load(path.clone()).value;
    let count =
        counts.entry(text::digest(syntax::json(&(session, &change.name, step.key, change.state.epoch)))).or_default();
    if *count >= MOST_NUDGES {
        return Ok(None);
    }
    *count += 1;
    counts.drain(..counts.len().saturating_sub(50));
    // A nudge that cannot be counted is not given, since nothing would end the loop.
    std::fs::write(&path, syntax::json(&counts))?;
    Ok(Some(say!(change.words().nudge, step.id(), &change.name, Invocation::resume().on(&change.name)).to_string()))
}

fn edited_paths(host: &Host, input: &Value) -> Vec<String> {
    let tool = input["tool_name"].as_str().or(input["toolName"].as_str());
    if !tool.is_some_and(|tool| host.hooks.edit_tools.contains(&tool)) {
        return Vec::new();
    }
    let given = input.get("tool_input").unwrap_or(&input["toolArgs"]);
    let decoded = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let arguments = decoded.as_ref().unwrap_or(given);
    if arguments["command"] == "view" {
        return Vec::new();
    }
    let patches = PATCH_KEYS.iter().map(|key| &arguments[key]).chain([arguments]).filter_map(Value::as_str);
    let patched =
        patches.flat_map(str::lines).filter_map(|line| PATCH_MARKS.iter().find_map(|mark| line.strip_prefix(mark)));
    PATH_KEYS
        .iter()
        .filter_map(|key| arguments[key].as_str())
        .chain(patched.map(str::trim))
        .map(str::to_owned)
        .collect()
}

/// A path from the project's root, with `..` and links resolved as far as it exists.
fn in_project(project: &Project, path: &Path) -> Option<String> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    let real =
        plain.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(plain.strip_prefix(start).ok()?)))?;
    Some(files::slashed(real.strip_prefix(project.root.canonicalize().ok()?).ok()?))
}

fn guard(project: Project, paths: &[String], folder: &Path) -> Result<Option<String>> {
    let paths: Vec<_> = paths.iter().filter_map(|path| in_project(&project, &folder.join(path))).collect();
    if paths.is_empty() {
        return Ok(None);
    }
    let workspace = Workspace::of(project)?;
    let change = workspace.store().open(None)?;
    let words = change.words();
    let refusal = |path: &String| match path.split('/').collect::<Vec<_>>()[..] {
        [FOLDER, "changes", _, JOURNAL]
        | [FOLDER, "changes", _, SEGMENTS, _]
        | [FOLDER, ".runtime", cursor::FILE | "cursors", ..] => {
            Some(say!(words.guard_record, path, Invocation::resume()))
        }
        _ => change.current().and_then(|step| {
            Some(say!(words.guard_frozen, path, step.id(), Invocation::resume(), unchanged::way_to_edit(step, path)?))
        }),
    };
    Ok(paths
        .iter()
        .find_map(refusal)
        .filter(|_| change.state.is_open())
        .map(|refusal| refusal.addressed(&change.name).to_string()))
}
