//! The commit that a branch's work is compared with.

use anyhow::Result;
use git2::{Oid, Repository};
use serde::Serialize;

use crate::base::{code::Code, git, invocation::Invocation, phrase::say, problem::fail};

/// Where GitHub, GitLab, Bitbucket and Jenkins name a pull request's target.
const TARGET_VARIABLES: [&str; 4] =
    ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH", "CHANGE_TARGET"];
const SHARED_BRANCHES: [&str; 6] = ["main", "master", "trunk", "develop", "development", "dev"];

#[derive(Debug, Clone, Serialize)]
pub struct Base {
    pub name: String,
    /// The merge base.
    pub commit: String,
}

impl Base {
    /// The merge base with the named revision, or else with the branch that the work will merge into.
    pub fn of(repository: &Repository, named: Option<&str>) -> Result<Self> {
        let Some(head) = repository.head().ok().and_then(|head| head.target()) else {
            return fail(
                Code::NoBase,
                "there is no commit to compare with",
                "Commit the project as it was before the work.",
            );
        };
        let target = TARGET_VARIABLES.iter().filter_map(|name| std::env::var(name).ok()).find(|name| !name.is_empty());
        let is_known = |name: &String| commit_of(repository, name).is_some();
        let names = match (named, &target) {
            (Some(name), _) if is_known(&name.to_owned()) => vec![name.to_owned()],
            (Some(name), _) => with_remotes(repository, name),
            (None, Some(name)) => with_remotes(repository, name),
            (None, None) => likely_targets(repository),
        };
        let shared = |name: String| Some((repository.merge_base(head, commit_of(repository, &name)?).ok()?, name));
        let nearer = |a: (Oid, String), b: (Oid, String)| {
            if repository.graph_descendant_of(b.0, a.0) == Ok(true) { b } else { a }
        };
        if let Some((commit, name)) = names.into_iter().filter_map(shared).reduce(nearer) {
            return Ok(Self { name, commit: commit.to_string() });
        }
        let message = named.or(target.as_deref()).map_or_else(
            || "no branch that this work would merge into was found".to_owned(),
            |name| format!("`{name}` is no revision that shares history with this work"),
        );
        let fetch = if repository.is_shallow() { "This clone is shallow: fetch the whole history. " } else { "" };
        fail(
            Code::NoBase,
            message,
            say!("{0}Name the branch: `{1}`", fetch, Invocation::of("prove").flag("base").blank("branch")),
        )
    }
}

fn commit_of(repository: &Repository, name: &str) -> Option<Oid> {
    Some(repository.revparse_single(name).ok()?.peel_to_commit().ok()?.id())
}

fn with_remotes(repository: &Repository, name: &str) -> Vec<String> {
    let remotes = repository.remotes().ok();
    let remotes = remotes.iter().flat_map(|remotes| remotes.iter_bytes()).map(String::from_utf8_lossy);
    [name.to_owned()].into_iter().chain(remotes.map(|remote| format!("{remote}/{name}"))).collect()
}

/// On a branch that others merge into, the work is what has not been pushed, or else what has not been committed.
fn likely_targets(repository: &Repository) -> Vec<String> {
    let own = git::branch(repository);
    let is_shared = own.as_deref().is_some_and(|own| SHARED_BRANCHES.contains(&own));
    let made_from = own.as_ref().and_then(|own| parent(repository, own));
    let others =
        SHARED_BRANCHES.map(str::to_owned).into_iter().chain(git::default_branches(repository)).chain(made_from);
    let existing =
        |name: &str| with_remotes(repository, name).into_iter().filter(|name| commit_of(repository, name).is_some());
    let targets: Vec<_> =
        others.filter(|name| !is_shared && Some(name) != own.as_ref()).flat_map(|name| existing(&name)).collect();
    let Some(own) = own.filter(|_| targets.is_empty()) else { return targets };
    let pushed: Vec<_> = existing(&own).filter(|name| *name != own).collect();
    // A clone of just a feature's branch has all of the work pushed.
    let is_trunk = is_shared || (git::is_default_branch(repository, &own) && !repository.is_shallow());
    match (pushed.is_empty(), is_trunk) {
        (true, _) => vec!["HEAD".to_owned()],
        (false, true) => pushed,
        (false, false) => Vec::new(),
    }
}

/// The branch that this one was made from, where git remembers it.
fn parent(repository: &Repository, own: &str) -> Option<String> {
    let oldest = |reference: &str, read: &dyn Fn(&str) -> Option<String>| {
        let log = repository.reflog(reference).ok()?;
        log.iter().rev().find_map(|entry| read(&String::from_utf8_lossy(entry.message_bytes()?)))
    };
    let made_from =
        oldest(&format!("refs/heads/{own}"), &|said| Some(said.strip_prefix("branch: Created from ")?.to_owned()))?;
    let left_for_it =
        |said: &str| Some(said.strip_prefix("checkout: moving from ")?.strip_suffix(&format!(" to {own}"))?.to_owned());
    let name = if made_from == "HEAD" { oldest("HEAD", &left_for_it)? } else { made_from };
    let reference = repository.resolve_reference_from_short_name(&name).ok()?;
    // A branch that was checked out from a remote was made from itself.
    ((reference.is_branch() || reference.is_remote()) && !name.ends_with(&format!("/{own}"))).then_some(name)
}
