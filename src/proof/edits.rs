//! What a change has done to the old tree's files, for its reviewer.

use std::fs;

use anyhow::Result;
use git2::{ObjectType, Oid};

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
    let markers = work.marked_lines(first, old, &MARKERS)?;
    Ok(Edits {
        tree,
        files: first.iter().map(|edit| described(work, old, edit)).collect::<Result<_>>()?,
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

/// The edited files that are back as the old tree had them. It takes no scan, and reads only those of the old size.
pub fn undone<'c>(change: &'c Change) -> Vec<&'c String> {
    let is_undone = |file: &&EditedFile| {
        let path = change.workspace.project.root.join(&file.path);
        let Ok(found) = fs::symlink_metadata(&path) else { return file.before.is_empty() };
        let has_old_content = || {
            Oid::hash_file(ObjectType::Blob, &path)
                .is_ok_and(|id| tree::version(id, 0) == file.before.trim_end_matches('x'))
        };
        file.added + file.removed > 0 && found.len() == file.bytes_before && has_old_content()
    };
    change.state.proof.edits.files.iter().filter(is_undone).map(|file| &file.path).collect()
}
