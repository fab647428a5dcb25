//! Beginning a change.

use std::{collections::BTreeSet, fs, path::PathBuf, rc::Rc};

use anyhow::Result;

use super::{Action, Outcome, Request, changes, settle, show};
use crate::{
    base::{
        code::Code,
        files, git,
        invocation::Invocation,
        name,
        phrase::say,
        problem::{fail, suggest},
        project::Lock,
    },
    formats::{plan, plan::Plan, stage::Context},
    model::{Entry, Event, Start},
    run::Checkout,
    store::{Change, Workspace, cursor, index, pins},
};

const FIRST_NAME: &str = "default";

#[derive(Debug, Clone, Default)]
pub struct NewChange {
    pub name: String,
    pub flow: Option<String>,
    pub goal: String,
    pub from: Option<String>,
    pub plan: Option<PathBuf>,
    pub needs: Vec<String>,
}

/// The flow and the stage to start at. A stage that the default flow lacks picks the flow that has it.
fn course(workspace: &Workspace, new: &NewChange) -> Result<Start> {
    let library = &workspace.library;
    let (mut flow, mut definition) = library.flow(new.flow.as_deref())?;
    if let Some(from) = new.from.as_ref().filter(|from| new.flow.is_none() && !definition.stages.contains(from)) {
        (flow, definition) = library.flow_with(from)?;
    }
    let stages = library.stages(&definition.stages)?;
    let first_repeating = stages.iter().position(|stage| stage.needs_plan());
    let passed_over = match (&new.from, &new.plan, first_repeating) {
        (_, Some(_), None) => {
            return fail(
                Code::NoPlanStage,
                format!("the flow {flow} does not work from a plan"),
                say!(
                    "Leave out `{0}`, or pick another `{1}`.",
                    Invocation::flagged("plan"),
                    Invocation::flagged("flow")
                ),
            );
        }
        (Some(from), ..) => match definition.stages.iter().position(|stage| stage == from) {
            Some(at) => at,
            None => {
                return fail(
                    Code::UnknownStage,
                    format!("the flow {flow} has no stage `{from}`"),
                    suggest(from, &definition.stages),
                );
            }
        },
        (None, Some(_), Some(at)) => at,
        (None, None, _) => 0,
    };
    Ok(Start {
        flow,
        stages: definition.stages,
        passed_over,
        goal: new.goal.clone(),
        pins: pins(workspace, &stages),
        ..Start::default()
    })
}

/// A change as it would be at that stage, for looking without starting anything.
pub fn preview<'w>(workspace: &'w Workspace, stage: &str) -> Result<Change<'w>> {
    Change::begin(
        workspace,
        FIRST_NAME,
        Entry::now(Event::Started(course(workspace, &first_change(workspace, stage)?)?)),
        None,
    )
}

fn first_change(workspace: &Workspace, stage: &str) -> Result<NewChange> {
    let flow = Some(workspace.library.flow_with(stage)?.0);
    Ok(NewChange { name: FIRST_NAME.to_owned(), flow, from: Some(stage.to_owned()), ..NewChange::default() })
}

/// `run STAGE` where there is no change yet starts one, unless the request could only fail.
pub fn first_run(workspace: &mut Workspace, stage: &str, request: &Request) -> Result<Option<String>> {
    let first_step = workspace.library.stage(stage)?.steps[0].id.clone();
    let is_first_step = request.step.as_ref().is_none_or(|step| *step == first_step);
    if request.change.is_some() || !matches!(request.action, Action::Show | Action::Done(_)) || !is_first_step {
        return Ok(None);
    }
    let new = first_change(workspace, stage)?;
    course(workspace, &new)?;
    workspace.create()?;
    let lock = Rc::new(workspace.project.lock()?);
    // Another call may have got here first.
    if !workspace.project.journal(FIRST_NAME).exists() {
        begin(workspace, &new, None, lock, &mut Checkout::new(workspace))?;
    }
    Ok(Some(format!("Started change {FIRST_NAME} at {stage}, in the flow {}.", new.flow.unwrap_or_default())))
}

