//! Moving the cursor other than forward: `--reset`, `--back` and `--task`. Nothing is erased.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Outcome, show};
use crate::{
    base::{
        code::Code,
        files,
        invocation::Invocation,
        phrase::say,
        problem::{Problem, fail, suggest},
        text,
        words::fill,
    },
    model::{Event, INLINE_NOTE, Reopening},
    run::Checkout,
    store::{Change, Step},
};

/// Reopens `from`, and those steps after it that `reopens` picks.
pub fn reopening(change: &Change, from: &Step, reopens: impl Fn(&Step) -> bool) -> Reopening {
    let touched =
        |slot: &Step| !change.is_pending(slot) || change.tasks(slot).any(|task| !change.is_left_to_do(slot, task));
    let slots = change.slots.iter().skip(change.position(from)).filter(|slot| reopens(slot) && touched(slot));
    let steps = slots.map(|slot| (slot.key.clone(), change.tasks(slot).map(|task| task.key.clone()).collect()));
    Reopening { step: from.key.clone(), steps: steps.collect(), ..Reopening::default() }
}

/// Saves a long text as one of the change's documents, for prompts to pass by path.
pub fn document_for(change: &Change, text: &str) -> Result<Option<String>> {
    if text.len() <= INLINE_NOTE {
        return Ok(None);
    }
    let file = format!("feedback/{:.8}.md", text::digest(text));
    files::save(&change.document(&file), text.as_bytes())?;
    Ok(Some(file))
}

/// With `own_tasks_only`, other tasks that were finished out of turn stay finished.
pub fn send_back(change: &mut Change, target: &Step, reason: &str, own_tasks_only: bool) -> Result<()> {
    let reopens =
        |slot: &Step| !own_tasks_only || target.tasks.is_empty() || slot.tasks.is_empty() || slot.tasks == target.tasks;
    let reopening = Reopening {
        reason: reason.to_owned(),
        file: document_for(change, reason)?,
        ..reopening(change, target, reopens)
    };
    change.record_event(Event::Reopened(reopening));
    Ok(())
}

pub fn reset(mut change: Change, stage: Option<usize>) -> Result<Outcome> {
    let stage = change.stage_or_current(stage);
    let Some(first) = change.slots_of(stage).first() else { return Err(change.plan_problem().into()) };
    let reopening = Reopening { reset: true, ..reopening(&change, first, |_| true) };
    change.record_event(Event::Reopened(reopening));
    let said = fill(change.words().stage_reset, &[&change.stages[stage].name]);
    let checkout = &mut Checkout::new(change.workspace);
    Ok(show::conclude(&mut change, checkout)?.led_by(said))
}

pub fn back(mut change: Change, stage: Option<usize>, id: &str, reason: &str) -> Result<Outcome> {
    if reason.trim().is_empty() {
        return fail(
            Code::NoReason,
            say!("`{0}` needs a reason", Invocation::flagged("back")),
            say!("Add `{0}`; the reopened step shows it.", Invocation::flagged("output").blank("why")),
        );
    }
    let stage = change.stage_or_current(stage);
    let (name, slots) = (&change.stages[stage].name, change.slots_of(stage));
    let reached = change.current().or(change.slots.iter().find(|slot| change.is_pending(slot))).or(change.slots.last());
    let latest = || change.route(reached?, &format!("{name}/{id}"));
    let Some(target) = slots.iter().find(|slot| slot.id() == id).or_else(latest).cloned() else {
        return fail(
            Code::UnknownStep,
            format!("stage {name} has no step `{}`", text::line(id, 80)),
            suggest(id, slots.iter().map(Step::id)),
        );
    };
    if change.is_pending(&target) && reached.is_some_and(|reached| reached.key != target.key) {
        return fail(
            Code::WrongStep,
            format!("step `{id}` has not been reached"),
            say!("See the current step: `{0}`", Invocation::resume()),
        );
    }
    send_back(&mut change, &target, reason, false)?;
    let said = fill(change.words().step_reopened, &[&target.key]);
    let checkout = &mut Checkout::new(change.workspace);
    Ok(show::conclude(&mut change, checkout)?.led_by(said))
}

pub fn focus(mut change: Change, id: &str) -> Result<Outcome> {
    let plan = change.readable_plan().ok_or_else(|| change.plan_problem())?;
    let Some(task) = plan.tasks.iter().find(|task| task.id == id) else {
        let fix = suggest(id, plan.tasks.iter().map(|task| &task.id));
        return fail(Code::UnknownTask, format!("the plan has no task `{}`", text::line(id, 80)), fix);
    };
    let open =
        change.slots.iter().filter(|slot| !change.is_passed_over(slot.stage)).flat_map(|slot| change.open_tasks(slot));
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
    change.record_event(Event::Focused { task: Some(key.clone()) });
    if !change.current().is_some_and(|slot| slot.tasks.len() == 1 && change.tasks(slot).any(|task| task.key == key)) {
        let fix = say!(
            "`{0}` picks an open task once its stage serves tasks one by one. See `{1}`",
            Invocation::flagged("task"),
            Invocation::resume()
        );
        return fail(Code::WrongStep, format!("task {id} cannot be run now"), fix);
    }
    let checkout = &mut Checkout::new(change.workspace);
    show::conclude(&mut change, checkout)
}
