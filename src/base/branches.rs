//! Which branch the work is based on. Git keeps no record of that, so it goes by custom and by the reflog.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use git2::{Oid, Repository};

use super::git;

pub const SHARED_BRANCHES: [&str; 6] = ["main", "master", "trunk", "develop", "development", "dev"];

pub fn commit_of(repository: &Repository, name: &str) -> Option<Oid> {
    Some(repository.revparse_single(name).ok()?.peel_to_commit().ok()?.id())
}

pub fn with_remotes(repository: &Repository, name: &str) -> Vec<String> {
    let remotes = repository.remotes().ok();
    let remotes = remotes.iter().flat_map(|remotes| remotes.iter_bytes()).map(String::from_utf8_lossy);
    [name.to_owned()].into_iter().chain(remotes.map(|remote| format!("{remote}/{name}"))).collect()
}

/// Whether others merge into this branch.
pub fn is_shared(repository: &Repository, name: &str) -> bool {
    SHARED_BRANCHES.contains(&name) || git::is_default_branch(repository, name)
}

fn existing(repository: &Repository, name: &str) -> Vec<String> {
    with_remotes(repository, name).into_iter().filter(|name| commit_of(repository, name).is_some()).collect()
}

/// The remotes' branches of this name.
pub fn pushed(repository: &Repository, own: &str) -> Vec<String> {
    existing(repository, own).into_iter().filter(|name| name != own).collect()
}

/// The other branches, here and on the remotes, that this one may be based on.
pub fn candidates(repository: &Repository, own: Option<&str>) -> Vec<String> {
    let remembered = own.into_iter().flat_map(|own| [parent(repository, own), rebased_onto(repository, own)]).flatten();
    let names =
        SHARED_BRANCHES.map(str::to_owned).into_iter().chain(git::default_branches(repository)).chain(remembered);
    names.filter(|name| Some(name.as_str()) != own).flat_map(|name| existing(repository, &name)).collect()
}

/// The one that HEAD parted from last, with that commit.
pub fn nearest(repository: &Repository, head: Oid, names: Vec<String>) -> Option<(Oid, String)> {
    let shared = |name: String| Some((repository.merge_base(head, commit_of(repository, &name)?).ok()?, name));
    names
        .into_iter()
        .filter_map(shared)
        .reduce(|a, b| if repository.graph_descendant_of(b.0, a.0) == Ok(true) { b } else { a })
}

/// On a branch that others merge into, the work is what has not been pushed, or else what has not been committed.
pub fn likely_targets(repository: &Repository) -> Vec<String> {
    let own = git::branch(repository);
    let is_shared = own.as_deref().is_some_and(|own| SHARED_BRANCHES.contains(&own));
    let targets = if is_shared { Vec::new() } else { candidates(repository, own.as_deref()) };
    let Some(own) = own.filter(|_| targets.is_empty()) else { return targets };
    let pushed = pushed(repository, &own);
    // A clone of just a feature's branch has all of the work pushed.
    let is_trunk = is_shared || (git::is_default_branch(repository, &own) && !repository.is_shallow());
    match (pushed.is_empty(), is_trunk) {
        (true, _) => vec!["HEAD".to_owned()],
        (false, true) => pushed,
        (false, false) => Vec::new(),
    }
}

/// What a reference's reflog says, newest first.
fn reflog(repository: &Repository, reference: &str) -> Vec<String> {
    let log = git::reflog(repository, reference);
    let messages = log
        .iter()
        .flat_map(git2::Reflog::iter)
        .filter_map(|entry| Some(String::from_utf8_lossy(entry.message_bytes()?).into_owned()));
    messages.collect()
}

fn another_branch(repository: &Repository, name: &str, own: &str) -> Option<String> {
    let reference = repository.resolve_reference_from_short_name(name).ok().filter(|_| name != "HEAD")?;
    // A branch that was checked out from a remote was made from itself.
    ((reference.is_branch() || reference.is_remote()) && !name.ends_with(&format!("/{own}"))).then(|| name.to_owned())
}

/// The branch that this one was made from, where git remembers it.
fn parent(repository: &Repository, own: &str) -> Option<String> {
    let log = reflog(repository, &format!("refs/heads/{own}"));
    let made_from = log.iter().rev().find_map(|said| said.strip_prefix("branch: Created from "))?;
    if made_from != "HEAD" {
        return another_branch(repository, made_from, own);
    }
    let (log, arrival) = (reflog(repository, "HEAD"), format!(" to {own}"));
    let left = log.iter().rev().find_map(|said| said.strip_circumfix("checkout: moving from ", &arrival))?;
    another_branch(repository, left, own)
}

/// The same, with when that was.
pub fn made_from(repository: &Repository, own: &str) -> Option<(String, SystemTime)> {
    let parent = parent(repository, own)?;
    let seconds =
        git::reflog(repository, &format!("refs/heads/{own}"))?.iter().next_back()?.committer().when().seconds();
    Some((parent, UNIX_EPOCH + Duration::from_secs(seconds.try_into().ok()?)))
}

/// The branch that this one was last rebased onto.
fn rebased_onto(repository: &Repository, own: &str) -> Option<String> {
    let (log, end) = (reflog(repository, "HEAD"), format!("(finish): returning to refs/heads/{own}"));
    let rebases = log.iter().enumerate().filter(|(_, said)| said.ends_with(&end));
    let mut targets =
        rebases.filter_map(|(at, _)| log[at..].iter().find_map(|said| said.split_once("(start): checkout ")));
    targets.find_map(|(_, name)| another_branch(repository, name, own))
}
