//! A proof: the verdict in one sentence, then the tests behind it.

use super::{Render, problems};
use crate::{
    base::{code::Code, phrase::Phrase, text, words::Language},
    engine::notice::Exit,
    model::Counts,
    proof::BranchProof,
};

const MOST_LISTED: usize = 10;

fn tests(count: usize) -> String {
    format!("{count} test{}", if count == 1 { "" } else { "s" })
}

pub(super) fn section(title: &str, ids: &[String], most: usize) -> Vec<String> {
    let listed = ids.iter().take(most).map(|id| format!("  {}", text::line(id, 200)));
    let rest = (ids.len() > most).then(|| format!("  … and {} more", ids.len() - most));
    [title.to_owned()].into_iter().chain(listed).chain(rest).filter(|_| !ids.is_empty()).collect()
}

fn is_uncompared(proof: &BranchProof) -> bool {
    proof.doubts.iter().any(|doubt| doubt.code == Code::NoCopy)
}

fn verdict(proof: &BranchProof) -> String {
    let found = &proof.tests;
    let (shown, changed) =
        (found.shown.len() + found.shown_by_load_error.len(), found.rewritten.len() + found.lost.len());
    match proof.exit() {
        Exit::Refused => format!("✗ The change breaks {}.", tests(found.broken.len())),
        Exit::Waiting if changed == 0 => {
            "⚠ The tests pass, but whether any old one was rewritten or lost is not known.".to_owned()
        }
        Exit::Waiting => {
            format!("⚠ The change rewrites or loses {} that passed before, for a person to weigh.", tests(changed))
        }
        _ if proof.before == Counts::default() && proof.now == Counts::default() => {
            "✓ Nothing that the tests depend on differs, so none ran.".to_owned()
        }
        _ if shown == 0 => "✓ No test is broken or lost, but no test shows the change.".to_owned(),
        _ => format!("✓ The change is shown by {}, and no test is broken or lost.", tests(shown)),
    }
}

/// All but the verdict and the refusals.
pub(super) fn findings(proof: &BranchProof) -> Phrase {
    let found = &proof.tests;
    let sections = [
        ("Rewritten (the old text fails on the new code):", &found.rewritten),
        ("Lost (now skipped, filtered out or gone):", &found.lost),
        ("Shown (fails without the change, passes with it):", &found.shown),
        ("Shown weakly (does not import or compile without the change):", &found.shown_by_load_error),
        ("Moved (gone, but the old text passes on the new code):", &found.moved),
        ("Already failing:", &found.already_failing),
        ("Flaky (failed and passed on one tree):", &found.flaky),
        ("Counted as one test, since its results cannot be read:", &proof.unread),
    ];
    let base = format!(
        "Base: {} ({:.7}); files that differ: {}.",
        text::line(&proof.base.name, 200),
        proof.base.commit,
        proof.files
    );
    let counts = (proof.before != Counts::default()).then(|| Language::En.words().counts(proof.before, proof.now));
    let lines =
        sections.into_iter().flat_map(|(title, ids)| section(title, ids, MOST_LISTED)).chain([base]).chain(counts);
    Phrase::lines(problems(&proof.doubts).into_iter().chain(lines.map(Phrase::from)))
}

impl Render for BranchProof {
    fn text(&self) -> Phrase {
        Phrase::lines([verdict(self).into()].into_iter().chain(problems(&self.failures)).chain([findings(self)]))
    }

    fn exit(&self) -> Exit {
        match &self.tests {
            found if !found.broken.is_empty() => Exit::Refused,
            found if !found.rewritten.is_empty() || !found.lost.is_empty() || is_uncompared(self) => Exit::Waiting,
            _ => Exit::Success,
        }
    }
}
