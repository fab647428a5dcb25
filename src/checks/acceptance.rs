//! The `acceptance` check: each item has a test of its own that fails without the change.

use anyhow::Result;

use super::{
    Inspection, Kind, claims,
    kind::{Finding, Occasion},
    scenarios, suites, tests, unchanged,
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
    },
    formats::{
        acceptance::{Criterion, Need},
        config::TEST,
        stage::check::{AcceptanceRule, ScenariosRule},
    },
    model::{CheckId, CheckResult, Established, Findings, Strength, Tie},
    proof::{
        SuiteRun, Tested,
        ties::{Claim, Judge, Lack},
    },
    run::{Checkout, runners::TestOutcome},
    store::{Step, acceptance::AcceptanceList},
};

/// Of a parametrised family, so many cases stand for the rest.
const MOST_TIED: usize = 20;

impl Kind for AcceptanceRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::acceptance()
    }

    fn describe(&self, Occasion { change, .. }: Occasion) -> Phrase {
        let (words, list) = (change.words(), AcceptanceList::of(change, self));
        match () {
            () if list.are_scenarios() => words.check_scenarios_shown,
            () if change.workspace.config.has_no_tests() => "",
            () if list.items.is_empty() => words.check_shown,
            () => words.check_acceptance,
        }
        .into()
    }

    fn judge(
        &self,
        Occasion { change, .. }: Occasion,
        inspection: Inspection,
        checkout: &mut Checkout,
    ) -> Result<Finding> {
        let (list, project) = (AcceptanceList::of(change, self), &change.workspace.project);
        let passing = ScenariosRule { scenarios: true, defined: false };
        if list.are_scenarios()
            && let Err(error) = scenarios::require_passes(change, &passing, checkout)
        {
            return Ok(unproved(&list, Problem::from(error).into()));
        }
        let tested = match (change.workspace.config.has_no_tests(), list.are_scenarios()) {
            (true, false) => return Ok(Finding { held_as: Some(CheckResult::Off), ..Finding::default() }),
            (true, true) => None,
            _ => match tests::tested(inspection, checkout)? {
                Ok(tested) => Some(tested),
                Err(finding) => return Ok(unproved(&list, finding.clone())),
            },
        };
        let all = tested.map(|tested| tested.tests(project)).unwrap_or_default();
        // While the suite is broken its refusal says it all, and a waiver of its tests is none of the items.
        let refusal = tested.map(|tested| tests::refusal(change, tested, tests::broken(change, tested)));
        if let Some(refusal) = refusal
            .filter(|refusal| refusal.problem.is_some() && !all.iter().any(|test| test.outcome == TestOutcome::Passed))
        {
            return Ok(unproved(&list, Finding { run: None, ..refusal }));
        }
        let mut findings = tested.map(Tested::findings).cloned().unwrap_or_default();
        let runs = tested.iter().flat_map(|tested| &tested.runs);
        let mut shared: Vec<_> = runs.filter(|run| run.is_unread()).map(SuiteRun::id).collect();
        if list.items.is_empty() {
            return Ok(shown_at_all(inspection, &findings, Vec::new()));
        }
        if list.are_scenarios() {
            let Some(ran) =
                claims::of_scenarios(inspection, &list.items, (&all, &mut findings, &mut shared), checkout)?
            else {
                return Ok(unproved(&list, suites::not_run(TEST).into()));
            };
            let claims: Vec<Claim> = ran.iter().map(|tests| tests.iter().collect()).collect();
            let finding = tied(inspection, &list, &[], &claims, &Judge::new(&findings, shared));
            // Nobody approves scenarios, so marking them all as kept must not prove a change.
            let are_all_kept = finding.problem.is_none() && list.items.iter().all(|item| item.need == Need::Kept);
            return Ok(if are_all_kept {
                shown_at_all(inspection, &findings, finding.established.ties.unwrap_or_default())
            } else {
                finding
            });
        }
        let judge = Judge::new(&findings, shared);
        let named = claims::numbered(&list.items, &inspection.submission.tests)
            .and_then(|given| Ok((claims::of_items(change, &list.items, &given, (&all, &judge))?, given)));
        Ok(match named {
            Ok((claims, given)) => tied(inspection, &list, &given, &claims, &judge),
            Err(problem) => unproved(&list, problem.into()),
        })
    }

    fn runs_commands(&self) -> bool {
        true
    }
}

fn without_test(item: &str) -> Tie {
    Tie { item: item.to_owned(), strength: Strength::Unproved, tests: Vec::new(), account: String::new() }
}

fn with_ties(ties: Vec<Tie>, finding: Finding) -> Finding {
    Finding { established: Established { ties: Some(ties), ..Established::default() }, ..finding }
}

/// If the check is waived, that is what goes on record.
fn unproved(list: &AcceptanceList, finding: Finding) -> Finding {
    let keys = list.items.iter().map(|item| item.key.as_str()).chain(list.items.is_empty().then_some(""));
    with_ties(keys.map(without_test).collect(), finding)
}

