//! What a change has proved. It goes by the record, and takes no scan.

use indexmap::IndexMap;
use serde::Serialize;

use crate::{
    base::{
        text,
        words::{Words, fill},
    },
    checks::old_tests,
    formats::acceptance::Criterion,
    model::{ChangeStatus, CheckResult, Comparison, Evidence, Strength},
    proof::{naming, undone},
    store::{Change, Step, acceptance::AcceptanceList},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProofView {
    /// One sentence.
    pub verdict: String,
    pub items: Vec<ItemView>,
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
    pub changed_tests: Vec<ChangedTest>,
    /// A person has accepted them, in the plan or when asked.
    pub are_changes_accepted: bool,
}

#[derive(Debug, Serialize)]
pub struct ItemView {
    pub text: String,
    /// Absent until a step has tied the item, as it now reads, to its tests.
    pub strength: Option<Strength>,
    pub tests: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub account: String,
}

#[derive(Debug, Serialize)]
pub struct ChangedTest {
    pub test: String,
    pub kind: TestChange,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TestChange {
    Rewritten,
    Lost,
    /// A test file that was edited while it was frozen.
    Thawed,
}

impl Words {
    pub fn test_change(&self, kind: TestChange, tests: &str) -> String {
        let label = match kind {
            TestChange::Rewritten => self.tests_rewritten,
            TestChange::Lost => self.tests_lost,
            TestChange::Thawed => self.tests_thawed,
        };
        fill(label, &[tests])
    }

    pub fn strength(&self, strength: Option<Strength>) -> &'static str {
        match strength {
            Some(Strength::Shown) => self.strength_shown,
            Some(Strength::ShownByLoadError) => self.strength_weak,
            Some(Strength::Kept) => self.strength_kept,
            Some(Strength::Manual) => self.strength_manual,
            Some(Strength::Unproved) | None => self.strength_none,
        }
    }
}

/// Says so where work that was checked has been discarded.
pub fn loss(change: &Change) -> Option<String> {
    let undone = undone::files(change);
    (!undone.is_empty()).then(|| fill(change.words().proof_lost, &[&change.name, &text::listed(&undone, 5)]))
}

fn evidence<'c>(change: &'c Change) -> impl Iterator<Item = &'c Evidence> {
    change.steps().filter_map(Step::record).flat_map(|record| &record.evidence)
}

/// It was finished in journal format 1, which went by the suite as a whole.
pub fn predates_comparison(change: &Change) -> bool {
    let state = &change.state;
    state.format == 1
        && state.finished
        && state.proof.origin.is_none()
        && evidence(change).any(|evidence| evidence.run.is_some())
}

fn changed_tests(change: &Change) -> Vec<ChangedTest> {
    let (state, words, is_planned) = (&change.state.proof, change.words(), old_tests::planned(change));
    let (found, reasons) = (state.comparison.iter().map(|comparison| &comparison.tests), state.reasons());
    let rewritten = found.clone().flat_map(|found| &found.rewritten).map(|id| (id, TestChange::Rewritten));
    let lost = found.flat_map(|found| &found.lost).map(|id| (id, TestChange::Lost));
    let reason = |id: &String| match reasons.get(id) {
        Some(reason) => text::line(reason, 200),
        None if is_planned(id) => words.reason_planned.to_owned(),
        None if state.waived.contains(id) => words.result_waived.to_owned(),
        None => words.reason_none.to_owned(),
    };
    let all = rewritten.chain(lost).chain(state.thawed().map(|file| (file, TestChange::Thawed)));
    all.map(|(id, kind)| ChangedTest { test: id.clone(), kind, reason: reason(id) }).collect()
}

impl ProofView {
    /// The acceptance list is read only once a step has tied it to tests.
    pub fn of(change: &Change) -> Self {
        if change.state.proof.ties.is_empty() { Self::with(change, Vec::new()) } else { Self::whole(change) }
    }

    pub fn whole(change: &Change) -> Self {
        Self::with(change, if predates_comparison(change) { Vec::new() } else { AcceptanceList::of_flow(change).items })
    }

    fn with(change: &Change, items: Vec<Criterion>) -> Self {
        let state = &change.state.proof;
        let items = items.into_iter().map(|item| {
            let tie = state.tie(&item.key).cloned();
            let (strength, (tests, account)) =
                (tie.as_ref().map(|tie| tie.strength), tie.map_or_default(|tie| (tie.tests, tie.account)));
            ItemView { text: item.text, strength, tests, account }
        });
        let mut view = Self {
            verdict: String::new(),
            items: items.collect(),
            comparison: state.comparison.clone(),
            changed_tests: changed_tests(change),
            are_changes_accepted: false,
        };
        let is_planned = old_tests::planned(change);
        let is_accepted = |changed: &ChangedTest| state.accepted.0.contains(&changed.test) || is_planned(&changed.test);
        view.are_changes_accepted = !view.changed_tests.is_empty() && view.changed_tests.iter().all(is_accepted);
        view.verdict = view.judged(change);
        view
    }

