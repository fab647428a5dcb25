//! The tests that are put forward for each acceptance item.

use anyhow::Result;

use super::{Inspection, Runs, picking};
use crate::{
    base::{
        code::Code,
        invocation::{Argument, Invocation},
        phrase::say,
        problem::Problem,
        text,
    },
    formats::{
        acceptance::{Criterion, Need},
        config::TEST,
    },
    model::{Case, Findings, Strength},
    proof::{
        self, SuiteRun, naming, old_tree,
        ties::{Claim, Judge},
    },
    run::{Checkout, Job, Reuse, RunResult, results, runners::TestResult},
    store::{Change, Step, acceptance::AcceptanceList},
};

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
                let message =
                    format!("`{}` names no acceptance item; there are {}", text::line(given, 120), items.len());
                Err(Problem::new(
                    Code::BadArgument,
                    message,
                    say!("Give the item's number: `{0}`", flag(Invocation::default(), 1)),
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
    let mut claims = vec![Claim::new(); items.len()];
    for &(at, name) in given.iter().filter(|(at, _)| items[*at].need != Need::Manual) {
        claims[at].extend(picking::pick(tests, name)?);
    }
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
    (suite, findings, shared): (&[TestResult], &mut Findings, &mut Vec<String>),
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

/// An item, with the tests that it would have if the step were done now with no flag.
pub struct Outlook {
    pub item: Criterion,
    pub tests: Vec<String>,
    pub needs_flag: bool,
}

/// It goes by the suites' last runs, and runs nothing.
pub fn outlook(step: Step) -> Vec<Outlook> {
    let (change, workspace, state) = (step.change, step.change.workspace, &step.change.state.proof);
    let list = step.definition.acceptance_rule().map(|rule| AcceptanceList::of(change, rule)).unwrap_or_default();
    let suites = workspace.config.command(TEST).unwrap_or_default();
    if list.file.is_none() {
        return Vec::new();
    }
    let tied = |item: &Criterion| {
        state.tie(&item.key).map(|tie| Outlook { item: item.clone(), tests: tie.tests.clone(), needs_flag: false })
    };
    if let Some(all) = list.items.iter().map(tied).collect() {
        return all;
    }
    let latest = |command| Some(SuiteRun::of(command, suites.len(), results::latest(&workspace.project, command)?));
    let tests: Vec<_> = suites.iter().filter_map(latest).flat_map(|run| run.tests(&workspace.project)).collect();
    let comparison = state.comparison.clone().unwrap_or_default();
    let is_lone = suites.is_empty() || (comparison.unread.len() == suites.len());
    let judge = Judge::new(&comparison.tests, Vec::new());
    let claims = of_items(change, &list.items, &[], (&tests, &judge)).unwrap_or_default();
    let results = judge.assign(&list.items, &claims);
    let foresee = |(item, result): (Criterion, Result<(Strength, Vec<String>), _>)| {
        // A later step has what an earlier one was given, whatever this clone has run.
        let needs_flag = result.is_err() && !is_lone && state.tie(&item.key).is_none();
        Outlook {
            item,
            needs_flag,
            tests: result.ok().filter(|_| !is_lone).map(|(_, tests)| tests).unwrap_or_default(),
        }
    };
    list.items.into_iter().zip(results).map(foresee).collect()
}

/// The numbers of the items whose tests the agent must name.
pub fn unnamed(step: Step) -> Vec<usize> {
    outlook(step).iter().zip(1..).filter(|(outlook, _)| outlook.needs_flag).map(|(_, number)| number).collect()
}
