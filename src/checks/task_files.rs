//! The `task_files` check: a task's planned files exist, and the work touched one of them.

use anyhow::Result;

use super::{
    Inspection, Kind,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
        words::{refusals, tell},
    },
    formats::{
        plan::{Task, stands_for},
        stage::check::TaskFilesRule,
    },
    model::{CheckId, StepStatus},
    proof::old_tree,
    run::{Checkout, tree},
    store::Step,
};

impl Kind for TaskFilesRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::task_files()
    }

    fn applies(&self, occasion: Occasion) -> bool {
        occasion.change.readable_plan().is_some_and(|plan| plan.tasks.iter().any(|task| !task.files.is_empty()))
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        occasion.change.words().check_task_files.into()
    }

    fn judge(
        &self,
        _: Occasion,
        Inspection { step, submission, .. }: Inspection,
        checkout: &mut Checkout,
    ) -> Result<Finding> {
        let faults = faults(step, checkout)?;
        let message = tell!(tasks_not_shown, text::listed(&faults, 10));
        let excuse = Invocation::flagged("no-change").blank("why");
        let fix = say!(refusals().do_tasks, excuse);
        let problem = (!faults.is_empty()).then(|| Problem::new(Code::TaskFiles, message, fix));
        Ok(Finding { problem, is_excused: submission.no_change.is_some(), ..Finding::default() })
    }
}

fn suffix(path: &str) -> Option<&str> {
    path.rsplit('/').next()?.rsplit_once('.').map(|(_, suffix)| suffix)
}

fn faults(step: Step, checkout: &mut Checkout) -> Result<Vec<String>> {
    let (change, old) = (step.change, old_tree::of(step.change, checkout));
    let (work, now) = checkout.tree()?;
    // The work counts from the end of the tasks before, so that what the agent edited ahead of the step is its own.
    let before = step
        .earlier()
        .filter(|other| other.is_repeated() && !other.has_tasks_of(step) && other.status() == StepStatus::Completed);
    let ended = before.filter_map(|other| other.state().spans.last()).map(|(_, ended)| ended).next_back();
    let ended = ended.map(|ended| work.recall(ended, change)).transpose()?.filter(|ended| work.has_commit_of(ended));
    let old = old.unwrap_or_else(|| work.last_commit());
    let (edits, all_edits) = (work.changes(ended.as_ref().unwrap_or(&old), now)?, work.changes(&old, now)?);
    let (project, present) = (&change.workspace.project, std::cell::OnceCell::new());
    let present = || {
        present.get_or_init(|| work.files(now).unwrap_or_default()).iter().filter(|(_, version)| !version.is_empty())
    };
    let fault = |task: &Task| {
        let is_known = |listed: &str| {
            project.root.join(listed).exists()
                || all_edits.iter().chain(&edits).any(|edit| stands_for(listed, &edit.path))
                || present().any(|(path, _)| stands_for(listed, path.trim_prefix(&work.prefix)))
        };
        // A plan's words can look like a path, as `Cart.total` does.
        let is_path = |listed: &str| {
            listed.contains('/')
                || tree::is_authored(listed)
                || ["json", "toml", "yaml", "yml", "txt", "html"].contains(&suffix(listed).unwrap_or_default())
                || present().any(|(path, _)| suffix(path) == suffix(listed))
        };
        let (known, absent): (Vec<_>, Vec<_>) = task.files.iter().partition(|listed| is_known(listed));
        let absent: Vec<_> = absent.into_iter().filter(|listed| is_path(listed)).collect();
        let is_unseen = |listed: &&String| project.root.join(listed).is_file() && !tree::counts(project, listed);
        match () {
            () if !absent.is_empty() => Some(tell!(task_file_absent, task.id, text::listed(&absent, 4))),
            () if known.is_empty()
                || edits.iter().any(|edit| task.lists(&edit.path))
                || known.iter().any(is_unseen) =>
            {
                None
            }
            () => Some(tell!(task_file_unchanged, task.id, text::listed(&known, 4))),
        }
    };
    Ok(step.open_tasks().filter_map(fault).collect())
}
