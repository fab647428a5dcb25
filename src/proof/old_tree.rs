//! The tree that a change's work is compared with.

use std::path::Path;

use anyhow::Result;
use git2::{FileFavor, MergeFileInput, MergeFileOptions, ObjectType, Oid};

use super::{base::Base, undone};
use crate::{
    base::files,
    model::{Entry, Event, Tree},
    run::{
        Checkout,
        tree::{self, WorkTree, version_in},
    },
    store::{Change, index},
};

fn starting_commit(change: &Change, work: &WorkTree) -> Tree {
    // A change of format 1 has no origin on record, only its first look at the tree.
    let first_look = change.state.base.as_ref().filter(|_| change.state.format == 1);
    first_look.map_or_else(|| work.last_commit(), |tree| Tree { head: tree.head.clone(), ..Tree::default() })
}

/// The work tree as the last change to finish left it or, if its work was thrown away, as it found it.
fn left_by_last(change: &Change, work: &WorkTree) -> Option<Tree> {
    let last = index::last_finished(change.workspace, Some(&change.name))?;
    if undone::is_whole(&last) {
        last.state.proof.origin.clone()
    } else {
        work.recall(last.last_tree()?, &last.journal()).ok()
    }
}

/// The commit that the change begins on, with the uncommitted work of finished changes.
pub fn origin(change: &Change, checkout: &mut Checkout) -> Option<Tree> {
    let work = WorkTree::open(&change.workspace.project).ok()?;
    let (mut origin, left) = (starting_commit(change, &work), left_by_last(change, &work).unwrap_or_default());
    if let (Ok(then), Ok(now)) = (work.committed(&left), work.committed(&origin)) {
        let version = |commit: &Option<git2::Tree>, path: &str| {
            commit.as_ref().map(|commit| version_in(commit, path)).unwrap_or_default()
        };
        origin.dirty = left.dirty.into_iter().filter(|(path, _)| version(&then, path) == version(&now, path)).collect();
    }
    // None of it may be here at all, as after a stash or on another branch.
    if !origin.dirty.is_empty()
        && checkout.tree().is_ok_and(|(_, now)| !origin.dirty.keys().any(|path| now.dirty.contains_key(path)))
    {
        origin.dirty.clear();
    }
    Some(origin)
}

/// The origin, with what merges and rebases have brought since. There is none where this clone cannot make it.
pub fn of(change: &Change, checkout: &mut Checkout) -> Option<Tree> {
    let (work, _) = checkout.tree().ok()?;
    let origin = change.state.proof.origin.clone().unwrap_or_else(|| starting_commit(change, work));
    if !work.has_commit_of(&origin) {
        // It was rewritten, so the branch's base is the nearest that is known, unless that has the work already.
        let base = Base::of(&work.repository, None).ok()?;
        return (!has_own_work(change, work, Oid::from_str(&base.commit).ok()?)).then(|| base.tree());
    }
    match tree::shift(&work.repository, &origin, &work.last_commit()) {
        Some([before, after]) if !has_own_work(change, work, after) => moved(work, &origin, before, after).ok(),
        _ => Some(origin),
    }
}

/// Whether that commit's copy of the change's journal tells of edits: the work itself has been merged there.
fn has_own_work(change: &Change, work: &WorkTree, commit: Oid) -> bool {
    let journal = || {
        let path =
            work.in_repository(&files::slashed(change.journal().strip_prefix(&change.workspace.project.root).ok()?));
        let entry = work.repository.find_commit(commit).ok()?.tree().ok()?.get_path(Path::new(&path)).ok()?;
        work.repository.find_blob(entry.id()).ok()
    };
    let tells_of_edits = |line: &[u8]| match serde_json::from_slice(line) {
        Ok(Entry { event: Event::Done(completion), .. }) => completion.proof.edits.is_some_and(|edits| edits.count > 0),
        _ => false,
    };
    journal().is_some_and(|blob| blob.content().split(|&byte| byte == b'\n').any(tells_of_edits))
}

/// The underlying branch as it is `after`, with what the origin had on top of it as it was `before`.
fn moved(work: &WorkTree, origin: &Tree, before: Oid, after: Oid) -> Result<Tree> {
    let at = |commit: Oid| Tree { head: Some(commit.to_string()), ..Tree::default() };
    let (upstream, mut old) = (work.repository.find_commit(after)?.tree()?, at(after));
    // Trees with one fingerprint are taken for the same, and neither of these has its own.
    let origin = Tree { id: 1.into(), ..origin.clone() };
    for (path, shared, ours) in work.differences(&at(before), &origin)? {
        let theirs = version_in(&upstream, &path);
        let version = if theirs == shared { Some(ours) } else { merged(work, [&shared, &ours, &theirs]) };
        old.dirty.extend(version.filter(|version| *version != theirs).map(|version| (path, version)));
    }
    Ok(old)
}

/// Where both sides changed the same lines, the underlying branch's stand.
fn merged(work: &WorkTree, versions: [&String; 3]) -> Option<String> {
    let [shared, ours, theirs] = versions.map(|version| work.content(version));
    let contents = [shared?, ours.filter(|_| !versions[1].is_empty())?, theirs.filter(|_| !versions[2].is_empty())?];
    let [shared, ours, theirs] = contents.each_ref().map(|bytes| {
        let mut input = MergeFileInput::new();
        input.content(bytes);
        input
    });
    let result =
        git2::merge_file(&shared, &ours, &theirs, Some(MergeFileOptions::new().favor(FileFavor::Theirs))).ok()?;
    let mode = if versions[2].ends_with('x') { 0o100_755 } else { 0o100_644 };
    let version = tree::version(Oid::hash_object(ObjectType::Blob, result.content()).ok()?, mode);
    files::replace(&work.copy(&version), result.content()).ok().map(|()| version)
}
