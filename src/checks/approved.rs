//! The `approved` check: a person approved the documents as they now stand.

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
    formats::stage::check::ApprovedRule,
    model::CheckId,
    run::Checkout,
    store::approvals,
};

fn files(rule: &ApprovedRule, occasion: Occasion) -> Vec<String> {
    approvals::asked(occasion.change, rule, occasion.if_exists)
}

impl Kind for ApprovedRule {
    fn id(&self, occasion: Occasion) -> CheckId {
        CheckId::new("approved", &files(self, occasion))
    }

    fn applies(&self, occasion: Occasion) -> bool {
        !files(self, occasion).is_empty()
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        let words = occasion.change.words();
        say!(words.check_approved, files(self, occasion).join(words.comma))
    }

    fn judge(&self, occasion: Occasion, _: Inspection, _: &mut Checkout) -> Result<Finding> {
        let change = occasion.change;
        let files = files(self, occasion);
        let Some(file) = files.iter().find(|file| !approvals::is_approved(change, file)) else {
            return Ok(Finding::holds());
        };
        match files.iter().find_map(|file| approvals::lack(change, file)) {
            Some(problem) => Ok(problem.into()),
            None => fail(
                Code::NotApproved,
                tell!(not_approved, change.shown(file)),
                say!(refusals().ask_approval, Invocation::resume()),
            ),
        }
    }

    fn is_about_document(&self) -> bool {
        true
    }
}
