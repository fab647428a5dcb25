//! Beginning a change.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        files, git,
        invocation::Invocation,
        name,
        phrase::say,
        problem::{fail, has_code, suggest},
        text,
        words::fill,
    },
    engine::{Action, NewChange, Outcome, Request, adoption, call::Call, present, settle},
    formats::{
        plan::{self, Plan},
        spec::SpecFolder,
        stage::Context,
    },
    model::{Entry, Event, Start, VERSION},
    store::{Change, Workspace, deltas, pins, schedule},
};

const FIRST_NAME: &str = "default";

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
        pins: pins::of(workspace, &stages, VERSION),
        ..Start::default()
    })
}

/// A change as it would be at that stage, for looking without starting anything.
pub fn preview<'w>(workspace: &'w Workspace, stage: &str) -> Result<Change<'w>> {
    Change::preview(
        workspace,
        FIRST_NAME,
        Entry::now(Event::Started(course(workspace, &first_change(workspace, stage)?)?)),
    )
}

fn first_change(workspace: &Workspace, stage: &str) -> Result<NewChange> {
    let flow = Some(workspace.library.flow_with(stage)?.0);
    Ok(NewChange { name: FIRST_NAME.to_owned(), flow, from: Some(stage.to_owned()), ..NewChange::default() })
}

/// The change that a request would start where there is none yet, unless the request could only fail.
/// One that names its step was printed for a change that exists somewhere, and starts none.
pub fn implied(workspace: &Workspace, request: &Request) -> Result<Option<NewChange>> {
    let Some(stage) = &request.stage else { return Ok(None) };
    workspace.library.stage(stage)?;
    if request.change.is_some() || request.step.is_some() || !matches!(request.action, Action::Show | Action::Done(_)) {
        return Ok(None);
    }
    let new = first_change(workspace, stage)?;
    course(workspace, &new).map(|_| Some(new))
}

/// Begins that change, and returns a line of notice.
pub fn first(call: &mut Call, new: &NewChange) -> Result<String> {
    match begin(call, new, None) {
        // Another call may have got here first.
        Err(error) if !has_code(&error, Code::NameTaken) => Err(error),
        _ => {
            let [stage, flow] = [&new.from, &new.flow].map(|name| name.as_deref().unwrap_or_default());
            Ok(format!("Started change {FIRST_NAME} at {stage}, in the flow {flow}."))
        }
    }
}

fn read_plan(new: &NewChange) -> Result<Option<Plan>> {
    new.plan.as_deref().map(|given| Plan::read(&adoption::plan_file(given))).transpose()
}

pub fn validate(workspace: &Workspace, new: &NewChange) -> Result<()> {
    name::require("change", &new.name)?;
    course(workspace, new)?;
    read_plan(new)?;
    schedule::validate_needs(workspace, &new.name, &new.needs)
}

pub fn start(call: &mut Call, new: &NewChange) -> Result<Outcome> {
    let plan = read_plan(new)?;
    let change = begin(call, new, plan.as_ref())?;
    let warnings = plan
        .into_iter()
        .flat_map(|plan| plan.warnings)
        .take(10)
        .chain(schedule::overlap_warnings(&change)?)
        .chain(starved_step(&change))
        .collect::<Vec<_>>();
    let Some(given) = new.plan.as_deref().map(adoption::plan_file) else {
        let outcome = present::after_saving(&change, None, &mut call.checkout).warning(warnings);
        let is_held = outcome.prompt.is_none();
        return Ok(if is_held {
            outcome.led_by(fill(change.words().change_started, &[&change.name]))
        } else {
            outcome
        });
    };
    let (words, faults) = (change.words(), adoption::base_deltas(&change, &given));
    let mut outcome = present::after_saving(&change, None, &mut call.checkout).warning(warnings).warning(faults);
    let items = deltas::items(&change).len();
    if items > 0 {
        outcome = outcome.led_by(fill(words.items_adopted, &[&items.to_string(), &change.shown(SpecFolder::DELTAS)]));
    }
    let [own, folder] = [files::label(&given), change.workspace.project.shown(&change.folder())];
    Ok(match change.state.start.adopted_from {
        Some(_) => outcome.led_by(fill(words.plan_copied, &[&text::line(&own, 200), &folder])),
        None => outcome.warning([fill(words.plan_outside, &[&own, &folder])]),
    })
}

/// A plan from another tool may lack all the sections that a step is allowed to see.
fn starved_step(change: &Change) -> Option<String> {
    change.steps().find_map(|step| {
        let seen: Vec<_> = step
            .definition
            .context
            .iter()
            .filter_map(|context| if let Context::TaskSection(section) = context { Some(*section) } else { None })
            .collect();
        let is_bare = |task: &&plan::Task| seen.iter().all(|&section| !task.has(section));
        let task =
            step.open_tasks().find(is_bare).filter(|_| !seen.is_empty() && !step.definition.sees(&Context::Task))?;
        let labels: Vec<_> = seen.iter().map(|&section| change.words().task_section(section)).collect();
        Some(format!(
            "step `{}` sees only these parts of a task, and task {} has none of them: {}",
            step.definition.id,
            task.id,
            labels.join(", ")
        ))
    })
}

/// Copies the plan into the change's folder, and says how the change starts.
fn prepare(workspace: &Workspace, new: &NewChange, plan: Option<&Plan>) -> Result<Entry> {
    let mut start = Start { branch: git::branch_at(&workspace.project.root), ..course(workspace, new)? };
    if let Some((given, plan)) = new.plan.as_ref().zip(plan) {
        let given = adoption::plan_file(given);
        adoption::copy(workspace, &new.name, &given, plan)?;
        start.adopted_from = workspace.project.file_named(&given.with_file_name(&plan.file).to_string_lossy());
        start.adopted =
            plan.tasks.iter().filter(|task| task.done).map(|task| (task.key.clone(), task.files_digest())).collect();
    }
    Ok(Entry::now(Event::Started(start)))
}

fn begin<'w>(call: &mut Call<'w>, new: &NewChange, plan: Option<&Plan>) -> Result<Change<'w>> {
    let workspace = call.workspace;
    let mut change = call.create(&new.name, || prepare(workspace, new, plan))?;
    if !new.needs.is_empty() {
        let needs: BTreeSet<_> = new.needs.iter().cloned().collect();
        change.record(Event::Needs { changes: needs.into_iter().collect() });
    }
    settle::settle(&mut change, &mut call.checkout)?;
    change.make_current()?;
    change.commit()
}
