//! What a merge, rebase or pull brought in from the default branch. It is not the agent's work.

use git2::{Oid, Repository};

use crate::{base::git, model::Tree};

/// The default branch's content as the old tree had it, and as the new one has it, where those differ.
pub fn shift<'r>(repository: &'r Repository, old: &Tree, new: &Tree) -> Option<[git2::Tree<'r>; 2]> {
    let [old, new] = [old, new].map(|tree| Oid::from_str(tree.head.as_ref()?).ok());
    let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
    let on_default = git::branch(repository).is_none_or(|branch| git::is_default_branch(repository, &branch));
    let prefixes: &[&str] =
        if on_default { &["refs/remotes/origin/"] } else { &["refs/remotes/origin/", "refs/heads/"] };
    let names = git::default_branches(repository);
    let references = prefixes.iter().flat_map(|prefix| names.iter().map(move |name| format!("{prefix}{name}")));
    let bases = references.filter_map(|name| repository.merge_base(new, repository.refname_to_id(&name).ok()?).ok());
    let after = bases.reduce(|a, b| if repository.graph_descendant_of(b, a) == Ok(true) { b } else { a })?;
    let before = repository.merge_base(old, after).ok().filter(|before| *before != after)?;
    // On the default branch itself, the agent's own commits may have been pushed.
    if on_default && has_own_commit(repository, before, after).unwrap_or(true) {
        return None;
    }
    let tree = |commit| repository.find_commit(commit).and_then(|commit| commit.tree()).ok();
    Some([tree(before)?, tree(after)?])
}

fn has_own_commit(repository: &Repository, before: Oid, after: Oid) -> Result<bool, git2::Error> {
    let (own, mut walk) = (repository.signature()?, repository.revwalk()?);
    walk.push(after).and_then(|()| walk.hide(before))?;
    Ok(walk
        .flatten()
        .filter_map(|id| repository.find_commit(id).ok())
        .any(|commit| commit.author().email_bytes() == own.email_bytes()))
}
