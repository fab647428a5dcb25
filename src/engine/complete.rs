//! Recording steps as done, and what follows from that.

use std::collections::HashSet;

use anyhow::Result;

use super::{Outcome, changes, commit, settle, show};
use crate::{
    base::words::fill,
    engine::views::report::Report,
    formats::{plan, plan::Task, stage::Rule},
    model::{CheckResult, Completion, Event, Evidence, Submission},
    run::Checkout,
    store::{Change, Step},
};

/// Records steps as done, then does what follows: ticks, a commit, and the next prompt.
pub(super) fn complete(
    change: &mut Change,
    steps: Vec<(Step, Vec<Evidence>)>,
    submission: &Submission,
    checkout: &mut Checkout,
) -> Result<Outcome> {
    let commit_base = change.state.commit_base.clone();
    let (mut commits, mut ticks, mut last, mut proof) = (false, false, None, Vec::new());
    for (slot, evidence) in steps {
        let step = change.step(&slot);
        let tree = if step.reads_tree() { checkout.remembered()? } else { None };
        let excused = evidence.iter().any(|evidence| evidence.result == CheckResult::Excused);
        let submission =
            Submission { no_change: submission.no_change.clone().filter(|_| excused), ..submission.clone() };
        (commits, ticks) = (commits || step.commit, ticks || !slot.tasks.is_empty());
        proof = evidence
            .iter()
            .filter(|evidence| evidence.run.is_some())
            .map(|evidence| change.words().evidence(evidence))
            .collect();
        let (key, tasks) = (slot.key.clone(), change.task_keys(&slot));
        change.record_event(Event::Done(Completion { step: key, submission, tasks, evidence, tree, imported: false }));
        last = Some(slot);
    }
    settle::settle(change, checkout)?;
    change.save()?;
    let Some(slot) = last else { return Ok(show::after_saving(change, None, checkout)) };
    let mut warnings = Vec::new();
    if ticks {
        warnings.extend(tick_finished(change).err().map(|error| format!("the plan was not ticked: {error:#}")));
    }
    if change.step(&slot).rules().any(|rule| matches!(rule, Rule::Plan(_))) {
        warnings.extend(change.readable_plan().into_iter().flat_map(|plan| plan.warnings.iter().take(5).cloned()));
        warnings.extend(changes::overlap_warnings(change).unwrap_or_default());
    }
    change.unlock();
    if commits && change.workspace.config.git.commit {
        match commit::commit(change, &slot, commit_base.as_ref(), checkout, &mut warnings) {
            Ok(id) => proof.extend(id.map(|id| fill(change.words().committed, &[&id]))),
            Err(error) => warnings.push(format!("nothing was committed: {error:#}")),
        }
    }
    let mut outcome = show::after_saving(change, Some(slot.stage), checkout);
    if change.step(&slot).report {
        outcome.report = Report::of(change, checkout).ok().map(Box::new);
    }
    let proof = if proof.is_empty() { String::new() } else { format!(" ({})", proof.join(change.words().semicolon)) };
    Ok(outcome.led_by(fill(change.words().step_done, &[slot.id(), &proof])).warning(warnings))
}

/// A task list beside the plan names the same tasks, each perhaps with its paths after it, and is ticked too.
fn tick_finished(change: &Change) -> Result<()> {
    let finished: HashSet<_> = change.finished_tasks().iter().map(|task| &task.key).collect();
    let own_file = change.readable_plan().map(|plan| plan.file.as_str());
    for file in plan::FILES.into_iter().filter(|file| change.document(file).exists()) {
        let is_listed = |task: &Task| Some(file) != own_file && finished.contains(&task.key_without_remark());
        plan::tick(&change.document(file), |task| finished.contains(&task.key) || is_listed(task))?;
    }
    Ok(())
}
