//! The audit of one change.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::{record, spec};
use crate::{
    base::{code::Code, git, invocation::Invocation, phrase::say, problem::Problem, text},
    checks::{self, Assessment, Runs, scenarios},
    engine::views::{
        exceptions::{self, Exception},
        proof::ProofView,
    },
    formats::{config::TEST, stage::check::Expect},
    model::{CheckId, CheckResult, Evidence, Question, Submission},
    proof::{self, SuiteRun, old_tree},
    run::{Checkout, Job, Reuse, RunResult, runners::TestOutcome},
    store::{Change, Step, Workspace, acceptance::AcceptanceList, pins},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub change: String,
    pub passed: bool,
    pub through: String,
    /// The commands that were run just now.
    pub evidence: Vec<Evidence>,
    pub failures: Vec<Problem>,
    pub exceptions: Vec<Exception>,
}

/// What the audit of a whole branch has seen already.
pub struct OnBranch<'a> {
    /// The commit that the branch is compared with.
    pub base: Option<&'a str>,
    pub runs: &'a [SuiteRun],
    /// Tests that need not pass, since a change on the branch accounts for them or they passed at a second try.
    pub excused: HashSet<&'a String>,
}

fn recorded(step: Step, id: &CheckId) -> Option<CheckResult> {
    step.record()?.evidence.iter().find(|evidence| evidence.check == *id).map(|evidence| evidence.result)
}

impl Audit {
    pub fn of(workspace: &Workspace, name: Option<&str>, through: Option<&str>) -> Result<Self> {
        let name = match name.filter(|name| workspace.store().has(name)) {
            Some(name) => name.to_owned(),
            None => workspace.store().open(name)?.name,
        };
        let change = workspace.store().replay(&name)?;
        let last = through.map_or(Ok(change.stages.len() - 1), |stage| change.stage_index(stage))?;
        Self::through(&change, last, &mut Checkout::new(workspace), None)
    }

    pub(super) fn through(
        change: &Change,
        last: usize,
        checkout: &mut Checkout,
        branch: Option<&OnBranch>,
    ) -> Result<Self> {
        let answers = change.answers()?;
        let mut audit = Self {
            change: change.name.clone(),
            passed: false,
            through: change.stages[last].name.clone(),
            evidence: Vec::new(),
            failures: record::faults(change, last),
            exceptions: exceptions::of(change, &ProofView::of(change), &change.state.proof.edits, &answers),
        };
        // On a branch, a later change may well edit or undo an earlier one's work.
        if branch.is_none() {
            audit.failures.extend(record::discarded(change));
            audit.exceptions.extend(exceptions::edited_since(change, checkout));
        }
        if let Some(question) = pins::question_against(change, branch.and_then(|branch| branch.base)) {
            audit.failures.push(other_settings(change, &question));
        } else {
            let steps: Vec<_> = change.steps().filter(|step| step.stage <= last).collect();
            audit.run_closing_commands(change, &steps, checkout, branch)?;
        }
        for problem in &mut audit.failures {
            problem.address(&change.name);
        }
        Ok(Self { passed: audit.failures.is_empty(), ..audit })
    }

    fn run_closing_commands(
        &mut self,
        change: &Change,
        steps: &[Step],
        checkout: &mut Checkout,
        branch: Option<&OnBranch>,
    ) -> Result<()> {
        let last = |wanted: fn(Step) -> bool| steps.iter().copied().rfind(|step| wanted(*step));
        if last(scenarios::gate).is_some_and(|step| recorded(step, &scenarios::id()) != Some(CheckResult::Waived)) {
            for (name, scenario) in change.state.scenarios.iter().filter(|(_, scenario)| !scenario.waived) {
                self.failures.extend(scenarios::run(change.workspace, name, scenario, checkout, Reuse::Never)?);
            }
        }
        let Some(step) = last(checks::close_change) else { return Ok(()) };
        match branch {
            _ if step.definition.expects_of_tests() != Some(Expect::Pass) || change.workspace.config.has_no_tests() => {
            }
            Some(branch) => self.failures.extend(missing_tests(change, branch)),
            None => self.run_tests(step, checkout)?,
        }
        let wanted = |kind: &dyn checks::Kind| kind.closes_change() && !kind.runs_tests();
        let assessment = Assessment::of(step, (&Submission::default(), Runs::Always), checkout, wanted)?;
        self.evidence.extend(assessment.evidence);
        for (check, problem) in assessment.failures {
            match recorded(step, &check) {
                Some(result @ (CheckResult::Waived | CheckResult::Tolerated)) => {
                    self.evidence.push(Evidence { check, result, run: None });
                }
                _ => self.failures.push(problem),
            }
        }
        Ok(())
    }

