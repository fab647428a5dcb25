//! The audit of a branch: each change on it, its whole diff, and the files that no change accounts for.

use std::{collections::HashSet, fs};

use anyhow::Result;
use serde::Serialize;

use super::{
    change::{Audit, OnBranch},
    spec,
};
use crate::{
    base::{code::Code, git, problem::Problem, project::FOLDER, text},
    checks,
    engine::{
        notice::Exit,
        prove,
        views::{self, proof::predates_comparison},
    },
    formats::config::TEST,
    model::{EditedFile, Tree},
    proof::{self, BranchProof, SuiteRun, base::Base, edits},
    run::{
        Checkout, Reuse,
        tree::{self, WorkTree},
    },
    store::{
        Change, Workspace,
        journal::{Committed, Segment, lines, segment},
    },
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BranchAudit {
    pub passed: bool,
    pub base: Base,
    pub changes: Vec<Audit>,
    pub abandoned: Vec<String>,
    /// Absent where the project has no tests.
    pub proof: Option<BranchProof>,
    /// Rewritten and lost tests that no change has put to a person.
    pub unweighed: Vec<String>,
    /// Files that changed outside any change.
    pub outside: Vec<String>,
    pub failures: Vec<Problem>,
    #[serde(skip)]
    pub exit: Exit,
}

/// Those that have events which the base lacks.
fn changes_on_branch<'w>(workspace: &'w Workspace, work: &WorkTree, base: &Tree) -> Result<Vec<Change<'w>>> {
    let (committed, mut changes) = (work.committed(base)?, Vec::new());
    for name in workspace.store().names()? {
        let folder = workspace.project.change_folder(&name);
        let is_new = |segment: &Segment| {
            let then = committed.content(&work.in_repository(&format!("{FOLDER}/changes/{name}/{}", segment.file)));
            then.map(|(bytes, _)| bytes) != fs::read(folder.join(&segment.file)).ok()
        };
        let mut fresh = segment::all(&folder)?;
        fresh.retain(is_new);
        if fresh.is_empty() {
            continue;
        }
        // The new files may be a twin's, or another branch's that git has carried over.
        let record = work.repository.as_ref().and_then(|repository| {
            Some((Committed::of(repository, &folder)?, git::id(repository, base.head.as_ref()?)?))
        });
        let mut ids = HashSet::new();
        for segment in &fresh {
            lines::read(&folder.join(&segment.file), |entry, _| _ = ids.insert(entry.id))?;
        }
        for change in workspace.store().replay_twins(&name)? {
            let mut last = None;
            change.replay(|entry| last = Some(entry.id).filter(|id| ids.contains(id)).or(last.take()))?;
            let is_in_base = |id: &String| record.as_ref().is_some_and(|(record, base)| record.mentions(*base, id));
            changes.extend(last.filter(|id| !is_in_base(id)).map(|_| change));
        }
    }
    Ok(changes)
}

/// Whether changes, one after another, lead from the file's old version to its new one, or one made the same edit
/// before a rebase.
fn is_accounted_for(file: &EditedFile, edits: &[EditedFile]) -> bool {
    let own: Vec<_> = edits.iter().filter(|edit| edit.path == file.path).collect();
    let mut reached = HashSet::from([&file.before]);
    for _ in &own {
        let next: Vec<_> = own.iter().filter(|edit| reached.contains(&edit.before)).map(|edit| &edit.after).collect();
        reached.extend(next);
    }
    reached.contains(&file.after) || own.iter().any(|edit| edit.patch == file.patch && edit.added + edit.removed > 0)
}

fn outside(changes: &[Change], checkout: &mut Checkout, base: &Tree) -> Result<Vec<String>> {
    let own: Vec<_> =
        changes.iter().flat_map(|change| views::files::edited(change, checkout).unwrap_or_default().files).collect();
    let (work, now) = checkout.tree()?;
    let mut paths = Vec::new();
    // What a test run writes is no edit in the clone that ran it, and another clone cannot tell.
    for edit in edits::between(work, base, now)?.iter().filter(|edit| own.is_empty() || !tree::is_by_tool(&edit.path)) {
        if changes.iter().any(|change| views::files::is_kept_by(change, &edit.path)) {
            continue;
        }
        paths.extend((!is_accounted_for(&edits::described(work, base, edit)?, &own)).then(|| edit.path.clone()));
    }
    Ok(paths)
}

impl BranchAudit {
    pub fn of(workspace: Workspace, base: &str, is_strict: bool) -> Result<Self> {
        let workspace = &prove::leaving_no_trace(workspace)?;
        let checkout = &mut Checkout::new(workspace);
        let base = Base::of(checkout.tree()?.0, Some(base))?;
        let all = changes_on_branch(workspace, checkout.tree()?.0, &base.tree())?;
        let (abandoned, changes): (Vec<_>, Vec<_>) = all.into_iter().partition(|change| change.state.abandoned);
        let (outside, mut failures) = (outside(&changes, checkout, &base.tree())?, Vec::new());
        let proof = match prove::suites(workspace) {
            Some(suites) => Some(proof::prove(workspace, checkout, (&suites, false), base.clone(), Reuse::Never)?),
            None if workspace.config.has_no_tests() => None,
            None => return Err(checks::not_configured(workspace, TEST).into()),
        };
        let (found, runs) = proof.as_ref().map_or_default(|proof| (proof.tests.clone(), &proof.runs[..]));
        let states = || changes.iter().map(|change| &change.state.proof);
        let waived: HashSet<_> = states().flat_map(|state| &state.waived).collect();
        let recorded =
            states().flat_map(|state| &state.comparison).flat_map(|then| then.tests.changed().chain(&then.tests.moved));
        let weighed: HashSet<_> = recorded.chain(waived.iter().copied()).collect();
        let broken: Vec<_> = found.broken.iter().filter(|id| !waived.contains(id)).cloned().collect();
        failures.extend(SuiteRun::refusals(runs, &workspace.project, TEST, &broken));
        failures.extend(spec::of_branch(
            &workspace.project,
            runs,
            &found,
            (checkout.tree()?.0, &base.tree()),
            &waived,
        )?);
        if is_strict && !outside.is_empty() {
            let message = format!("changed outside any change: {}", text::listed(&outside, 20));
            failures.push(Problem::new(
                Code::OutsideChanges,
                message,
                "Take them off the branch, or make those edits in a change.",
            ));
        }
        let unweighed: Vec<_> = found.changed().filter(|id| !weighed.contains(id)).cloned().collect();
        let branch = OnBranch {
            base: Some(&base.commit),
            runs,
            excused: weighed.into_iter().chain(&found.flaky).chain(&found.broken).collect(),
        };
        let audit = |change: &Change| Audit::through(change, change.stages.len() - 1, checkout, Some(&branch));
        let audits = changes.iter().map(audit).collect::<Result<Vec<_>>>()?;
        let exit = match () {
            () if !failures.is_empty() || audits.iter().any(|audit| !audit.passed) => Exit::Refused,
            // A change of format 1 had no way to put its tests to a person.
            () if !unweighed.is_empty() && !changes.iter().any(predates_comparison) => Exit::Waiting,
            () => Exit::Success,
        };
        let abandoned = abandoned.into_iter().map(|change| change.name).collect();
        Ok(Self {
            passed: exit == Exit::Success,
            base,
            changes: audits,
            abandoned,
            proof,
            unweighed,
            outside,
            failures,
            exit,
        })
    }
}
