//! What an agent that remembers nothing reads before the current step.

use std::convert::Infallible;

use super::{
    fit::{self, List, Room},
    sources,
};
use crate::{
    base::{
        git,
        invocation::Invocation,
        phrase::{Phrase, say},
        text,
        words::fill,
    },
    checks::comparison,
    run::Checkout,
    store::Change,
};

/// The whole resume view stays under 2 KB.
pub const BYTES: usize = 2000;

pub fn note(change: &Change, checkout: &mut Checkout, bytes: usize) -> Phrase {
    let (words, state) = (change.words(), &change.state);
    let (documents, begun) = (sources::documents(change), begun(change, checkout));
    let decisions = List::new(sources::decisions(change, state.answers.iter()), Invocation::of("report"));
    let approved: Vec<_> = state.approvals.keys().collect();
    let summaries = sources::summaries(change);
    let render = |room: Room| {
        let mut lines = vec![fill(words.resuming, &[&change.name, &state.start.flow])];
        lines.extend(
            (!state.start.goal.is_empty()).then(|| fill(words.goal, &[&text::line(&state.start.goal, room.bytes * 2)])),
        );
        lines.extend(
            (!documents.is_empty()).then(|| fill(words.documents, &[&text::clip(&documents, room.bytes + 100)])),
        );
        lines.extend((!approved.is_empty()).then(|| fill(words.approved, &[&text::listed(&approved, room.items)])));
        let latest = List::new(summaries[summaries.len().saturating_sub(room.items.min(7))..].to_vec(), "");
        let mut lines: Vec<_> = lines.into_iter().map(Phrase::from).collect();
        for (title, list) in [(words.decided, &decisions), (words.latest_steps, &latest)] {
            lines.extend((!list.items.is_empty()).then(|| title.into()));
            lines.extend(list.lines(room, words));
        }
        lines.extend(begun.iter().map(|begun| text::line(begun, room.bytes * 2 + 60).into()));
        lines.extend((!state.memory.is_empty()).then(|| say!(words.has_memory, Invocation::of("memory").word("get"))));
        Ok::<_, Infallible>(Phrase::lines(lines).addressed(&change.name))
    };
    let Ok(note) = fit::shrink(render, |note| note.len() <= bytes);
    note
}

/// Says that the step was begun and what changed since, so that finished work is not done again.
fn begun(change: &Change, checkout: &mut Checkout) -> Option<String> {
    let step = change.current()?;
    let began = step.began()?;
    let (words, at) = (change.words(), text::time(began.at));
    let (work, now) = checkout.tree().ok()?;
    let edits = work.edits(&comparison::baseline(step, None, work).ok()?, now).ok()?;
    if edits.is_empty() {
        return Some(fill(words.begun_untouched, &[&at]));
    }
    let commits: Vec<_> = work
        .repositories()
        .flat_map(|(folder, repository)| git::commits_since(repository, began.tree.head_in(folder).map(String::as_str)))
        .collect();
    let commits =
        if commits.is_empty() { String::new() } else { fill(words.with_commits, &[&text::listed(&commits, 3)]) };
    Some(fill(
        words.begun,
        &[&at, &text::listed(&edits.iter().map(|edit| &edit.path).collect::<Vec<_>>(), 8), &commits],
    ))
}
