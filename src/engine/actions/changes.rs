//! Working with several changes: switching, needs, claims and abandoning.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        git,
        invocation::Invocation,
        phrase::say,
        problem::{fail, suggest},
        text,
    },
    engine::{call::Call, claims, notice::Notice, views::reading},
    model::{Event, Worker},
    store::{Transaction, index, schedule},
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
    let all = index::summaries(call.workspace)?;
    let waiting = all.iter().filter(|other| other.is_open() && other.needs.contains(&change.name));
    let warnings = waiting.map(|other| say!("{0} still waits for it", &other.name)).collect();
    change.save()?;
    Ok(Notice { warnings, ..Notice::new(format!("✓ Abandoned {}. Its journal and documents stay.", change.name)) })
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
