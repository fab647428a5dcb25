//! Which tasks can be given a lane now.

use std::collections::HashSet;

use crate::{
    formats::plan::Task,
    run::{Checkout, lane::worktree},
    store::{Change, Step, approvals, schedule},
};

/// Those of the steps that repeat now, in the plan's order, each with its wave.
pub fn open_tasks<'c>(change: &'c Change) -> Vec<(&'c Task, usize)> {
    let steps = change.repeating();
    let open: HashSet<_> = steps.iter().flat_map(|step| step.open_tasks()).map(|task| &task.key).collect();
    let Some(plan) = change.readable_plan() else { return Vec::new() };
    let waves = plan.waves.iter().enumerate();
    let all = waves.flat_map(|(at, wave)| wave.tasks.iter().map(move |&task| (&plan.tasks[task], at)));
    all.filter(|(task, _)| open.contains(&task.key)).collect()
}

/// Whether something holds up the whole change, and not just one task.
pub fn is_held(change: &Change) -> bool {
    !change.state.is_open()
        || change.questions().iter().any(|question| question.lane.is_none())
        || !schedule::blockers(change).is_empty()
        || change.current().is_some_and(|step| !approvals::lost(step).is_empty())
}

/// A task that was begun in the checkout has its work there, so it is finished there.
pub fn is_half_done(step: Step) -> bool {
    step.run_of_tasks().first().is_some_and(|first| !first.is_pending())
}

/// Why the steps that repeat now cannot be taken in lanes.
pub fn hindrance(change: &Change, checkout: &mut Checkout) -> Option<String> {
    let leaves_task = |step: &Step| {
        let routes =
            step.definition.verdict_rule().into_iter().flat_map(|rule| rule.back.values().chain(rule.ask.values()));
        routes.filter_map(|route| step.route(route)).any(|target| !step.run_of_tasks().contains(&target))
    };
    if let Some(step) = change.current()?.run_of_tasks().into_iter().find(leaves_task) {
        return Some(format!("a verdict of `{}` goes back beyond its task", step.definition.id));
    }
    checkout.tree().map_or_else(
        |problem| Some(problem.to_string()),
        |(work, tree)| worktree::hindrance(work, tree).map(Into::into),
    )
}

pub fn share_a_file(one: &Task, other: &Task) -> bool {
    [(one, other), (other, one)].iter().any(|(lister, task)| task.files.iter().any(|file| lister.lists(file)))
}

/// The first that is ready. `taken` have a lane, and `active` are those of them that do not wait for a person.
pub fn next<'c>(open: &[(&'c Task, usize)], taken: &[&str], active: &[&str]) -> Option<&'c Task> {
    let unlanded: HashSet<_> = open.iter().map(|(task, _)| &task.id).collect();
    let (first, busy): (_, Vec<_>) =
        (open.first()?.1, open.iter().filter(|(task, _)| active.contains(&task.key.as_str())).collect());
    let is_ready = |&&(task, wave): &&(&Task, usize)| {
        // Where all that is left of the earlier waves waits, a task that says what it needs goes by that alone.
        let is_due = wave == first || (!task.needs.is_empty() && busy.iter().all(|(_, other)| *other >= wave));
        is_due
            && !taken.contains(&task.key.as_str())
            && !task.needs.iter().any(|need| unlanded.contains(need))
            && !busy.iter().any(|(other, _)| share_a_file(task, other))
    };
    open.iter().find(is_ready).map(|(task, _)| *task)
}
