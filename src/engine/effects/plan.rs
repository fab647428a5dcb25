//! Effects on the plan: ticking its boxes, and saying what in it deserves a look.

use crate::base::words::tell;
use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::Finished;
use crate::{
    formats::{
        plan::{self, Task},
        stage::Rule,
    },
    run::Checkout,
    store::{Change, Step, schedule},
};

/// A task list beside the plan names the same tasks, each perhaps with its paths after it, and is ticked too.
/// So is the file that the plan was adopted from.
pub fn tick(change: &Change, _: &mut Finished, checkout: &mut Checkout) -> Result<()> {
    let finished: HashSet<_> = change.finished_tasks().iter().map(|task| &task.key).collect();
    let own_file = change.readable_plan().map(|plan| plan.file.as_str());
    for file in plan::FILES.into_iter().filter(|file| change.document(file).exists()) {
        let is_listed = |task: &Task| Some(file) != own_file && finished.contains(&task.key_without_remark());
        let is_former =
            |task: &Task| change.state.format == 1 && task.former_key.iter().any(|key| finished.contains(key));
        plan::tick(&change.document(file), |task| finished.contains(&task.key) || is_former(task) || is_listed(task))?;
    }
    let (project, Some(source)) = (&change.workspace.project, &change.state.start.adopted_from) else { return Ok(()) };
    let path = project.root.join(source);
    ensure!(project.contained(source).is_some(), tell!(plan_source_gone, project.shown(&path)));
    checkout.writing(&path, || plan::tick(&path, |task| finished.contains(&task.key)))
}

pub fn is_checked(step: Step) -> bool {
    step.definition.rules().any(|rule| matches!(rule, Rule::Plan(_)))
}

pub fn warn(change: &Change, finished: &mut Finished, _: &mut Checkout) -> Result<()> {
    finished.warnings.extend(change.readable_plan().into_iter().flat_map(|plan| plan.warnings.iter().take(5).cloned()));
    finished.warnings.extend(schedule::overlap_warnings(change)?);
    Ok(())
}
