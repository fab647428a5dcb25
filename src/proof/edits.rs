//! What a change has done to the old tree's files, for its reviewer.

use anyhow::Result;

use super::old_tree;
use crate::{
    base::{pattern, text},
    formats::plan::Task,
    model::{EditedFile, Edits, Fingerprint, Tree},
    run::{
        Checkout,
        tree::{self, FileChange, WorkTree},
    },
    store::Change,
};

const MOST_FILES: usize = 1000;
const MOST_REMARKED: usize = 20;
const MARKERS: [&str; 9] = [
    "TODO",
    "FIXME",
    "HACK",
    "XXX",
    "todo!",
    "unimplemented!",
    "NotImplementedError",
    "not implemented",
    "Not implemented",
];

pub fn described(work: &WorkTree, old: &Tree, edit: &FileChange) -> Result<EditedFile> {
    let (before, after) = work.texts(edit, old);
    let lines = tree::line_changes(&before, &after)?;
    let added = lines.iter().filter(|(number, _)| number.is_some()).count();
    let signed = lines.iter().flat_map(|(number, line)| [if number.is_some() { "+" } else { "-" }, line]);
    Ok(EditedFile {
        path: edit.path.clone(),
        before: edit.before.clone(),
        after: edit.after.clone(),
        bytes_before: work.content(&edit.before).unwrap_or_default().len() as u64,
        added,
        removed: lines.len() - added,
        patch: format!("{:.8}", text::digest(signed.collect::<String>())),
        predates: false,
    })
}

/// The files that differ, less those that the project's commands wrote.
pub fn between(work: &WorkTree, old: &Tree, new: &Tree) -> Result<Vec<FileChange>> {
    Ok(work.changes(old, new)?.into_iter().filter(|edit| !edit.by_command).collect())
}

pub fn of(change: &Change, work: &WorkTree, old: &Tree, new: &Tree, tree: Fingerprint) -> Result<Edits> {
    let all = between(work, old, new)?;
    let first = &all[..all.len().min(MOST_FILES)];
    let tasks: Vec<_> = change.readable_plan().into_iter().flat_map(|plan| &plan.tasks).collect();
    // Tests, docs and lock files come with any task, and a plan that lists no files rules none out.
    let is_unplanned = |path: &&String| {
        tasks.iter().any(|task: &&Task| !task.files.is_empty())
            && !tasks.iter().any(|task| task.lists(path))
            && !(pattern::matches(&change.workspace.config.tests, path)
                || tree::is_prose(path)
                || tree::is_by_tool(path))
    };
    let first_look =
        change.state.base.as_ref().map(|tree| work.recall(tree, &change.journal())).transpose()?.unwrap_or_default();
    let predates = |edit: &FileChange| first_look.dirty.get(&work.in_repository(&edit.path)) == Some(&edit.after);
    // These lines go into the journal, where a stray file's content must not.
    let searched: Vec<_> =
        first.iter().filter(|edit| !predates(edit) || tree::is_source(&edit.path)).cloned().collect();
    let markers = work.marked_lines(&searched, old, &MARKERS)?;
    Ok(Edits {
        tree,
        files: first
            .iter()
            .map(|edit| Ok(EditedFile { predates: predates(edit), ..described(work, old, edit)? }))
            .collect::<Result<_>>()?,
        count: all.len(),
        unplanned: first.iter().map(|edit| &edit.path).filter(is_unplanned).take(MOST_REMARKED).cloned().collect(),
        markers: markers.iter().take(MOST_REMARKED).map(|line| text::line(line, 160)).collect(),
    })
}

/// Up to this moment.
pub fn now(change: &Change, checkout: &mut Checkout) -> Result<Edits> {
    let Some(old) = old_tree::of(change, checkout) else { return Ok(Edits::default()) };
    let fingerprint = checkout.fingerprint()?;
    let (work, now) = checkout.tree()?;
    of(change, work, &old, now, fingerprint)
}