/// Where the step allows no edit, how to get to one that does.
fn way_back(step: Step) -> Phrase {
    let earlier = unchanged::editing(step).filter(|other| *other != step);
    earlier.map(|earlier| say!(" Go back to write it with `{0}`.", unchanged::way_to(earlier))).unwrap_or_default()
}

/// A change with no list needs one test that shows it, or a reason.
fn shown_at_all(Inspection { step, submission, .. }: Inspection, findings: &Findings, mut ties: Vec<Tie>) -> Finding {
    let tests: Vec<_> = findings.proving().take(MOST_TIED).cloned().collect();
    let earlier = step.change.state.proof.tie("").filter(|tie| tie.strength == Strength::Unproved);
    if !tests.is_empty() || earlier.is_some() {
        let strength = if findings.shown.is_empty() { Strength::ShownByLoadError } else { Strength::Shown };
        let is_silent = tests.is_empty();
        ties.push(earlier.filter(|_| is_silent).cloned().unwrap_or(Tie { strength, tests, ..without_test("") }));
        return with_ties(ties, Finding { is_silent, ..Finding::default() });
    }
    let fix = say!(
        "Add a test that fails without it.{0} If none can, as for a refactoring, add `{1}`; the user sees that.",
        way_back(step),
        Invocation::flagged("no-change").blank("why")
    );
    let problem = Problem::new(Code::NotShown, "no test shows the change: each that passes would pass without it", fix);
    ties.push(Tie { account: submission.no_change.clone().unwrap_or_default(), ..without_test("") });
    with_ties(ties, Finding { is_excused: submission.no_change.is_some(), ..problem.into() })
}

fn cause(lack: &Lack) -> String {
    match lack {
        Lack::Unnamed => "no test is named for it".to_owned(),
        Lack::NotPassing(id) => format!("{id} does not pass"),
        Lack::Flaky(id) => format!("{id} is flaky"),
        Lack::NotShown(id) => format!("{id} passes without the change too"),
        Lack::Taken(id, other) => format!("{id} is the test of item {}", other + 1),
    }
}

fn tied(
    inspection: Inspection,
    list: &AcceptanceList,
    given: &[(usize, &str)],
    claims: &[Claim],
    judge: &Judge,
) -> Finding {
    let (step, state) = (inspection.step, &inspection.step.change.state);
    let (mut ties, mut faults, mut flags) = (Vec::new(), Vec::new(), Invocation::default());
    for (at, (Criterion { text, key, .. }, result)) in
        list.items.iter().zip(judge.assign(&list.items, claims)).enumerate()
    {
        let earlier = state.proof.tie(key);
        let said = given.iter().find(|(item, _)| *item == at).map(|(_, said)| *said);
        let account = said
            .or(earlier.map(|tie| tie.account.as_str()).filter(|said| !said.is_empty()))
            .or(inspection.submission.output.as_deref());
        let account = text::line(account.filter(|_| list.file.is_some()).unwrap_or_default(), 400);
        let is_waived = earlier.is_some_and(|tie| tie.strength == Strength::Unproved)
            || (list.are_scenarios() && state.scenarios[at].waived);
        let (tie, fault) = match result {
            Ok((Strength::Manual, _)) if !account.is_empty() || (list.are_scenarios() && !is_waived) => {
                (Tie { strength: Strength::Manual, account, ..without_test(key) }, None)
            }
            Ok((Strength::Manual, _)) => {
                (without_test(key), Some("the summary does not say how you checked it".to_owned()))
            }
            Ok((strength, tests)) => {
                (Tie { strength, tests: tests.into_iter().take(MOST_TIED).collect(), ..without_test(key) }, None)
            }
            Err(lack) => {
                flags = if is_waived || faults.len() >= MOST_TIED { flags } else { claims::flag(flags, at + 1) };
                (without_test(key), Some(cause(&lack)))
            }
        };
        ties.push(tie);
        faults.extend(
            fault
                .filter(|_| !is_waived)
                .map(|fault| text::line(&format!("{}. {}: {fault}", at + 1, text::clip(text, 100)), 400)),
        );
    }
    let fix = match (list.file, judge.are_all_shared(claims)) {
        (None, _) => "Each needs a test of its own that fails without the change. For one that guards old behaviour, add it again with [kept] in its description.".into(),
        (Some(_), _) if flags.arguments.is_empty() => say!("Say that with `{0}`.", Invocation::flagged("output").blank("summary")),
        (Some(file), are_shared) => say!(
            "Each needs a test{0} that fails without the change{1}.{2} If one is about old behaviour, or no test can decide it, mark it [kept] or [manual] in {3}, for the user to approve.",
            if are_shared { "" } else { " of its own" },
            if are_shared { Phrase::default() } else { say!(": `{0}`", flags) },
            way_back(step),
            file
        ),
    };
    let message = format!("{} of {} acceptance item(s) are not proved", faults.len(), list.items.len());
    let problem = (!faults.is_empty())
        .then(|| Problem::new(Code::NotShown, message, fix).with_detail(faults.into_iter().take(MOST_TIED).collect()));
    with_ties(ties, Finding { problem, ..Finding::default() })
}
