//! What a merge, rebase or pull brought in from the branch that the work is based on. It is not the agent's work.

use git2::{Oid, Repository};

use crate::base::{branches, git};

/// The commits of the underlying branch that the old commit had, and that the new one has, where those differ.
pub fn shift(repository: &Repository, old: Oid, new: Oid) -> Option<[Oid; 2]> {
    if old == new {
        return None;
    }
    let own = git::branch(repository);
    let is_shared = own.as_deref().is_none_or(|own| branches::is_shared(repository, own));
    let names = if is_shared {
        let names = own.into_iter().chain(git::default_branches(repository));
        names.flat_map(|name| branches::pushed(repository, &name)).collect()
    } else {
        branches::candidates(repository, own.as_deref())
    };
    let (after, _) = branches::nearest(repository, new, names)?;
    let before = repository.merge_base(old, after).ok().filter(|before| *before != after)?;
    // On a shared branch itself, the agent's own commits may have been pushed.
    (!is_shared || has_own_commit(repository, before, after) == Ok(false)).then_some([before, after])
}

fn has_own_commit(repository: &Repository, before: Oid, after: Oid) -> Result<bool, git2::Error> {
    let (own, mut walk) = (repository.signature()?, repository.revwalk()?);
    walk.push(after).and_then(|()| walk.hide(before))?;
    Ok(walk
        .flatten()
        .filter_map(|id| repository.find_commit(id).ok())
        .any(|commit| commit.author().email_bytes() == own.email_bytes()))
}
