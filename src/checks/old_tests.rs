//! The check that goes with every passing run of the tests: none that passed before is rewritten or lost in silence.

use std::cell::LazyCell;

use anyhow::Result;
use indexmap::IndexSet;

use super::{
    Inspection, Kind, green,
    kind::{Finding, Occasion, Weighing},
    testing, unchanged,
};
use crate::{
    base::{
        code::Code,
        credentials,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
        words::{fill, refusals, tell},
    },
    formats::stage::check::Expect,
    model::{CheckId, Explanation},
    proof::{Tested, edits, naming},
    run::{
        Checkout,
        runners::{TestOutcome, TestResult},
    },
    specs::backing,
    store::{Change, Step, approvals},
};

const MOST_NAMED: usize = 20;
const DIFF_LINES: usize = 120;

pub struct OldTests;

/// Picks the tests that an approved document says will change: the plan by name, or a delta by their scenarios.
pub fn planned<'c>(change: &'c Change) -> impl Fn(&str) -> bool + 'c {
    let plan = change
        .readable_plan()
        .filter(|plan| !plan.changed_tests.is_empty() && approvals::is_approved(change, &plan.file));
    let released = LazyCell::new(|| backing::released(change));
    move |id| {
        let file = id.split_once("::").map(|(file, _)| file.to_owned());
        plan.is_some_and(|plan| {
            naming::is_listed(&TestResult::new(id.to_owned(), file, TestOutcome::Passed), &plan.changed_tests)
        }) || released.contains(id)
    }
}

/// Whether an earlier step changed old tests that the agent has yet to give a reason for at this one.
pub fn lack_reason(step: Step) -> bool {
    let state = &step.change.state.proof;
    let mut changed = state.comparison.iter().flat_map(|comparison| comparison.tests.changed()).peekable();
    step.definition.expects_of_tests() == Some(Expect::Pass) && changed.peek().is_some() && {
        let (reasons, is_planned) = (state.reasons(), planned(step.change));
        changed.any(|id| !reasons.contains_key(id) && !state.waived.contains(id) && !is_planned(id))
    }
}

impl Kind for OldTests {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::old_tests()
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        occasion.change.words().check_old_tests.into()
    }

    fn judge(
        &self,
        Occasion { change, .. }: Occasion,
        inspection: Inspection,
        checkout: &mut Checkout,
    ) -> Result<Finding> {
        let silence = Finding { is_silent: true, ..Finding::default() };
        // The check of the command says why there is no comparison.
        let Ok(tested) = testing::tested(inspection, checkout)? else { return Ok(silence) };
        let (state, is_planned) = (&change.state.proof, planned(change));
        let is_open = |id: &&String| !state.waived.contains(*id) && !is_planned(id);
        let changed: Vec<_> = tested.findings().changed().filter(is_open).cloned().collect();
        let reasons = state.reasons();
        let unexplained: Vec<_> = changed.iter().filter(|id| !reasons.contains_key(id)).cloned().collect();
        let explanation = match &inspection.submission.tests_changed {
            Some(reason) => {
                let files =
                    unchanged::thawed(inspection.step, checkout).into_iter().filter(|file| !reasons.contains_key(file));
                Some(Explanation { reason: reason.clone(), tests: unexplained, files: files.collect() })
            }
            None if unexplained.is_empty() => None,
            None => {
                return Ok(Finding {
                    problem: Some(refusal(change, tested, &unexplained)),
                    tests: unexplained,
                    ..Finding::default()
                });
            }
        };
        let explanation = explanation.filter(|given| !given.tests.is_empty() || !given.files.is_empty());
        let files =
            state.thawed().chain(explanation.iter().flat_map(|given| &given.files)).filter(is_open).cloned().collect();
        let weighing = green::are_last_run_at(inspection.step)
            .then(|| weighing(change, tested, changed, files, explanation.as_ref(), checkout))
            .filter(|weighing| !weighing.tests.is_empty() && weighing.digest != state.accepted.1);
        let Some(weighing) = weighing else { return Ok(Finding { explanation, ..silence }) };
        let message = tell!(unweighed, text::listed(&weighing.tests, MOST_NAMED));
        let problem =
            Problem::new(Code::TestsUnaccepted, message, say!(refusals().send_to_ask, Invocation::flagged("done")));
        Ok(Finding { explanation, tests: weighing.tests.clone(), weighing: Some(weighing), ..problem.into() })
    }

    fn runs_commands(&self) -> bool {
        true
    }
}

