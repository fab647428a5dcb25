//! The `verdict` check: a review ended in a verdict that passes.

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
        problem::fail,
        words::{refusals, tell},
    },
    formats::stage::{Rule, check::VerdictRule},
    model::{CheckId, Submission},
    run::Checkout,
    store::Step,
};

pub fn id() -> CheckId {
    CheckId::plain("verdict")
}

/// Whether the report holds a verdict that sends the work back, or to a person.
pub fn is_adverse(step: Step, submission: &Submission) -> bool {
    let is_advisory =
        step.definition.checks.iter().any(|check| check.advisory && matches!(check.rule, Rule::Verdict(_)));
    let given = step.definition.verdict_rule().zip(submission.verdict.as_ref());
    given.is_some_and(|(rule, verdict)| !rule.passing.contains(verdict))
        && !is_advisory
        && !step.change.workspace.config.advises()
}

impl Kind for VerdictRule {
    fn id(&self, _: Occasion) -> CheckId {
        id()
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        occasion.change.words().check_verdict.into()
    }

    fn judge(&self, _: Occasion, inspection: Inspection, _: &mut Checkout) -> Result<Finding> {
        match &inspection.submission.verdict {
            Some(verdict) if self.passing.contains(verdict) => Ok(Finding::holds()),
            Some(verdict) => fail(Code::Verdict, tell!(adverse, verdict), refusals().resolve_findings),
            None => {
                let fix = say!(refusals().give_verdict, Invocation::flagged("verdict"), self.all().join(", "));
                fail(Code::NoVerdict, refusals().no_verdict, fix)
            }
        }
    }

    fn needs_submission(&self) -> bool {
        true
    }
}
