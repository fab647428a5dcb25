//! Evaluating a step's checks. A check that cannot run has not passed.
//!
//! Each kind has a file here that implements [`Kind`], and an arm in `kind_of`.

mod approved;
mod changed;
mod command;
pub mod comparison;
mod dependencies;
pub mod document;
mod kind;
mod manifests;
mod plan;
pub mod scenarios;
pub mod unchanged;
pub mod verdict;

use anyhow::Result;

use self::kind::{Finding, Occasion};
pub use self::{
    command::not_configured,
    kind::{Inspection, Kind, Runs},
};
use crate::{
    base::{
        phrase::{Phrase, say},
        problem::{Problem, distinct},
    },
    formats::stage::Rule,
    model::{CheckId, CheckResult, Evidence},
    run::Checkout,
    store::Step,
};

fn kind_of(rule: &Rule) -> &dyn Kind {
    match rule {
        Rule::Approved(rule) => rule,
        Rule::Changed(rule) => rule,
        Rule::Command(rule) => rule,
        Rule::Dependencies(rule) => rule,
        Rule::Document(rule) => rule,
        Rule::Plan(rule) => rule,
        Rule::Scenarios(rule) => rule,
        Rule::Unchanged(rule) => rule,
        Rule::Verdict(rule) => rule,
    }
}

/// A check that applies to this change. The prompt and the gate both start from these.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub kind: &'a dyn Kind,
    advisory: bool,
    occasion: Occasion<'a>,
}

pub fn of(step: Step<'_>) -> impl Iterator<Item = Applied<'_>> {
    let all = step.definition.checks.iter().map(move |check| Applied {
        kind: kind_of(&check.rule),
        advisory: check.advisory,
        occasion: Occasion { change: step.change, if_exists: check.if_exists },
    });
    all.filter(|check| check.kind.applies(check.occasion))
}

/// Whether the step cannot be done without leaving evidence, whatever files and commands the project has.
pub fn need_evidence(step: Step) -> bool {
    step.definition.checks.iter().any(|check| !check.if_exists && !kind_of(&check.rule).is_about_document())
}

/// Whether the step has a check that `audit` repeats, even if this project lacks its command.
pub fn close_change(step: Step) -> bool {
    step.definition.rules().any(|rule| kind_of(rule).closes_change())
}

/// The step's checks in words, for its prompt.
pub fn describe(step: Step) -> Option<Phrase> {
    let (words, config) = (step.change.words(), &step.change.workspace.config);
    let phrase = |check: Applied| {
        let phrase = check.kind.describe(check.occasion);
        if check.advisory { say!(words.check_advisory, phrase) } else { phrase }
    };
    let all = Phrase::join(of(step).filter(|check| !check.kind.is_off(config)).map(phrase), words.semicolon);
    (!all.is_empty()).then(|| say!(if config.advises() { words.advised } else { words.checked }, all))
}

/// Writes the skeleton of each document that the step needs and that is absent.
pub fn write_skeletons(step: Step) -> Result<()> {
    let mut skeletons = of(step).filter_map(|check| check.kind.skeleton());
    skeletons.try_for_each(|(file, sections)| document::write_skeleton(step.change, file, sections))
}

#[derive(Debug, Default)]
pub struct Assessment {
    /// The checks that let the step through, and how.
    pub evidence: Vec<Evidence>,
    /// The checks that do not.
    pub failures: Vec<(CheckId, Problem)>,
    pub warnings: Vec<String>,
    /// New third-party packages that nobody authorised.
    pub unplanned: Vec<String>,
    /// One of the failures is a command that ran and failed.
    pub has_failed_run: bool,
}

impl Assessment {
    /// Evaluates the step's checks that `wanted` picks. The only error is an interrupt or a fault of the machine.
    pub fn of(inspection: Inspection, checkout: &mut Checkout, wanted: impl Fn(&dyn Kind) -> bool) -> Result<Self> {
        let checks: Vec<_> = of(inspection.step).filter(|check| wanted(check.kind)).collect();
        let run = |check: &Applied, checkout: &mut Checkout| {
            let is_waived = inspection.step.state().waived.contains(&check.kind.id(check.occasion));
            let inspection = Inspection { runs: if is_waived { Runs::Never } else { inspection.runs }, ..inspection };
            check.kind.runs_commands().then(|| check.kind.judge(check.occasion, inspection, checkout)).transpose()
        };
        let run_all =
            |checkout: &mut Checkout| checks.iter().map(|check| run(check, checkout)).collect::<Result<Vec<_>>>();
        // An audit speaks of the tree that it found, and leaves no evidence for a later one.
        let ran = if inspection.runs == Runs::Always { run_all(checkout) } else { checkout.steadily(run_all) }?;
        let mut assessment = Self::default();
        for (check, ran) in checks.into_iter().zip(ran) {
            let finding = ran.map_or_else(|| check.kind.judge(check.occasion, inspection, checkout), Ok);
            assessment.weigh(inspection, check, finding.unwrap_or_else(|error| Problem::from(error).into()));
        }
        Ok(assessment)
    }

    fn weigh(
        &mut self,
        inspection: Inspection,
        check: Applied,
        Finding { problem, run, packages, is_unaffected }: Finding,
    ) {
        let (config, id) = (&check.occasion.change.workspace.config, check.kind.id(check.occasion));
        let result = match problem {
            _ if check.kind.is_off(config) => CheckResult::Off,
            None if is_unaffected => CheckResult::Unaffected,
            None => CheckResult::Passed,
            _ if inspection.step.state().waived.contains(&id) => CheckResult::Waived,
            _ if check.kind.is_excused(inspection.submission) => CheckResult::Excused,
            Some(problem) if check.advisory || config.advises() => {
                self.warnings.push(problem.message.to_string());
                if check.advisory { CheckResult::Warned } else { CheckResult::Advised }
            }
            Some(problem) => {
                self.unplanned.extend(packages);
                self.has_failed_run |= run.is_some_and(|run| run.exit != Some(0));
                return self.failures.push((id, problem));
            }
        };
        self.evidence.push(Evidence { check: id, result, run });
    }

    pub fn problems(&self) -> Vec<Problem> {
        distinct(self.failures.iter().map(|(_, problem)| problem.clone()))
    }

    pub fn failed(&self) -> Vec<CheckId> {
        self.failures.iter().map(|(id, _)| id.clone()).collect()
    }
}
