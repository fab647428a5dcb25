//! The `acceptance` check's findings: each item's tie for the record, and what to tell the agent of those that lack one.

use super::{
    Inspection,
    claims::{self, Seen},
    kind::Finding,
    unchanged,
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
        words::{refusals, tell},
    },
    formats::{acceptance::Need, spec::SpecFolder},
    model::{Established, Strength, Tie},
    proof::ties::{Claim, Lack},
    store::{Step, acceptance::AcceptanceList},
};

/// Of a parametrised family, so many cases stand for the rest.
const MOST_TIED: usize = 20;

fn without_test(item: &str) -> Tie {
    Tie { item: item.to_owned(), strength: Strength::Unproved, tests: Vec::new(), account: String::new() }
}

fn with_ties(ties: Vec<Tie>, finding: Finding) -> Finding {
    Finding { established: Established { ties: Some(ties), ..Established::default() }, ..finding }
}

/// If the check is waived, that is what goes on record.
pub fn unproved(list: &AcceptanceList, finding: Finding) -> Finding {
    let keys = list.items.iter().map(|item| item.key.as_str()).chain(list.items.is_empty().then_some(""));
    with_ties(keys.map(without_test).collect(), finding)
}

/// Where the step allows no edit, how to get to one that does.
fn way_back(step: Step) -> Phrase {
    let earlier = unchanged::editing(step).filter(|other| *other != step);
    earlier.map_or_default(|earlier| say!(refusals().go_back_to_write, unchanged::way_to(earlier)))
}

/// Why the tests could not be run without the change.
fn doubts(step: Step, seen: &Seen) -> Vec<String> {
    seen.doubts.iter().map(|doubt| step.change.words().doubt(doubt)).chain(seen.copy_output.iter().cloned()).collect()
}

fn mend_copy() -> Phrase {
    say!(refusals().see_it_fail, Invocation::of("test"), Invocation::set("commands.prepare").blank("command"))
}

/// A change with no list needs one test that shows it, or a reason.
pub fn shown_at_all(Inspection { step, submission, .. }: Inspection, seen: &Seen, mut ties: Vec<Tie>) -> Finding {
    let findings = &seen.findings;
    let tests: Vec<_> = findings.proving().take(MOST_TIED).cloned().collect();
    let earlier = step.change.state.proof.tie("").filter(|tie| tie.strength == Strength::Unproved);
    if !tests.is_empty() || earlier.is_some() {
        let strength = if findings.shown.is_empty() { Strength::ShownByLoadError } else { Strength::Shown };
        let is_silent = tests.is_empty();
        ties.push(earlier.filter(|_| is_silent).cloned().unwrap_or(Tie { strength, tests, ..without_test("") }));
        return with_ties(ties, Finding { is_silent, ..Finding::default() });
    }
    let fix = say!(refusals().add_showing_test, way_back(step), Invocation::flagged("no-change").blank("why"));
    let problem = if seen.doubts.is_empty() {
        Problem::new(Code::NotShown, refusals().not_shown, fix)
    } else {
        let fix = say!(refusals().or_no_change, mend_copy(), Invocation::flagged("no-change").blank("why"));
        Problem::new(Code::NotShown, refusals().none_tried, fix).with_detail(doubts(step, seen))
    };
    ties.push(Tie { account: submission.no_change.clone().unwrap_or_default(), ..without_test("") });
    with_ties(ties, Finding { is_excused: submission.no_change.is_some(), ..problem.into() })
}

fn cause(lack: &Lack) -> String {
    match lack {
        Lack::Unnamed => refusals().no_test_named.to_owned(),
        Lack::Unaccounted => refusals().no_account.to_owned(),
        Lack::NotPassing(id) => tell!(does_not_pass, id),
        Lack::Flaky(id) => tell!(is_flaky, id),
        Lack::NotShown(id) => tell!(passes_without, id),
        Lack::Untried(id) => tell!(is_untried, id),
        Lack::Taken(id, other) => tell!(is_taken, id, other + 1),
    }
}

/// What the agent says that it saw of a manual item: with the item's number, earlier, or in the step's summary.
fn account(inspection: Inspection, said: Option<&str>, earlier: Option<&Tie>) -> Result<String, Lack> {
    let all = [said, earlier.map(|tie| tie.account.as_str()), inspection.submission.output.as_deref()];
    all.into_iter().flatten().map(|said| text::line(said, 400)).find(|said| !said.is_empty()).ok_or(Lack::Unaccounted)
}

/// `given` are the agent's `--test` flags, by the position of their item.
pub fn tied(
    inspection: Inspection,
    list: &AcceptanceList,
    given: &[(usize, &str)],
    claims: &[Claim],
    seen: &Seen,
) -> Finding {
    let judge = seen.judge();
    let (state, mut ties, mut lacks) = (&inspection.step.change.state, Vec::new(), Vec::new());
    for (at, (item, result)) in list.items.iter().zip(judge.assign(&list.items, claims)).enumerate() {
        let (earlier, said) =
            (state.proof.tie(&item.key), given.iter().find(|(own, _)| *own == at).map(|(_, said)| *said));
        let is_waived_scenario = list.are_scenarios() && state.scenarios[at].waived;
        let tie = result.and_then(|(strength, mut tests)| {
            tests.truncate(MOST_TIED);
            // A person has tried a manual scenario.
            let account = if item.need == Need::Manual && list.file.is_some() {
                account(inspection, said, earlier)?
            } else {
                String::new()
            };
            Ok(Tie { item: item.key.clone(), strength, tests, account })
        });
        match tie {
            Ok(tie) if !is_waived_scenario => ties.push(tie),
            Err(lack) if !is_waived_scenario && earlier.is_none_or(|tie| tie.strength != Strength::Unproved) => {
                ties.push(without_test(&item.key));
                lacks.push((at + 1, lack));
            }
            _ => ties.push(without_test(&item.key)),
        }
    }
    let problem =
        (!lacks.is_empty()).then(|| refusal(inspection.step, list, &lacks, seen, judge.are_all_shared(claims)));
    with_ties(ties, Finding { problem, ..Finding::default() })
}

/// `lacks` go by the items' numbers.
fn refusal(step: Step, list: &AcceptanceList, lacks: &[(usize, Lack)], seen: &Seen, is_suite_of_one: bool) -> Problem {
    let is_untried = lacks.iter().any(|(_, lack)| matches!(lack, Lack::Untried(_)));
    let first = lacks.iter().take(MOST_TIED);
    let untested = first.clone().filter(|(_, lack)| *lack != Lack::Unaccounted).map(|(number, _)| *number);
    let flags = untested.fold(Invocation::default(), claims::flag);
    let fix = match list.file {
        _ if is_untried => mend_copy(),
        None => refusals().give_scenario_tests.into(),
        Some(_) if flags.arguments.is_empty() => {
            say!(refusals().say_with, Invocation::flagged("output").blank("summary"))
        }
        Some(file) => say!(
            refusals().give_item_tests,
            if is_suite_of_one { Phrase::default() } else { say!(refusals().of_its_own, flags) },
            way_back(step),
            if file == SpecFolder::DELTAS { step.change.shown(file) } else { file.to_owned() }
        ),
    };
    let line = |(number, lack): &(usize, Lack)| {
        text::line(&format!("{number}. {}: {}", text::clip(&list.items[number - 1].text, 100), cause(lack)), 400)
    };
    let message = tell!(items_unproved, lacks.len(), list.items.len());
    let why = if is_untried { doubts(step, seen) } else { Vec::new() };
    Problem::new(Code::NotShown, message, fix).with_detail(first.map(line).chain(why).collect())
}
