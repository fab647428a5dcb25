//! Printing the current step, for the agent or for its helper.

use anyhow::Result;

use crate::{
    base::{code::Code, problem::fail},
    checks,
    engine::{Outcome, call::Call, notice::Notice, present, settle, views::proof},
    prompt::{brief, resume},
};

pub fn show(call: &mut Call) -> Result<Outcome> {
    let change = settle::settled(call)?;
    let (stage, checkout) = (call.stage(&change)?, &mut call.checkout);
    if change.current_stage().is_none() {
        return present::stage(&change, stage, checkout, None);
    }
    let lost = proof::loss(&change).map_or_default(|loss| format!("⚠ {loss}"));
    if stage.is_some() {
        return Ok(present::stage(&change, stage, checkout, None)?.led_by(lost));
    }
    let front_matter = 200 + change.name.len() + change.workspace.project.name().len();
    let budget = resume::BYTES.saturating_sub(front_matter + lost.len());
    let outcome = present::stage(&change, None, checkout, Some(budget * 2 / 3))?;
    let used = outcome.prompt.as_ref().map_or(budget / 2, |prompt| prompt.to_string().len());
    Ok(outcome.led_by(lost).led_by(resume::note(&change, checkout, budget.saturating_sub(used))))
}

pub fn brief(call: &mut Call) -> Result<Notice> {
    let change = call.open()?;
    let Some(step) = change.current() else {
        return match change.current_stage() {
            Some(_) => Err(change.plan_problem().into()),
            None => fail(
                Code::NothingPending,
                format!("change {} has no pending step", change.name),
                "Start another change.",
            ),
        };
    };
    checks::write_skeletons(step)?;
    let brief = brief::compose(step, &mut call.checkout, None)?;
    Ok(Notice::value("brief", &brief, &brief).with("step", step.key).with("role", &step.definition.role))
}
