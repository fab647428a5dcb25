//! The `approved` check: a person approved the documents as they now stand.

use anyhow::Result;

use super::{
    Inspection, Kind,
    kind::{Finding, Site},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::fail,
    },
    formats::stage::check::ApprovedRule,
    model::CheckId,
    run::Checkout,
    store::approvals,
};

fn files<'r>(rule: &'r ApprovedRule, site: Site) -> Vec<&'r str> {
    approvals::asked(site.change, rule, site.if_exists)
}

impl Kind for ApprovedRule {
    fn id(&self, site: Site) -> CheckId {
        CheckId::new("approved", &files(self, site))
    }

    fn applies(&self, site: Site) -> bool {
        !files(self, site).is_empty()
    }

    fn describe(&self, site: Site) -> Phrase {
        let words = site.change.words();
        say!(words.check_approved, files(self, site).join(words.comma))
    }

    fn judge(&self, site: Site, _: Inspection, _: &mut Checkout) -> Result<Finding> {
        let change = site.change;
        match files(self, site).into_iter().find(|file| !approvals::is_approved(change, file)) {
            None => Ok(Finding::holds()),
            Some(file) if change.document(file).exists() => fail(
                Code::NotApproved,
                format!("{} is not approved as it stands", change.shown(file)),
                say!("Ask the user; `{0}` shows how.", Invocation::resume()),
            ),
            Some(file) => fail(
                Code::NoDocument,
                format!("{} does not exist", change.shown(file)),
                "Write it, for the user to approve.",
            ),
        }
    }

    fn is_about_document(&self) -> bool {
        true
    }
}
