//! Every open change in turn, each after those that it needs.

use anyhow::Result;
use indexmap::IndexMap;

use super::{course, driver::Watcher, notify, orders::Orders};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
    },
    engine::{Outcome, OutcomeKind, notice::Exit, turns},
    model::Time,
    store::{Workspace, index, schedule},
};

/// How each change's last turn ended, with the time of its latest answer when that turn began.
type Tried = IndexMap<String, (Option<Time>, Outcome)>;

/// The first that nothing blocks, and that has had no turn since its last answer.
fn next(workspace: &Workspace, tried: &Tried) -> Result<Option<(String, Option<Time>)>> {
    let all = index::summaries(workspace)?;
    let (blocked, open): (_, Vec<_>) =
        (schedule::blocked(&all), all.iter().filter(|change| change.is_open()).collect());
    let [layers, _] = schedule::order(&open)?;
    let mut ordered = layers.iter().flatten().map(|&at| open[at]).filter(|change| !blocked.contains_key(&change.name));
    let due =
        ordered.find(|change| tried.get(&change.name).is_none_or(|(answered, _)| *answered != change.last_answered));
    Ok(due.map(|change| (change.name.clone(), change.last_answered)))
}

pub fn drive(workspace: &Workspace, orders: &Orders, watcher: &dyn Watcher) -> Result<Outcome> {
    let Some(_only_one) = workspace.project.try_lock("turns.lock")? else {
        let problem =
            Problem::new(Code::Claimed, "another `drive --all` is running in this checkout", "Wait for it to end.");
        return Ok(Outcome::error(problem).ending_as(OutcomeKind::Waiting));
    };
    turns::end(workspace)?;
    let (outset, mut tried) = (turns::look(workspace)?, Tried::new());
    while let Some((name, answered)) = next(workspace, &tried)?.filter(|_| !orders.is_spent()) {
        watcher.line(&format!("→ Change {name}"));
        turns::begin(workspace, &name, outset.as_ref())?;
        let outcome = course::drive(workspace.reopened()?, &name, orders, watcher);
        let (ended, outcome) = (turns::end(workspace), outcome?);
        let is_held = !outcome.questions.is_empty() || !outcome.failures.is_empty();
        tried.insert(name.clone(), (answered, outcome));
        // The last one is told of as the run ends.
        if ended.and(next(workspace, &tried))?.is_some() && is_held && !orders.is_spent() {
            notify::tell(workspace, orders, Some(&name), Ok(&tried[&name].1), watcher);
        }
    }
    summary(workspace, tried)
}

fn summary(workspace: &Workspace, tried: Tried) -> Result<Outcome> {
    let all = index::summaries(workspace)?;
    let (blocked, mut lines) = (schedule::blocked(&all), Vec::<Phrase>::new());
    for change in all.iter().filter(|change| change.is_open() || tried.contains_key(&change.name)) {
        let failure = tried.get(&change.name).and_then(|(_, outcome)| outcome.failures.first());
        let cause = change.questions.first().cloned().or(failure.map(ToString::to_string));
        lines.push(match (cause, blocked.get(&change.name)) {
            _ if !change.is_open() => format!("✓ {} is finished.", change.name).into(),
            (_, Some(needs)) => format!("⚠ {} waits for {}.", change.name, text::listed(needs, 5)).into(),
            (Some(cause), _) => say!(
                "⚠ {0}: {1} See `{2}`",
                &change.name,
                text::line(&cause, 200),
                Invocation::resume().on(&change.name)
            ),
            (None, None) => format!("⚠ {} is unfinished.", change.name).into(),
        });
    }
    let message = if lines.is_empty() { "✓ No change is open.".into() } else { Phrase::lines(lines) };
    let mut outcome = Outcome { message, ..Outcome::default() };
    if !all.iter().any(index::Summary::is_open) {
        return Ok(Outcome { exit: Exit::Success, ..outcome.ending_as(OutcomeKind::Complete) });
    }
    for (_, own) in tried.into_values() {
        outcome.questions.extend(own.questions);
        outcome.failures.extend(own.failures);
    }
    Ok(outcome.ending_as(OutcomeKind::Waiting))
}
