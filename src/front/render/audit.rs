//! The audit of a change, and of a branch.

use super::{Render, problems, proof};
use crate::{
    base::{phrase::Phrase, text, words::Language},
    engine::{
        audit::{Audit, BranchAudit},
        notice::Exit,
        views::exceptions::Exception,
    },
};

impl Render for Audit {
    fn text(&self) -> Phrase {
        let (change, through, words) = (&self.change, &self.through, Language::En.words());
        let verdict = match (self.passed, self.rests_on_waiver()) {
            (true, false) => format!("✓ {change} passes its audit through {through}."),
            (true, true) => format!("⚠ {change} gets through its audit only by a waiver: what was waived still fails."),
            (false, _) => format!("✗ {change} fails its audit through {through}."),
        };
        let ran = self.evidence.iter().filter_map(|evidence| Some((evidence, evidence.run.as_ref()?)));
        let ran = ran
            .map(|(evidence, run)| format!("→ Ran `{}`: {}", text::line(&run.command, 200), words.evidence(evidence)));
        let lines = [verdict].into_iter().chain(ran).map(Phrase::from).chain(problems(&self.failures));
        Phrase::lines(lines.chain(self.exceptions.iter().map(Exception::marked).map(Phrase::from)))
    }

    fn exit(&self) -> Exit {
        if self.passed { Exit::Success } else { Exit::Refused }
    }
}

impl Render for BranchAudit {
    fn text(&self) -> Phrase {
        let are_waived = self.proof.as_ref().is_some_and(|proof| !proof.tests.broken.is_empty());
        let verdict = match self.exit {
            Exit::Refused => "✗ The branch fails its audit.".to_owned(),
            Exit::Waiting => {
                "⚠ The branch rewrites or loses tests that no change accounts for, for a person to weigh.".to_owned()
            }
            _ if are_waived => {
                "⚠ The branch gets through its audit only by a waiver: what was waived still fails.".to_owned()
            }
            _ => format!("✓ The branch passes its audit, with {} change(s).", self.changes.len()),
        };
        let sections = [
            ("⚠ Rewritten or lost outside any change:", &self.unweighed),
            ("⚠ Changed outside any change:", &self.outside),
            ("Abandoned, and so not audited:", &self.abandoned),
        ];
        let sections =
            sections.into_iter().flat_map(|(title, lines)| proof::section(title, lines, 100)).map(Phrase::from);
        let untested = self.proof.is_none().then(|| format!("⚠ {}", Language::En.words().no_tests).into());
        let head =
            [verdict.into()].into_iter().chain(problems(&self.failures)).chain(self.changes.iter().map(Render::text));
        Phrase::lines(head.chain(sections).chain(self.proof.iter().map(proof::findings)).chain(untested))
    }

    fn exit(&self) -> Exit {
        self.exit
    }
}
