//! Working with several changes: switching, needs, claims and abandoning.

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        git,
        invocation::Invocation,
        limits,
        phrase::say,
        problem::{Problem, fail, suggest},
        text,
    },
    engine::notice::{Exit, Notice},
    model::{Event, Worker},
    store,
    store::{Change, Workspace, index, index::Summary, schedule},
};

/// A named worker, or else this checkout. Its path is hashed, so that the journal holds none.
pub fn worker_id(workspace: &Workspace) -> String {
    let checkout = || text::digest(format!("{}{:?}", workspace.project.root.display(), std::env::home_dir()));
    workspace.worker.clone().unwrap_or_else(checkout)
}

pub fn claim_of_another(change: &Change) -> Option<Problem> {
    let claim = change.state.claim.as_ref().filter(|claim| claim.worker != worker_id(change.workspace))?;
    let at = text::time(change.state.last_active);
    let message = format!("change {} is claimed by {}, last active {at}", change.name, text::line(&claim.name, 80));
    let fix = say!(
        "Work on another change. If they have stopped: `{0}`",
        Invocation::of("change").word("claim").word(&change.name).flag("takeover")
    );
    Some(Problem::new(Code::Claimed, message, fix))
}

/// Records what `edit` returns, unless another worker has claimed the change.
pub(super) fn edit(
    workspace: &Workspace,
    name: Option<&str>,
    edit: impl FnOnce(&mut Change) -> Result<Notice>,
) -> Result<Notice> {
    let mut change = Change::open_locked(workspace, name)?;
    if let Some(claim) = claim_of_another(&change) {
        return Ok(Notice::default().failing(vec![claim], Exit::Waiting));
    }
    let notice = edit(&mut change)?;
    change.save()?;
    Ok(notice.with("change", &change.name))
}

pub fn switch(workspace: &Workspace, name: &str) -> Result<Notice> {
    Change::open_locked(workspace, Some(name))?.make_current()?;
    Ok(Notice::new(say!("✓ The current change is {0}. Next:\n{1}", name, Invocation::resume().on(name)))
        .with("change", name))
}

pub fn claim(workspace: &Workspace, name: Option<&str>, takeover: bool) -> Result<Notice> {
    let mut change = Change::open_locked(workspace, name)?;
    if let Some(claim) = claim_of_another(&change).filter(|_| !takeover) {
        return Ok(Notice::default().failing(vec![claim], Exit::Waiting));
    }
    let name = workspace.worker.clone().unwrap_or_else(|| git::user(&workspace.project.root));
    let worker = Worker { worker: worker_id(workspace), name: name.clone() };
    let is_new = change.state.claim.as_ref() != Some(&worker);
    if is_new {
        change.record_event(Event::Claimed(worker));
        change.save()?;
    }
    Ok(Notice::new(format!("✓ {name} has claimed {}.", change.name)).with("change", &change.name).with("new", is_new))
}

pub fn release(workspace: &Workspace, name: Option<&str>) -> Result<Notice> {
    edit(workspace, name, |change| {
        if change.state.claim.is_some() {
            change.record_event(Event::Released);
        }
        Ok(Notice::new(format!("✓ Nobody has a claim on {}.", change.name)))
    })
}

pub fn abandon(workspace: &Workspace, name: Option<&str>, reason: &str) -> Result<Notice> {
    limits::SUMMARY.admit("the reason", reason.len())?;
    edit(workspace, name, |change| {
        if change.current_stage().is_none() {
            return fail(
                Code::Finished,
                format!("change {} is already finished", change.name),
                "There is nothing to abandon.",
            );
        }
        if !change.state.abandoned {
            change.record_event(Event::Abandoned { reason: reason.to_owned() });
        }
        let all = index::summaries(workspace)?;
        let waiting = all.iter().filter(|other| other.is_open() && other.needs.contains(&change.name));
        let warnings = waiting.map(|other| format!("{} still waits for it", other.name).into()).collect();
        Ok(Notice {
            warnings, ..Notice::new(format!("✓ Abandoned {}. Its journal and documents stay.", change.name))
        })
    })
}

/// Each need must be a change, and together they must form no cycle.
pub(super) fn validate_needs(workspace: &Workspace, name: &str, needs: &[String]) -> Result<()> {
    if needs.is_empty() {
        return Ok(());
    }
    let all = index::summaries(workspace)?;
    if let Some(unknown) = needs.iter().find(|need| !all.iter().any(|change| change.name == **need)) {
        return store::unknown(workspace, unknown);
    }
    let proposed = Summary { name: name.to_owned(), needs: needs.to_vec(), ..Summary::default() };
    schedule::order(
        &std::iter::once(&proposed).chain(all.iter().filter(|change| change.name != name)).collect::<Vec<_>>(),
    )
    .map(drop)
}

pub fn needs(workspace: &Workspace, name: Option<&str>, others: &[String], remove: bool) -> Result<Notice> {
    edit(workspace, name, |change| {
        let mut needs = change.state.needs.clone();
        if let Some(other) = others.iter().find(|other| remove && !needs.contains(other)) {
            return fail(
                Code::UnknownChange,
                format!("{} does not need `{}`", change.name, text::line(other, 80)),
                suggest(other, &needs),
            );
        }
        needs.retain(|need| !others.contains(need));
        if !remove {
            validate_needs(workspace, &change.name, others)?;
            needs.extend(others.iter().cloned());
        }
        needs.sort();
        needs.dedup();
        if !others.is_empty() && needs != change.state.needs {
            change.record_event(Event::Needs { changes: needs.clone() });
        }
        let listed = if needs.is_empty() { "no other change".to_owned() } else { text::listed(&needs, 20) };
        Ok(Notice::new(format!("{} needs {listed}.", change.name)).with("needs", needs))
    })
}

/// One line for each other open change that plans to touch a file of this one's.
pub(super) fn overlap_warnings(change: &Change) -> Result<Vec<String>> {
    if !change.others_are_open() || change.readable_plan().is_none() {
        return Ok(Vec::new());
    }
    let overlaps = schedule::overlaps(&index::summaries(change.workspace)?);
    Ok(overlaps
        .iter()
        .filter(|overlap| overlap.changes.contains(&change.name))
        .take(5)
        .map(schedule::Overlap::warning)
        .collect())
}