    fn count(&self, wanted: &[Option<Strength>]) -> usize {
        self.items.iter().filter(|item| wanted.contains(&item.strength)).count()
    }

    fn judged(&self, change: &Change) -> String {
        let (words, config, status) = (change.words(), &change.workspace.config, change.status());
        let sentence = |head: &str, clauses: &[String]| fill(head, &[&change.name, &clauses.join(words.comma)]);
        let unproved = |why: &str| {
            sentence(
                if status == ChangeStatus::Open { words.verdict_open } else { words.verdict_none },
                &[why.to_owned()],
            )
        };
        let comparison = match (&self.comparison, loss(change)) {
            _ if status == ChangeStatus::Abandoned => return unproved(words.why_abandoned),
            (_, Some(loss)) => return format!("⚠ {loss}"),
            _ if config.advises() || change.state.start.pins.contains_key("checks") => {
                return unproved(words.why_advised);
            }
            _ if predates_comparison(change) => return sentence(words.verdict_old_format, &[]),
            (Some(comparison), None) => comparison,
            (None, None) => return unproved(words.why_untested),
        };
        let counted = |count: usize, phrase: &str| {
            (count > 0).then(|| fill(phrase, &[&count.to_string(), &self.items.len().to_string()]))
        };
        let shown = match self.count(&[Some(Strength::Shown), Some(Strength::ShownByLoadError)]) {
            _ if self.count(&[None]) == self.items.len() => counted(comparison.shown_count(), words.clause_tests_show),
            items => counted(items, words.clause_items_shown),
        };
        let lacking = self.count(&[Some(Strength::Unproved)])
            + if status == ChangeStatus::Open { 0 } else { self.count(&[None]) };
        let waived = evidence(change).filter(|evidence| evidence.result == CheckResult::Waived).count();
        let flaws = [
            counted(lacking, words.clause_unproved),
            counted(
                comparison.tests.broken.iter().filter(|id| change.state.proof.waived.contains(*id)).count(),
                words.clause_waived_tests,
            ),
            counted(waived, words.clause_waived_checks),
        ];
        let is_blind = comparison.before.passed == 0 && !comparison.doubts.is_empty();
        let head = match status {
            ChangeStatus::Open => words.verdict_open,
            _ if flaws.iter().any(Option::is_some) => words.verdict_partly,
            _ if shown.is_some() => words.verdict_proved,
            _ => words.verdict_unshown,
        };
        let changed = [
            (TestChange::Rewritten, words.clause_rewritten),
            (TestChange::Lost, words.clause_lost),
            (TestChange::Thawed, words.clause_thawed),
        ];
        let changed = changed
            .map(|(kind, phrase)| counted(self.changed_tests.iter().filter(|test| test.kind == kind).count(), phrase));
        let old_tests = match () {
            () if !self.changed_tests.is_empty() => self.are_changes_accepted.then_some(words.clause_accepted),
            () if !comparison.unread.is_empty() => Some(words.clause_unread),
            () if is_blind => Some(words.clause_uncompared),
            () => Some(words.clause_none_lost),
        };
        let others = [
            counted(self.count(&[Some(Strength::Kept)]), words.clause_kept),
            counted(self.count(&[Some(Strength::Manual)]), words.clause_manual),
        ];
        let shown = shown.or_else(|| (head != words.verdict_unshown).then(|| words.clause_not_shown.to_owned()));
        sentence(
            head,
            &[shown]
                .into_iter()
                .chain(others)
                .chain(flaws)
                .chain(changed)
                .chain([old_tests.map(str::to_owned)])
                .flatten()
                .collect::<Vec<_>>(),
        )
    }

    /// A line for each kind of change and reason, with up to `most` of its tests.
    pub fn changes(&self, words: &Words, most: usize) -> Vec<String> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for changed in &self.changed_tests {
            groups.entry((changed.kind, &changed.reason)).or_default().push(&changed.test);
        }
        let line = |((kind, reason), tests): ((TestChange, &String), Vec<&String>)| {
            format!("{} ({reason})", words.test_change(kind, &text::listed(&naming::condensed(tests), most)))
        };
        groups.into_iter().map(line).collect()
    }

    /// The tests that failed on the old tree too, on one line.
    pub fn known_failures(&self, words: &Words) -> Option<String> {
        let failing = &self.comparison.as_ref()?.tests.already_failing;
        (!failing.is_empty()).then(|| fill(words.already_failing, &[&text::listed(&naming::condensed(failing), 5)]))
    }
}
