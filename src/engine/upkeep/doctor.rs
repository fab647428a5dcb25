//! `doctor`: finding damage, and repairing it with a copy of each damaged file kept.

use std::fs;

use anyhow::Result;

use super::{
    conflicts,
    examination::{Examination, keep_copy},
    journals,
};
use crate::{
    base::{
        code::Code,
        files,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::{Problem, distinct, suggest},
        project::{Lock, Project},
        text,
    },
    engine::{
        call::twin_warning,
        notice::{Exit, Notice},
        recovery,
    },
    formats::config::{self, Command, Purpose},
    run::{lane::Lane, results::Ledger, runners::Suite},
    store::{Workspace, cursor, index},
};

pub fn examine(project: &Project, repair: bool) -> Result<Notice> {
    if !project.exists {
        return Ok(Notice::new("✓ There is no project here yet, so nothing to check."));
    }
    let warnings = recovery::recover_fully(project).into_iter().map(Phrase::from).collect();
    let mut found = Examination { may_repair: repair, warnings, ..Examination::default() };
    if repair {
        config::set_up(project)?;
    }
    let mut lock = repair.then(|| project.lock()).transpose()?;
    for name in files::names_in(&project.path("changes"))? {
        conflicts::examine(project, &name, &mut found)?;
        journals::examine(project, &name, &mut found)?;
    }
    let Examination { mut failures, mut repairs, mut warnings, .. } = found;
    warnings.extend(Lane::all_of(project).iter().map(|lane| lane.kept_warning().into()));
    match Workspace::of(project.clone()) {
        Ok(workspace) => {
            failures.extend(definitions(&workspace));
            warnings.extend(unread_suites(&workspace));
            match (cursor::read(&cursor::path(&workspace.project)).map_err(Problem::from), lock.take()) {
                (Err(problem), Some(lock)) if problem.code == Code::BadCursor => {
                    repairs.push(rebuild_cursor(&workspace, lock)?);
                }
                (Err(problem), _) => failures.push(problem),
                (Ok(_), _) => {}
            }
            let all = index::summaries(&workspace)?;
            let twins = all
                .iter()
                .filter(|change| change.has_twin)
                .filter_map(|change| workspace.store().peek(&change.name).ok());
            warnings.extend(twins.map(|change| twin_warning(&change).into()));
            let unreadable = all.iter().filter(|change| change.error.is_some());
            failures
                .extend(unreadable.filter_map(|change| workspace.store().peek(&change.name).err()).map(Problem::from));
        }
        Err(error) => failures.push(error.into()),
    }
    repairs.extend(
        (failures.is_empty() && repairs.is_empty())
            .then(|| "✓ The journals, the cursor, the settings and the stages are sound.".to_owned()),
    );
    Ok(Notice { warnings, ..Notice::new(repairs.join("\n")) }.failing(distinct(failures), Exit::Error))
}

/// How to do better, for each suite whose tests cannot be told apart.
fn unread_suites(workspace: &Workspace) -> Vec<Phrase> {
    let Some((name, suites)) = workspace.config.command_for(Purpose::Tests) else { return Vec::new() };
    let ledger = Ledger::load(&workspace.project).value;
    let advice = |command: &Command| {
        let (runner, habits) = (Suite::new(command, &workspace.project.root).runner_name(), ledger.habits(command));
        let cause = match (&command.report, runner) {
            _ if habits.map_or(command.report.is_some() || runner.is_some(), |habits| !habits.is_unread) => {
                return None;
            }
            (Some(glob), _) => format!("its last run wrote no JUnit XML that matches {glob}"),
            (None, Some(runner)) => format!("{runner} could not be made to report each test from there"),
            (None, None) => "it starts no runner that steprail knows".to_owned(),
        };
        Some(say!(
            "`{0}` counts as one test, since {1}. Start the runner directly, or have it write JUnit XML and name that: `{2}`",
            text::line(&command.shown(), 200),
            cause,
            Invocation::set(&format!("commands.{name}.report")).blank("glob")
        ))
    };
    suites.iter().filter_map(advice).collect()
}

/// Faults in the project's settings, stages and flows.
pub fn definitions(workspace: &Workspace) -> Vec<Problem> {
    let library = &workspace.library;
    let names = library.names().unwrap_or_default();
    let mut results = vec![config::edit::validate_patterns(&workspace.config)];
    match library.flows() {
        Ok(flows) => {
            let alone = names
                .iter()
                .filter(|name| !flows.values().any(|flow| flow.stages.contains(name)))
                .map(|name| vec![name.clone()]);
            results.extend(
                flows
                    .values()
                    .map(|flow| flow.stages.clone())
                    .chain(alone)
                    .map(|stages| library.stages(&stages).map(drop)),
            );
        }
        Err(error) => results.push(Err(error)),
    }
    results.extend(names.iter().map(|name| library.stage(name).map(drop)));
    let mut problems = distinct(results.into_iter().filter_map(Result::err).map(Problem::from));
    let stages = names.iter().filter_map(|name| library.stage(name).ok());
    let steps: Vec<_> = stages
        .flat_map(|stage| stage.steps.iter().map(|step| format!("{}/{}", stage.name, step.id)).collect::<Vec<_>>())
        .collect();
    let dangling = workspace.config.prompts.keys().filter(|key| !steps.contains(key));
    problems.extend(dangling.map(|key| {
        Problem::new(
            Code::BadFile,
            format!("config.toml adds lines to `{key}`, which is no step"),
            suggest(key, &steps),
        )
    }));
    problems
}

/// The damaged file may still say which change was current. Otherwise it is the open one that was last active.
fn rebuild_cursor(workspace: &Workspace, lock: Lock) -> Result<String> {
    let path = cursor::path(&workspace.project);
    let damaged = String::from_utf8_lossy_owned(fs::read(&path)?);
    let copy = keep_copy(&workspace.project, &path, cursor::FILE)?;
    fs::remove_file(&path)?;
    let changes = index::summaries(workspace)?;
    let named = |change: &index::Summary| damaged.contains(&format!("\"currentChange\": \"{}\"", change.name));
    let readable = changes.iter().filter(|change| change.error.is_none());
    if let Some(current) = readable.max_by_key(|change| (named(change), change.is_open(), change.last_active)) {
        workspace.store().begin(Some(&current.name), lock)?.make_current()?;
    }
    Ok(format!("✓ Rebuilt the cursor from the journal. The damaged file is {copy}"))
}
