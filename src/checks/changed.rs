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
        problem::{fail, has_code},
    },
    formats::stage::check::{ChangedRule, TEST_FILES},
    model::{CheckId, Submission},
    run::Checkout,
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

    fn judge(&self, occasion: Occasion, inspection: Inspection, checkout: &mut Checkout) -> Result<Finding> {
        match comparison::edits(inspection.step, &self.globs, self.since.as_deref(), checkout) {
            Ok((_, edits)) if edits.iter().all(|edit| edit.is_unclaimed) => {}
            // The fingerprints differ, which is all that this glob asks.
            Err(error) if has_code(&error, Code::LostCommit) && self.globs == ["**"] => return Ok(Finding::holds()),
            other => return other.map(|_| Finding::holds()),
        }
        let what = match &self.globs[..] {
            [all] if all == "**" => "no file outside .steprail/".to_owned(),
            [tests] if tests == TEST_FILES => "no test file".to_owned(),
            globs => format!("no file matching {}", comparison::named(occasion.change, globs)),
        };
        let excuse = Invocation::flagged("no-change").blank("why");
        let fix = say!(
            "Do the step's work. If it needs no edit, or was done earlier, add `{0}`; the user sees that.",
            excuse
        );
        fail(Code::NothingChanged, format!("{what} changed since {}", comparison::moment(self.since.as_deref())), fix)
    }

    fn is_excused(&self, submission: &Submission) -> bool {
        submission.no_change.is_some()
    }
}
