//! The `changed` check: the agent edited a matching file.

use anyhow::Result;

use super::{
    Inspection, Kind, comparison,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::{Problem, fail, has_code},
        words::{refusals, tell},
    },
    formats::stage::check::{ChangedRule, TEST_FILES},
    model::CheckId,
    run::Checkout,
    store::Step,
};

impl Kind for ChangedRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::new("changed", &self.globs)
    }

    fn applies(&self, occasion: Occasion) -> bool {
        !occasion.if_exists || !comparison::files_matching(occasion.change, &self.globs).is_empty()
    }

    fn describe(&self, Occasion { change, .. }: Occasion) -> Phrase {
        say!(change.words().check_changed, comparison::named(change, &self.globs))
    }

    fn judge(&self, _: Occasion, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
        let problem = require_edit(self, inspection.step, checkout).err().map(Problem::from);
        Ok(Finding { problem, is_excused: inspection.submission.no_change.is_some(), ..Finding::default() })
    }
}

fn require_edit(rule: &ChangedRule, step: Step, checkout: &mut Checkout) -> Result<()> {
    match comparison::edits(step, &rule.globs, rule.since.as_deref(), checkout) {
        Ok((_, edits)) if edits.iter().all(|edit| edit.is_unclaimed) => {}
        // The fingerprints differ, which is all that this glob asks.
        Err(error) if has_code(&error, Code::LostCommit) && rule.globs == ["**"] => return Ok(()),
        other => return other.map(drop),
    }
    let what = match &rule.globs[..] {
        [all] if all == "**" => refusals().no_file.to_owned(),
        [tests] if tests == TEST_FILES => refusals().no_test_file.to_owned(),
        globs => tell!(no_matching_file, comparison::named(step.change, globs)),
    };
    let excuse = Invocation::flagged("no-change").blank("why");
    let fix = say!(refusals().do_the_work, excuse);
    fail(Code::NothingChanged, tell!(nothing_changed, what, comparison::moment(rule.since.as_deref())), fix)
}
