//! Working with several changes: switching, needs, claims and abandoning.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        git,
        invocation::Invocation,
        name,
        phrase::{Phrase, say},
        problem::{fail, suggest},
        text,
    },
    engine::{
        call::{Call, require_free},
        claims,
        notice::Notice,
        views::reading,
    },
    model::{Event, Worker},
    store::{Change, Transaction, index, schedule},
};

pub fn switch(call: &mut Call) -> Result<Notice> {
    let mut change = call.begin()?;
    change.make_current()?;
    Ok(Notice::new(say!("✓ The current change is {0}. Next:\n{1}", &change.name, Invocation::resume())))
}

pub fn claim(call: &mut Call) -> Result<Notice> {
    let (mut change, workspace) = (call.begin()?, call.workspace);
    let name = workspace.worker.clone().unwrap_or_else(|| git::user(&workspace.project.root));
    let worker = Worker { worker: claims::worker_id(workspace), name: name.clone() };
    let is_new = change.state.claim.as_ref() != Some(&worker);
    if is_new {
        change.record(Event::Claimed(worker));
    }
    change.save()?;
    Ok(Notice::new(format!("✓ {name} has claimed {}.", change.name)).with("new", is_new))
}

pub fn release(call: &mut Call) -> Result<Notice> {
    let mut change = call.begin()?;
    if change.state.claim.is_some() {
        change.record(Event::Released);
    }
    change.save()?;
    Ok(Notice::new(format!("✓ Nobody has a claim on {}.", change.name)))
}

pub fn abandon(call: &mut Call, reason: &str) -> Result<Notice> {
    let mut change = call.begin()?;
    if change.current_stage().is_none() {
        return fail(
            Code::Finished,
            format!("change {} is already finished", change.name),
            "There is nothing to abandon.",
        );
    }
    if !change.state.abandoned {
        change.record(Event::Abandoned { reason: reason.to_owned() });
    }
    let warnings = still_waiting(&change)?;
    change.save()?;
    Ok(Notice { warnings, ..Notice::new(format!("✓ Abandoned {}. Its journal and documents stay.", change.name)) })
}

pub fn rename(call: &mut Call, name: &str) -> Result<Notice> {
    let name = &call.workspace.project.change_named(name);
    name::require("change", name)?;
    let (change, store) = (call.begin()?, call.workspace.store());
    let (from, had_twin, was_current) = (change.name.clone(), change.has_twin(), change.is_current());
    if from == *name || from.to_lowercase() != name.to_lowercase() || had_twin {
        require_free(call.workspace, name)?;
    }
    let mut change = store.begin(Some(name), change.rename(name)?)?;
    call.change = Some(name.to_owned());
    change.record(Event::Renamed { from: from.clone() });
    if was_current {
        change.make_current()?;
    }
    let mut lock = change.into_lock()?;
    for other in index::summaries(call.workspace)?
        .iter()
        .filter(|other| !had_twin && other.is_open() && other.needs.contains(&from))
    {
        let mut waiting = store.begin(Some(&other.name), lock)?;
        let needs = other.needs.iter().map(|need| if *need == from { name.to_owned() } else { need.clone() });
        waiting.record(Event::Needs { changes: needs.collect() });
        lock = waiting.into_lock()?;
    }
    let twin = if had_twin { " Its twin keeps the old name, and both have the documents." } else { "" };
    Ok(Notice::new(format!("✓ {from} is now {name}.{twin}")))
}

pub fn remove(call: &mut Call) -> Result<Notice> {
    let change = call.begin()?;
    let (name, warnings) = (change.name.clone(), still_waiting(&change)?);
    let kept = call.workspace.project.shown(&change.remove()?);
    Ok(Notice { warnings, ..Notice::new(format!("✓ Removed {name}. Its files are in {kept}, which git ignores.")) })
}

fn still_waiting(change: &Change) -> Result<Vec<Phrase>> {
    let all = index::summaries(change.workspace)?;
    let waiting = all.iter().filter(|other| other.is_open() && other.needs.contains(&change.name));
    Ok(waiting.map(|other| say!("{0} still waits for it", &other.name)).collect())
}

pub fn add_needs(call: &mut Call, others: &[String]) -> Result<Notice> {
    let change = call.begin()?;
    schedule::validate_needs(call.workspace, &change.name, others)?;
    let needs = change.state.needs.iter().chain(others).cloned().collect();
    set_needs(change, needs)
}

pub fn drop_needs(call: &mut Call, others: &[String]) -> Result<Notice> {
    let change = call.begin()?;
    let needs = &change.state.needs;
    if let Some(other) = others.iter().find(|other| !needs.contains(other)) {
        let message = format!("{} does not need `{}`", change.name, text::line(other, 80));
        return fail(Code::UnknownChange, message, suggest(other, needs));
    }
    let needs = needs.iter().filter(|need| !others.contains(need)).cloned().collect();
    set_needs(change, needs)
}

fn set_needs(mut change: Transaction, needs: BTreeSet<String>) -> Result<Notice> {
    if !needs.iter().eq(&change.state.needs) {
        change.record(Event::Needs { changes: needs.into_iter().collect() });
    }
    Ok(reading::needs(&change.commit()?))
}
