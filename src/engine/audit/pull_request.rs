//! All that a pull request's job shows: the audit of its changes or, where it has none, the proof of its tests.

use anyhow::Result;
use serde::Serialize;

use super::branch::BranchAudit;
use crate::{
    engine::{prove, views::report::Report},
    proof::BranchProof,
    run::{Checkout, runners::TestResult, tree::WorkTree},
    store::Workspace,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Judgement {
    Audit(Box<BranchAudit>),
    Proof(Box<BranchProof>),
}

#[derive(Serialize)]
pub struct PullRequest {
    #[serde(flatten)]
    pub judgement: Judgement,
    /// Of each change on the branch.
    pub reports: Vec<Report>,
    /// The tests that it breaks, each with its file from the top of the repository.
    pub broken: Vec<TestResult>,
}

impl Judgement {
    pub fn proof(&self) -> Option<&BranchProof> {
        match self {
            Self::Audit(audit) => audit.proof.as_ref(),
            Self::Proof(proof) => Some(proof),
        }
    }

    fn of(workspace: Workspace, base: &str, is_strict: bool) -> Result<Self> {
        if !workspace.project.exists && !is_strict {
            return prove::prove(workspace, Some(base), None).map(|proof| Self::Proof(proof.into()));
        }
        let mut audit = BranchAudit::of(workspace, base, is_strict)?;
        let adds_nothing = |proof: &mut BranchProof| audit.changes.is_empty() && audit.failures == proof.failures;
        Ok(audit.proof.take_if(adds_nothing).map_or(Self::Audit(audit.into()), |proof| Self::Proof(proof.into())))
    }
}

impl PullRequest {
    pub fn of(workspace: Workspace, base: &str, is_strict: bool) -> Result<Self> {
        let workspace = &prove::leaving_no_trace(workspace)?;
        let (project, judgement) = (&workspace.project, Judgement::of(workspace.reopened()?, base, is_strict)?);
        let (mut checkout, mut reports, mut broken) = (Checkout::new(workspace), Vec::new(), Vec::new());
        if let Judgement::Audit(audit) = &judgement {
            for change in &audit.changes {
                reports.push(Report::of(&workspace.store().peek(&change.change)?, &mut checkout)?);
            }
        }
        let work = WorkTree::open(project)?;
        for (proof, run) in
            judgement.proof().into_iter().flat_map(|proof| proof.runs.iter().map(move |run| (proof, run)))
        {
            let failures = run.narrowed_to(project, &proof.tests.broken).into_iter().flat_map(|ran| ran.failures);
            broken.extend(
                failures.map(|test| TestResult { file: test.file.map(|file| work.in_repository(&file)), ..test }),
            );
        }
        Ok(Self { judgement, reports, broken })
    }
}