/// A line for the rewritten ones among these tests, one for the lost, and one for each scenario that they back.
fn by_kind(change: &Change, tested: &Tested, ids: &[String]) -> Vec<String> {
    let (words, found) = (change.words(), tested.findings());
    let kinds = [(words.tests_rewritten, &found.rewritten), (words.tests_lost, &found.lost)].into_iter();
    let lists = kinds.map(|(label, all)| (label, all.iter().filter(|id| ids.contains(id)).collect::<Vec<_>>()));
    let backed = backing::scenarios_of(&change.workspace.project, ids).into_iter().take(MOST_NAMED);
    lists
        .filter(|(_, ids)| !ids.is_empty())
        .map(|(label, ids)| fill(label, &[&text::listed(&naming::condensed(ids), MOST_NAMED)]))
        .chain(backed.map(|(test, scenario)| text::line(&fill(words.test_backs, &[test, &scenario]), 400)))
        .collect()
}

fn refusal(change: &Change, tested: &Tested, ids: &[String]) -> Problem {
    let fix = say!(refusals().explain_tests, unchanged::tests_changed());
    let message = tell!(tests_changed, ids.len());
    Problem::new(Code::TestsChanged, message, fix).with_detail(by_kind(change, tested, ids))
}

fn weighing(
    change: &Change,
    tested: &Tested,
    changed: Vec<String>,
    files: Vec<String>,
    explanation: Option<&Explanation>,
    checkout: &mut Checkout,
) -> Weighing {
    let (words, reasons) = (change.words(), change.state.proof.reasons());
    let mut lines = by_kind(change, tested, &changed);
    lines.extend((!files.is_empty()).then(|| fill(words.tests_thawed, &[&text::listed(&files, MOST_NAMED)])));
    let mut patch = if changed.is_empty() { String::new() } else { tested.proof.patch.clone() };
    if let (Some(old), Ok((work, now)), false) = (&tested.old, checkout.tree(), files.is_empty()) {
        let all = edits::between(work, old, now).unwrap_or_default();
        let unseen =
            all.iter().filter(|edit| files.contains(&edit.path) && !patch.contains(&format!("--- {}\n", edit.path)));
        patch += &unseen.filter_map(|edit| work.patch(edit, old).ok()).collect::<String>();
    }
    let tests = [changed, files].concat();
    let given: IndexSet<_> =
        tests.iter().filter_map(|id| reasons.get(id).copied()).chain(explanation.map(|given| &given.reason)).collect();
    lines.extend(given.iter().take(5).map(|reason| fill(words.tests_reason, &[&text::line(reason, 400)])));
    let digest = text::digest([tests.join("\n"), patch.clone()].concat());
    // Before lines are cut or left out, which could leave too little of a credential to know it by.
    let patch = credentials::mask(&patch);
    let patch = telling(&patch, &tests);
    lines.extend(patch.iter().take(DIFF_LINES).map(|line| text::clip(line, 200).into_owned()));
    let commit = tested.old.as_ref().and_then(|old| old.head.as_deref()).unwrap_or("HEAD");
    let paths: Vec<_> = patch.iter().filter_map(|line| line.strip_prefix("--- ")).take(10).map(text::quoted).collect();
    lines.extend(
        (patch.len() > DIFF_LINES).then(|| fill(words.diff_cut, &[&format!("{commit:.12} -- {}", paths.join(" "))])),
    );
    Weighing { tests, account: lines.join("\n"), digest }
}

/// The patch's lines. Of a long one, hunks that only add, and name none of the tests, are left out.
fn telling<'a>(patch: &'a str, tests: &[String]) -> Vec<&'a str> {
    let lines: Vec<_> = patch.lines().collect();
    let tests: Vec<_> = tests.iter().map(|id| TestResult::new(id.clone(), None, TestOutcome::Passed)).collect();
    let tells = |line: &&str| line.starts_with('-') || tests.iter().any(|test| line.contains(test.written_name()));
    let hunks = lines.chunk_by(|_, next| !next.starts_with("@@") && !next.starts_with("--- "));
    hunks.filter(|hunk| lines.len() <= DIFF_LINES || hunk.iter().any(tells)).flatten().copied().collect()
}
