//! What a change has done to the old tree's files, for its reviewer.

use anyhow::Result;

use super::old_tree;
use crate::{
    base::{pattern, text},
    formats::plan::Task,
    model::{EditedFile, Edits, Fingerprint, Tree, is_veiled, veiled},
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

fn first_look(change: &Change, work: &WorkTree) -> Result<Option<Tree>> {
    change.state.base.as_ref().map(|tree| work.recall(tree, change)).transpose()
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
    let first_look = first_look(change, work)?.unwrap_or_default();
    let predates = |edit: &FileChange| first_look.dirty.get(&work.in_repository(&edit.path)) == Some(&edit.after);
    // These lines are shown and recorded, which a stray file's content must not be.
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

/// The same for the journal, which names no untracked file unless the change is known to have made it.
pub fn to_record(change: &Change, checkout: &mut Checkout) -> Result<Edits> {
    let mut edits = now(change, checkout)?;
    let Ok((work, _)) = checkout.tree() else { return Ok(edits) };
    let (first_look, tracked) = (first_look(change, work)?, work.committed(&work.last_commit())?);
    let old = first_look.as_ref().and_then(|tree| work.committed(tree).ok());
    for file in &mut edits.files {
        let path = work.in_repository(&file.path);
        let was_there = first_look.as_ref().is_none_or(|tree| tree.dirty.contains_key(&path));
        let was_tracked = old.as_ref().map_or(file.after.is_empty(), |old| !old.version(&path).is_empty());
        if was_there && !was_tracked && tracked.version(&path).is_empty() {
            edits.unplanned.retain(|other| *other != file.path);
            edits.markers.retain(|line| !line.starts_with(&format!("{}:", file.path)));
            file.path = veiled(&path);
        }
    }
    Ok(edits)
}

/// Recorded edits with the names that this clone knows, and without the other veiled files.
pub fn unveiled(mut edits: Edits, checkout: &mut Checkout) -> Result<Edits> {
    if edits.files.iter().any(|file| is_veiled(&file.path)) {
        let ((work, now), listed) = (checkout.tree()?, edits.files.len());
        let names = work.veiled_names(now)?;
        for file in &mut edits.files {
            if let Some(path) = names.get(&file.path).and_then(|path| path.strip_prefix(&work.prefix)) {
                path.clone_into(&mut file.path);
            }
        }
        edits.files.retain(|file| !is_veiled(&file.path));
        edits.count = edits.count.saturating_sub(listed - edits.files.len());
    }
    Ok(edits)
}
