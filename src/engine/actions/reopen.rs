//! Moving the cursor other than forward: `--reset`, `--back` and `--task`. Nothing is erased.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::{Problem, fail, suggest},
        text,
        words::fill,
    },
    engine::{Outcome, call::Call, present, reopening},
    model::{Event, Reopening},
    store::Step,
};

pub fn reset(call: &mut Call) -> Result<Outcome> {
    let mut change = call.begin()?;
    let stage = change.stage_or_current(call.stage(&change)?);
    let first = change.steps_of(stage).next().ok_or_else(|| change.plan_problem())?;
    change.record(Event::Reopened(Reopening { reset: true, ..reopening::from(first, |_| true) }));
    let said = fill(change.words().stage_reset, &[&change.stages[stage].name]);
    Ok(present::conclude(change, None, &mut call.checkout)?.led_by(said))
}

pub fn back(call: &mut Call, id: &str, reason: &str) -> Result<Outcome> {
    if reason.trim().is_empty() {
        return fail(
            Code::NoReason,
            say!("`{0}` needs a reason", Invocation::flagged("back")),
            say!("Add `{0}`; the reopened step shows it.", Invocation::flagged("output").blank("why")),
        );
    }
    let mut change = call.begin()?;
    let stage = change.stage_or_current(call.stage(&change)?);
    let (name, steps) = (&change.stages[stage].name, || change.steps_of(stage));
    let reached =
        change.current().or_else(|| change.steps().find(|step| step.is_pending())).or(change.steps().next_back());
    let latest = || reached?.route(&format!("{name}/{id}"));
    let Some(target) = steps().find(|step| step.id() == id).or_else(latest) else {
        return fail(
            Code::UnknownStep,
            format!("stage {name} has no step `{}`", text::line(id, 80)),
            suggest(id, steps().map(Step::id)),
        );
    };
    if target.is_pending() && reached.is_some_and(|reached| reached != target) {
        return fail(
            Code::WrongStep,
            format!("step `{id}` has not been reached"),
            say!("See the current step: `{0}`", Invocation::resume()),
        );
    }
    let said = say!(change.words().step_reopened, target.key.as_str());
    change.record(reopening::back_to(target, reason, false)?);
    Ok(present::conclude(change, None, &mut call.checkout)?.led_by(said))
}

pub fn focus(call: &mut Call, id: &str) -> Result<Outcome> {
    let mut change = call.begin()?;
    let plan = change.readable_plan().ok_or_else(|| change.plan_problem())?;
    let Some(task) = plan.tasks.iter().find(|task| task.id == id) else {
        let fix = suggest(id, plan.tasks.iter().map(|task| &task.id));
        return fail(Code::UnknownTask, format!("the plan has no task `{}`", text::line(id, 80)), fix);
    };
    let open = change.steps().filter(|step| !step.is_passed_over()).flat_map(Step::open_tasks);
    let unfinished: BTreeSet<_> = open.map(|task| &task.id).filter(|id| task.needs.contains(id)).collect();
    if let Some(first) = unfinished.first() {
        let message =
            format!("task {id} needs {}, not done yet", text::listed(&unfinished.iter().collect::<Vec<_>>(), 10));
        let problem = Problem::new(
            Code::TaskNeeds,
            message,
            say!("Do that first: `{0}`", Invocation::resume().option("task", first)),
        );
        return Ok(Outcome::refused(&change, None, vec![problem]));
    }
    let key = task.key.clone();
    change.record(Event::Focused { task: Some(key.clone()) });
    if !change.current().is_some_and(|step| step.tasks().count() == 1 && step.tasks().any(|task| task.key == key)) {
        let fix = say!(
            "`{0}` picks an open task once its stage serves tasks one by one. See `{1}`",
            Invocation::flagged("task"),
            Invocation::resume()
        );
        return fail(Code::WrongStep, format!("task {id} cannot be run now"), fix);
    }
    present::conclude(change, None, &mut call.checkout)
}
