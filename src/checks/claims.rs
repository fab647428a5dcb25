//! The tests that are put forward for each acceptance item.

use anyhow::Result;

use super::{Inspection, Runs, green, kind::Finding, picking, testing};
use crate::{
    base::{
        code::Code,
        invocation::{Argument, Invocation},
        phrase::say,
        problem::Problem,
        text,
        words::{refusals, tell},
    },
    formats::acceptance::{Criterion, Need},
    model::{Case, Doubt, Findings},
    proof::{
        self, SuiteRun, naming, old_tree,
        ties::{Claim, Judge},
    },
    run::{
        Checkout, Job, Reuse, RunResult,
        runners::{TestOutcome, TestResult},
    },
    store::Change,
};

/// The tests that an item can have.
#[derive(Default)]
pub struct Seen {
    pub tests: Vec<TestResult>,
    pub findings: Findings,
    /// Suites of one test, which any number of items may share.
    pub shared: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// Why the tests did not run in the copy.
    pub copy_output: Vec<String>,
}

impl Seen {
    /// Where no test passes, the suite's own refusal says it all.
    pub fn of(inspection: Inspection, checkout: &mut Checkout) -> Result<Result<Self, Box<Finding>>> {
        let change = inspection.step.change;
        Ok(testing::tested(inspection, checkout)?.and_then(|tested| {
            let (tests, broken) = (tested.tests(&change.workspace.project), testing::broken(change, tested));
            if !broken.is_empty() && tests.iter().all(|test| test.outcome != TestOutcome::Passed) {
                return Err(Box::new(Finding { run: None, ..green::refusal(change, tested, broken) }));
            }
            let shared = tested.runs.iter().filter(|run| run.is_unread()).map(SuiteRun::id).collect();
            let (doubts, copy_output) = (tested.proof.comparison.doubts.clone(), tested.proof.copy_output.clone());
            Ok(Self { tests, findings: tested.findings().clone(), shared, doubts, copy_output })
        }))
    }

    pub fn judge(&self) -> Judge<'_> {
        Judge::new(&self.findings, &self.shared, &self.doubts)
    }
}

/// The flag that names the test of the item with this number.
pub fn flag(command: Invocation, number: usize) -> Invocation {
    command.flag("test").with(Argument::Keyed(number.to_string(), "test".to_owned()))
}

/// Each `N=NAME` as the item's position and the name. Where only one item needs a test, the name will do.
pub fn numbered<'a>(items: &[Criterion], given: &'a [String]) -> Result<Vec<(usize, &'a str)>, Problem> {
    let tested: Vec<_> = (0..items.len()).filter(|&at| items[at].need != Need::Manual).collect();
    let read = |given: &'a String| {
        let narrowed = given.split_once(['=', '＝']);
        match (narrowed.and_then(|(number, name)| Some((number.trim().parse::<usize>().ok()?, name))), &tested[..]) {
            (Some((number, name)), _) if (1..=items.len()).contains(&number) => Ok((number - 1, name)),
            (None, &[only]) => Ok((only, given.as_str())),
            _ => {
                let message = tell!(no_such_item, text::line(given, 120), items.len());
                Err(Problem::new(
                    Code::BadArgument,
                    message,
                    say!(refusals().give_number, flag(Invocation::default(), 1)),
                ))
            }
        }
    };
    given.iter().map(read).collect()
}

/// What the agent names, else what it named before, else what the item or the plan names.
pub fn of_items<'t>(
    change: &Change,
    items: &[Criterion],
    given: &[(usize, &str)],
    (tests, judge): (&'t [TestResult], &Judge),
) -> Result<Vec<Claim<'t>>, Problem> {
    if !tests.is_empty() && tests.iter().all(|test| judge.is_shared(&test.id)) {
        return Ok(vec![tests.iter().collect(); items.len()]);
    }
    let (mut claims, mut misses) = (vec![Claim::new(); items.len()], Vec::new());
    for &(at, name) in given.iter().filter(|(at, _)| items[*at].need != Need::Manual) {
        match picking::pick(tests, name) {
            Ok(picked) => claims[at].extend(picked),
            Err(miss) => misses.push(miss),
        }
    }
    picking::all_of(misses)?;
    for (item, claim) in
        items.iter().zip(&mut claims).filter(|(item, claim)| item.need != Need::Manual && claim.is_empty())
    {
        let earlier = change.state.proof.tie(&item.key).map_or(&[][..], |tie| &tie.tests);
        claim.extend(tests.iter().filter(|test| earlier.contains(&test.id)));
        if claim.is_empty() {
            claim.extend(naming::named_in(tests, &item.text).into_iter().flatten());
        }
    }
    if items.iter().zip(&claims).any(|(item, claim)| item.need != Need::Manual && claim.is_empty()) {
        judge.claim_from_plan(items, &mut claims, &change.whole_tasks(), tests);
    }
    Ok(claims)
}

/// The tests that each scenario's commands ran. Those that the project's suite lacks are compared by themselves.
/// `None` if that takes a run, and none may be made.
pub fn of_scenarios(
    inspection: Inspection,
    items: &[Criterion],
    Seen { tests: suite, findings, shared, .. }: &mut Seen,
    checkout: &mut Checkout,
) -> Result<Option<Vec<Vec<TestResult>>>> {
    let (change, workspace) = (inspection.step.change, inspection.step.change.workspace);
    let (old, mut claims) = (old_tree::of(change, checkout), Vec::new());
    for (item, scenario) in items.iter().zip(change.state.scenarios.values()) {
        let mut claim = Vec::new();
        for case in scenario.cases.iter().filter(|_| !scenario.waived) {
            let Case::Command { name, args } = case else { continue };
            let suites = workspace.config.command(name).unwrap_or_default();
            for command in suites {
                let job = Job { name, command, args, reuse: Reuse::PassOrFailure };
                let ran = if inspection.runs == Runs::Never { checkout.recall(job)? } else { Some(checkout.run(job)?) };
                let Some(ran) = ran else { return Ok(None) };
                let run = [SuiteRun { args: args.clone(), ..SuiteRun::of(command, suites.len(), ran) }];
                let tests =
                    if run[0].ran.result == RunResult::Passed { run[0].tests(&workspace.project) } else { continue };
                shared.extend(run[0].is_unread().then(|| run[0].id()));
                if item.need == Need::Shown && !tests.iter().all(|test| suite.iter().any(|known| known.id == test.id)) {
                    let proof = match proof::recalled(workspace, old.as_ref(), &run) {
                        Some(proof) => proof,
                        None if inspection.runs == Runs::Never => return Ok(None),
                        None => proof::compared(workspace, name, checkout, old.as_ref(), &run)?,
                    };
                    findings.absorb(proof.comparison.tests, "");
                }
                claim.extend(tests);
            }
        }
        claims.push(claim);
    }
    Ok(Some(claims))
}
