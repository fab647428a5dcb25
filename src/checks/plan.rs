//! The `plan` check.

use anyhow::Result;

use crate::{
    base::{code::Code, problem::fail, text},
    formats::{
        plan::{FORMAT, Section},
        stage::check::PlanRule,
    },
    store::Change,
};

pub(super) fn check(change: &Change, rule: &PlanRule) -> Result<()> {
    if let Some(file) = rule.file.as_ref().filter(|file| !change.document(file).exists()) {
        return fail(Code::NoPlan, format!("{} does not exist", change.shown(file)), format!("Write it. {FORMAT}"));
    }
    let plan = change.readable_plan().ok_or_else(|| change.plan_problem())?;
    let (mut faults, mut labels) = (Vec::new(), Vec::new());
    for (name, section) in rule.require.iter().filter_map(|name| Some((name, Section::named(name)?))) {
        let lacking: Vec<_> = plan
            .tasks
            .iter()
            .filter(|task| !task.has(section))
            .map(|task| format!("{} (line {})", task.id, task.line))
            .collect();
        if !lacking.is_empty() {
            faults.push(format!("no {name} for task {}", text::listed(&lacking, 10)));
            labels.push(format!("`- {}{}: …`", name[..1].to_uppercase(), &name[1..]));
        }
    }
    if faults.is_empty() {
        return Ok(());
    }
    let message = format!("{} gives {}", change.shown(&plan.file), faults.join("; "));
    fail(Code::IncompletePlan, message, format!("Under each of those tasks, add {}.", labels.join(" and ")))
}
