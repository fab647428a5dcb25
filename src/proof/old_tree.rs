//! The tree that a change's work is compared with.

use anyhow::Result;
use git2::{FileFavor, MergeFileInput, MergeFileOptions, ObjectType, Oid};

use super::{base::Base, undone};
use crate::{
    base::{files, git, syntax},
    model::{Event, Tree},
    run::{
        Checkout,
        tree::{WorkTree, version},
    },
    store::{Change, index, journal},
};

fn starting_commit(change: &Change, work: &WorkTree) -> Tree {
    // A change of format 1 has no origin on record, only its first look at the tree.
    let first_look = change.state.base.as_ref().filter(|_| change.state.format == 1);
    first_look.map_or_else(|| work.last_commit(), |tree| Tree { head: tree.head.clone(), ..work.last_commit() })
}

pub fn recalled(change: &Change, work: &WorkTree) -> Option<Tree> {
    let origin = change.state.proof.origin.as_ref()?;
    work.recall(&Tree { clean: origin.dirty.is_empty(), ..origin.clone() }, change).ok()
}

/// The work tree as the last change to finish left it or, if its work was thrown away, as it found it.
fn left_by_last(change: &Change, work: &WorkTree) -> Option<Tree> {
    let last = index::last_finished(change.workspace, Some(&change.name))?;
    if undone::is_whole(&last) { recalled(&last, work) } else { work.recall(last.last_tree()?, &last).ok() }
}

/// The commit that the change begins on, with the uncommitted work of finished changes, in its form for the journal.
pub fn origin(change: &Change, checkout: &mut Checkout) -> Option<Tree> {
    let (work, now) = checkout.tree().ok()?;
    let (mut origin, left) = (starting_commit(change, work), left_by_last(change, work).unwrap_or_default());
    if let (Ok(then), Ok(now)) = (work.committed(&left), work.committed(&origin)) {
        origin.dirty = left.dirty.into_iter().filter(|(path, _)| then.version(path) == now.version(path)).collect();
    }
    // None of it may be here at all, as after a stash or on another branch.
    if !origin.dirty.keys().any(|path| now.dirty.contains_key(path)) {
        return Some(origin.commits());
    }
    // It was never scanned, so anything that tells it from other trees will do for a fingerprint.
    origin.id = xxhash_rust::xxh3::xxh3_64(syntax::json(&origin).as_bytes()).into();
    work.for_journal(&origin, usize::MAX).ok()
}

/// The origin, with what merges and rebases have brought since. There is none where this clone cannot make it.
pub fn of(change: &Change, checkout: &mut Checkout) -> Option<Tree> {
    let (work, _) = checkout.tree().ok()?;
    let origin = recalled(change, work).unwrap_or_else(|| starting_commit(change, work));
    if !work.has_commit_of(&origin) {
        // The branch's base is the nearest that is known, unless that has the work already.
        let base = Base::of(work, None).ok()?.tree();
        return (!has_own_work(change, work, &base)).then_some(base);
    }
    match work.shift(&origin, &work.last_commit()) {
        Some([before, after]) if !has_own_work(change, work, &after) => moved(work, &origin, &before, after).ok(),
        _ => Some(origin),
    }
}

/// Whether that commit's copy of the change's journal tells of edits: the work itself has been merged there.
fn has_own_work(change: &Change, work: &WorkTree, tree: &Tree) -> bool {
    let is_told = || {
        let (repository, mut first) = (work.repository.as_ref()?, None);
        let noted = change.replay(|entry| {
            if matches!(entry.event, Event::Done(done) if done.proof.edits.as_ref().is_some_and(|edits| edits.count > 0)) {
                first.get_or_insert(entry.id);
            }
        });
        let commit = git::id(repository, tree.head.as_ref()?)?;
        Some(journal::Committed::of(repository, &change.folder())?.mentions(commit, &noted.ok().and(first)?))
    };
    is_told().unwrap_or(false)
}

/// The underlying branch as it is `after`, with what the origin had on top of it as it was `before`.
fn moved(work: &WorkTree, origin: &Tree, before: &Tree, after: Tree) -> Result<Tree> {
    let (upstream, mut old) = (work.committed(&after)?, after);
    // Trees with one fingerprint are taken for the same, and neither of these has its own.
    let origin = Tree { id: 1.into(), ..origin.clone() };
    for (path, shared, ours) in work.differences(before, &origin)? {
        let theirs = upstream.version(&path);
        let version = if theirs == shared { Some(ours) } else { merged(work, [&shared, &ours, &theirs]) };
        old.dirty.extend(version.filter(|version| *version != theirs).map(|version| (path, version)));
    }
    Ok(old)
}

/// The tree, with what differs between `then` and `now` too.
pub fn with_edits(work: &WorkTree, tree: &Tree, then: &Tree, now: &Tree) -> Result<Tree> {
    let (commits, mut shifted) = (work.committed(tree)?, tree.clone());
    for (path, before, after) in work.differences(then, now)? {
        let own = shifted.dirty.remove(&path).unwrap_or_else(|| commits.version(&path));
        let version =
            if own == before || own == after { after } else { merged(work, [&before, &own, &after]).unwrap_or(own) };
        shifted.dirty.extend((version != commits.version(&path)).then_some((path, version)));
    }
    (shifted.id, shifted.clean) =
        (xxhash_rust::xxh3::xxh3_64(syntax::json(&shifted).as_bytes()).into(), shifted.dirty.is_empty());
    Ok(if work.differences(&shifted, now)?.is_empty() { now.clone() } else { shifted })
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
    let id = Oid::hash_object_ext(ObjectType::Blob, result.content(), work.repositories().next()?.1.object_format());
    let version = version::of(id.ok()?, version::mode(versions[2]));
    files::replace_privately(&work.copy(&version), result.content()).ok().map(|()| version)
}