    /// The record says what failed on the old tree, so a clone with no history will do.
    fn run_tests(&mut self, step: Step, checkout: &mut Checkout) -> Result<()> {
        let (change, workspace, check) = (step.change, step.change.workspace, CheckId::plain(TEST));
        let Some(suites) = workspace.config.command(TEST) else {
            self.failures.extend(
                (recorded(step, &check) != Some(CheckResult::Waived)).then(|| checks::not_configured(workspace, TEST)),
            );
            return Ok(());
        };
        let run = |command| {
            Ok(SuiteRun::of(
                command,
                suites.len(),
                checkout.run(Job { name: TEST, command, args: &[], reuse: Reuse::Never })?,
            ))
        };
        let runs = suites.iter().map(run).collect::<Result<Vec<_>>>()?;
        let (state, now) = (&change.state.proof, proof::compared(workspace, TEST, checkout, None, &runs)?.comparison);
        let old: Vec<_> = state
            .comparison
            .iter()
            .flat_map(|then| &then.tests.already_failing)
            .filter(|_| now.now.passed > 0)
            .collect();
        let (waived, mut broken): (Vec<_>, Vec<_>) =
            now.tests.broken.iter().filter(|id| !old.contains(id)).cloned().partition(|id| state.waived.contains(id));
        // The record knows neither this machine nor the suites that the work did not touch.
        let has_origin = state
            .origin
            .as_ref()
            .zip(checkout.tree().ok())
            .is_some_and(|(origin, (work, _))| work.has_commit_of(origin));
        if has_origin && !broken.is_empty() {
            let old = old_tree::of(change, checkout);
            let afresh = proof::compared(workspace, TEST, checkout, old.as_ref(), &runs)?.comparison.tests;
            let is_proof =
                |id: &String| state.comparison.iter().any(|then| then.tests.proving().any(|shown| shown == id));
            broken.retain(|id| is_proof(id) || !afresh.already_failing.contains(id));
        }
        let refusals = SuiteRun::refusals(&runs, &workspace.project, TEST, &broken);
        let result = match () {
            () if !refusals.is_empty() && recorded(step, &check) != Some(CheckResult::Waived) => {
                self.failures.extend(refusals);
                return Ok(());
            }
            () if !refusals.is_empty() || !waived.is_empty() => CheckResult::Waived,
            () if runs.iter().any(|run| run.ran.result != RunResult::Passed) => CheckResult::Tolerated,
            () => CheckResult::Passed,
        };
        self.evidence.push(Evidence { check, result, run: SuiteRun::evidence(&runs) });
        if refusals.is_empty() {
            self.failures.extend(spec::of_change(change, &runs, &now.tests.flaky));
            self.failures.extend(missing_tests(
                change,
                &OnBranch { base: None, runs: &runs, excused: now.tests.flaky.iter().collect() },
            ));
        }
        Ok(())
    }

    /// A command failed just now, and only a person's waiver lets the change through.
    pub fn rests_on_waiver(&self) -> bool {
        self.evidence.iter().any(|evidence| evidence.result == CheckResult::Waived)
    }
}

fn other_settings(change: &Change, question: &Question) -> Problem {
    // The id follows the settings that are asked about, and `answer` knows of no base.
    let id = pins::question(change).map_or_else(|| question.id.clone(), |question| question.id).to_string();
    let accept = Invocation::of("answer").word(&id).word("accept").flag("note").blank(change.words().their_words);
    let is_shallow = git::open(&change.workspace.project.root).is_ok_and(|repository| repository.is_shallow());
    let fetch =
        if is_shallow { "If they came from another branch, fetch the whole history, which shows that. " } else { "" };
    let fix = say!("{0}Put them back, or have the user accept them and commit the journal: `{1}`", fetch, accept);
    Problem::new(Code::SettingsChanged, "the settings differ from those that the change was checked with", fix)
        .with_detail(question.context.lines().map(str::to_owned).collect())
}

/// Each acceptance item, or else the change as a whole, must still have one of the tests that proved it.
fn missing_tests(change: &Change, OnBranch { runs, excused, .. }: &OnBranch) -> Option<Problem> {
    let (state, list) = (&change.state.proof, AcceptanceList::of_flow(change));
    let tests = runs.iter().flat_map(|run| run.tests(&change.workspace.project));
    let passing: HashSet<_> = tests.filter(|test| test.outcome == TestOutcome::Passed).map(|test| test.id).collect();
    let holds = |id: &String| passing.contains(id) || excused.contains(id) || state.waived.contains(id);
    let shown: Vec<_> = state.comparison.iter().flat_map(|then| then.tests.proving()).cloned().collect();
    let groups: Vec<_> = match list.file {
        Some(_) => state.ties.iter().map(|tie| &tie.tests).collect(),
        None => vec![&shown],
    };
    let gone: Vec<_> =
        groups.into_iter().filter(|tests| !tests.iter().any(holds)).filter_map(|tests| tests.first()).collect();
    let message = format!("tests that proved the change are skipped, failing or gone: {}", text::listed(&gone, 10));
    (!gone.is_empty()).then(|| Problem::new(Code::NotShown, message, "Bring them back."))
}
