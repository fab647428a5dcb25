//! The `plan` check: the plan can be read, and each task has the sections that are asked for.

use anyhow::Result;

use super::{
    Inspection, Kind,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        phrase::{Phrase, say},
        problem::fail,
        text,
        words::{refusals, tell},
    },
    formats::{plan::Section, stage::check::PlanRule},
    model::CheckId,
    run::Checkout,
    store::Change,
};

impl Kind for PlanRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::plain("plan")
    }

    fn applies(&self, occasion: Occasion) -> bool {
        !occasion.if_exists || occasion.change.plan.is_some()
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        let words = occasion.change.words();
        let names =
            self.require.iter().filter_map(|name| Section::named(name)).map(|section| words.task_section(section));
        say!(
            if self.require.is_empty() { words.check_plan } else { words.check_plan_sections },
            Phrase::join(names, words.comma)
        )
    }

    fn judge(&self, occasion: Occasion, _: Inspection, _: &mut Checkout) -> Result<Finding> {
        require_tasks(occasion.change, self).map(|()| Finding::holds())
    }

    fn skeleton(&self) -> Option<(&str, &[String])> {
        Some((self.file.as_ref()?, &[]))
    }
}

fn require_tasks(change: &Change, rule: &PlanRule) -> Result<()> {
    if let Some(file) = rule.file.as_ref().filter(|file| !change.document(file).exists()) {
        return fail(Code::NoPlan, tell!(absent, change.shown(file)), tell!(write_plan, refusals().plan_format));
    }
    let plan = change.readable_plan().ok_or_else(|| change.plan_problem())?;
    let (mut faults, mut labels) = (Vec::new(), Vec::new());
    for (name, section) in rule.require.iter().filter_map(|name| Some((name, Section::named(name)?))) {
        let lacking: Vec<_> = plan
            .tasks
            .iter()
            .filter(|task| !task.has(section))
            .map(|task| tell!(at_line, task.id, task.line))
            .collect();
        if !lacking.is_empty() {
            faults.push(tell!(task_lacks, name, text::listed(&lacking, 10)));
            labels.push(format!("`- {}{}: …`", name[..1].to_uppercase(), &name[1..]));
        }
    }
    if faults.is_empty() {
        return Ok(());
    }
    let message = tell!(plan_gives, change.shown(&plan.file), faults.join("; "));
    fail(Code::IncompletePlan, message, tell!(add_sections, labels.join(" and ")))
}