pub fn start(workspace: &mut Workspace, new: &NewChange) -> Result<Outcome> {
    name::require("change", &new.name)?;
    course(workspace, new)?;
    let plan = new.plan.as_deref().map(Plan::read).transpose()?;
    changes::validate_needs(workspace, &new.name, &new.needs)?;
    workspace.create()?;
    let lock = Rc::new(workspace.project.lock()?);
    let checkout = &mut Checkout::new(workspace);
    let mut change = begin(workspace, new, plan.as_ref(), lock, checkout)?;
    let warnings = plan
        .into_iter()
        .flat_map(|plan| plan.warnings)
        .take(10)
        .chain(changes::overlap_warnings(&change)?)
        .chain(starved_step(&change))
        .collect::<Vec<_>>();
    Ok(show::after_saving(&mut change, None, checkout).warning(warnings))
}

/// A plan from another tool may lack all the sections that a step is allowed to see.
fn starved_step(change: &Change) -> Option<String> {
    change.slots.iter().find_map(|slot| {
        let step = change.step(slot);
        let seen: Vec<_> = step
            .context
            .iter()
            .filter_map(|context| if let Context::TaskSection(section) = context { Some(*section) } else { None })
            .collect();
        let is_bare = |task: &&plan::Task| seen.iter().all(|&section| !task.has(section));
        let task = change.open_tasks(slot).find(is_bare).filter(|_| !seen.is_empty() && !step.sees(&Context::Task))?;
        let labels: Vec<_> = seen.iter().map(|&section| change.words().task_section(section)).collect();
        Some(format!(
            "step `{}` sees only these parts of a task, and task {} has none of them: {}",
            step.id,
            task.id,
            labels.join(", ")
        ))
    })
}

/// Refuses a name that is taken, in any case: some file systems cannot tell `Login` from `login`.
pub(super) fn require_free(workspace: &Workspace, name: &str) -> Result<()> {
    cursor::read(&workspace.cursor_path())?;
    match index::summaries(workspace)?.iter().find(|other| other.name.to_lowercase() == name.to_lowercase()) {
        Some(other) => {
            let fix = say!("Pick another name, or go on with it: `{0}`", Invocation::resume().on(&other.name));
            fail(Code::NameTaken, format!("there already is a change {}", other.name), fix)
        }
        None => Ok(()),
    }
}

fn begin<'w>(
    workspace: &'w Workspace,
    new: &NewChange,
    plan: Option<&Plan>,
    lock: Rc<Lock>,
    checkout: &mut Checkout,
) -> Result<Change<'w>> {
    require_free(workspace, &new.name)?;
    let mut start = Start { branch: git::branch_at(&workspace.project.root), ..course(workspace, new)? };
    if let Some((given, plan)) = new.plan.as_ref().zip(plan) {
        let registry = given.with_file_name(&plan.file);
        let described_elsewhere = (registry != *given).then_some((&registry, plan::FILES[1]));
        for (source, file) in std::iter::once((given, plan::FILES[0])).chain(described_elsewhere) {
            let (content, target) = (fs::read(source)?, workspace.project.change_folder(&new.name).join(file));
            if fs::read(&target).is_ok_and(|there| there != content) {
                return fail(
                    Code::PlanExists,
                    format!("{} already holds another plan", files::label(&target)),
                    "Move it away, or pick another name.",
                );
            }
            files::save(&target, &content)?;
        }
        start.adopted =
            plan.tasks.iter().filter(|task| task.done).map(|task| (task.key.clone(), task.files_digest())).collect();
    }
    let mut change = Change::begin(workspace, &new.name, Entry::now(Event::Started(start)), Some(lock))?;
    if !new.needs.is_empty() {
        let needs: BTreeSet<_> = new.needs.iter().cloned().collect();
        change.record_event(Event::Needs { changes: needs.into_iter().collect() });
    }
    settle::settle(&mut change, checkout)?;
    change.save()?;
    change.make_current()?;
    Ok(change)
}
