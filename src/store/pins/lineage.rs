//! Following one thing back through git's history.

use git2::{Commit, Oid, Repository};

use crate::base::git;

/// The commit that made it so: going back through any parent of which the same holds, the last of which it does.
pub fn first_with(mut commit: Commit<'_>, holds: impl Fn(&Commit) -> bool) -> Option<Commit<'_>> {
    if !holds(&commit) {
        return None;
    }
    while let Some(parent) = commit.parents().find(&holds) {
        commit = parent;
    }
    Some(commit)
}

pub fn contains(repository: &Repository, tip: Oid, commit: Oid) -> bool {
    tip == commit || repository.graph_descendant_of(tip, commit) == Ok(true)
}

/// The commit with which a branch gained this one: the merge that brought it, or the commit itself.
pub fn landing(repository: &Repository, tip: Oid, commit: Oid) -> Option<Commit<'_>> {
    let mut walk = repository.revwalk().ok()?;
    walk.simplify_first_parent().and_then(|()| walk.push(tip)).and_then(|()| walk.hide(commit)).ok()?;
    let mut line: Vec<_> = walk.flatten().collect();
    line.truncate(line.partition_point(|&later| contains(repository, later, commit)));
    let earliest = line.last().and_then(|&id| repository.find_commit(id).ok());
    earliest.filter(|merge| merge.parent_id(0) != Ok(commit)).or_else(|| repository.find_commit(commit).ok())
}

/// Whether this clone remembers making the commit on that branch.
pub fn was_made_on(repository: &Repository, branch: &str, commit: Oid) -> bool {
    let is_making = |entry: git2::ReflogEntry| {
        entry.id_new() == commit && entry.message_bytes().is_some_and(|said| said.starts_with(b"commit"))
    };
    git::reflog(repository, &format!("refs/heads/{branch}")).is_some_and(|log| log.iter().any(is_making))
}
