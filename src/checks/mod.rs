//! Evaluating a step's checks. A check that cannot run has not passed.

mod commands;
mod dependencies;
pub mod describe;
pub mod document;
mod manifests;
mod plan;
pub mod scenarios;
pub mod trees;

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::say,
        problem::{Problem, distinct, fail},
    },
    formats::stage::{Check, Rule},
    model::{CheckResult, Evidence, Run, Submission},
    run::Checkout,
    store::{Change, Step},
};

#[derive(Debug, Default)]
pub struct Assessment {
    /// The checks that let the step through, and how.
    pub evidence: Vec<Evidence>,
    /// The checks that do not, by label.
    pub failures: Vec<(String, Problem)>,
    pub warnings: Vec<String>,
    /// New third-party packages that nobody authorised.
    pub unplanned: Vec<String>,
}

impl Assessment {
    pub fn problems(&self) -> Vec<Problem> {
        distinct(self.failures.iter().map(|(_, problem)| problem.clone()))
    }

    pub fn failed(&self) -> Vec<String> {
        self.failures.iter().map(|(label, _)| label.clone()).collect()
    }
}

/// What one check saw. It holds if there is no problem.
#[derive(Default)]
struct Finding {
    problem: Option<Problem>,
    run: Option<Run>,
}

pub struct Inspection<'a> {
    pub change: &'a Change<'a>,
    pub slot: &'a Step,
    pub submission: &'a Submission,
    /// Whether a pass on an identical tree may stand in for running a command.
    pub reuse: bool,
}

impl Inspection<'_> {
    /// Evaluates the step's checks that `wanted` picks. The only error is an interrupt or a fault of the machine.
    pub fn assess(&self, checkout: &mut Checkout, wanted: impl Fn(&Rule) -> bool) -> Result<Assessment> {
        let mut checks = self.change.checks(self.slot);
        checks.retain(|check| wanted(&check.rule));
        // Commands go first, so that the other checks know what they wrote.
        let mut runs = Vec::new();
        for check in &checks {
            runs.push(if let Rule::Command(rule) = &check.rule {
                Some(commands::check(self, rule, checkout)?)
            } else {
                None
            });
        }
        checkout.finish()?;
        let mut assessment = Assessment::default();
        for (check, ran) in checks.iter().zip(runs) {
            let finding = ran.unwrap_or_else(|| Finding {
                problem: self.inspect(&check.rule, checkout, &mut assessment.unplanned).err().map(Problem::from),
                run: None,
            });
            self.weigh(check, finding, &mut assessment);
        }
        if !assessment.failures.iter().any(|(_, problem)| problem.code == Code::UnplannedPackage) {
            assessment.unplanned.clear();
        }
        Ok(assessment)
    }

    fn inspect(&self, rule: &Rule, checkout: &mut Checkout, unplanned: &mut Vec<String>) -> Result<()> {
        match rule {
            Rule::Command(_) => Ok(()),
            Rule::Document(rule) => document::check(self.change, rule),
            Rule::Plan(rule) => plan::check(self.change, rule),
            Rule::Changed(rule) => trees::changed(self, rule, checkout),
            Rule::Unchanged(rule) => trees::unchanged(self, rule, checkout),
            Rule::Dependencies(_) => dependencies::check(self, checkout, unplanned),
            Rule::Approved(rule) => document::approved(self.change, &rule.files),
            Rule::Scenarios(rule) => scenarios::check(self.change, rule, checkout),
            Rule::Verdict(rule) => match &self.submission.verdict {
                Some(verdict) if rule.passing.contains(verdict) => Ok(()),
                Some(verdict) => fail(Code::Verdict, format!("the verdict is `{verdict}`"), "Resolve the findings."),
                None => {
                    let fix =
                        say!("Add `{0}` with one of: {1}.", Invocation::flagged("verdict"), rule.all().join(", "));
                    fail(Code::NoVerdict, "no verdict was given", fix)
                }
            },
        }
    }

    fn weigh(&self, check: &Check, Finding { problem, run }: Finding, assessment: &mut Assessment) {
        let config = &self.change.workspace.config;
        let label = check.rule.label();
        let result = match (&check.rule, &problem) {
            (Rule::Command(command), _) if config.is_off(&command.name) => CheckResult::Off,
            (_, None) => CheckResult::Passed,
            _ if self.change.step_state(self.slot).waived.contains(&label) => CheckResult::Waived,
            (Rule::Changed(_), _) if self.submission.no_change.is_some() => CheckResult::Excused,
            (_, Some(problem)) if check.advisory || config.advises() => {
                assessment.warnings.push(problem.message.to_string());
                if check.advisory { CheckResult::Warned } else { CheckResult::Advised }
            }
            (_, Some(problem)) => return assessment.failures.push((label, problem.clone())),
        };
        assessment.evidence.push(Evidence { check: label, result, run });
    }
}
