//! Facts about the enclosing git repository. Nothing here writes.

use std::path::Path;

use anyhow::Result;
use git2::{BranchType, ErrorCode, Repository};

use super::code::Code;
use crate::base::problem::fail;

pub fn open(folder: &Path) -> Result<Repository> {
    match Repository::discover(folder) {
        Ok(repository) if !repository.is_bare() => Ok(repository),
        Err(error) if error.code() != ErrorCode::NotFound => {
            let fix = "Make `git status` work in this folder, then try again.";
            fail(Code::Git, format!("the git repository cannot be read: {}", error.message()), fix)
        }
        _ => fail(
            Code::NoGit,
            "this needs git, and the project is not in a git repository",
            "Run `git init` at its root.",
        ),
    }
}

/// The checked-out branch, also before its first commit.
pub fn branch(repository: &Repository) -> Option<String> {
    target_of(repository, "HEAD", "refs/heads/")
}

fn target_of(repository: &Repository, reference: &str, prefix: &str) -> Option<String> {
    let reference = repository.find_reference(reference).ok()?;
    Some(reference.symbolic_target().ok()??.strip_prefix(prefix)?.to_owned())
}

pub fn branch_at(folder: &Path) -> Option<String> {
    branch(&open(folder).ok()?)
}

/// Each name that the default branch may have: without a remote, git has no record of which it is.
pub fn default_branches(repository: &Repository) -> Vec<String> {
    let configured = repository.config().and_then(|config| config.get_string("init.defaultBranch")).ok();
    let remote = target_of(repository, "refs/remotes/origin/HEAD", "refs/remotes/origin/");
    ["main", "master", "trunk"].map(str::to_owned).into_iter().chain(configured).chain(remote).collect()
}

pub fn is_default_branch(repository: &Repository, name: &str) -> bool {
    default_branches(repository).iter().any(|default| default == name)
}

pub fn user(folder: &Path) -> String {
    let config = open(folder).map_or_else(|_| git2::Config::open_default(), |repository| repository.config());
    config.and_then(|config| config.get_string("user.name")).unwrap_or_else(|_| "unknown".to_owned())
}

/// Commits of HEAD that `since` lacks, newest first, each as a short id and its subject.
pub fn commits_since(repository: &Repository, since: Option<&str>) -> Vec<String> {
    commits(repository, |walk| since.map_or(Ok(()), |id| walk.hide(repository.revparse_single(id)?.id())))
}

/// Commits that no remote has; none where the repository has no remote.
pub fn unpushed(repository: &Repository) -> Vec<String> {
    let has_remote = repository.branches(Some(BranchType::Remote)).is_ok_and(|mut found| found.next().is_some());
    if has_remote { commits(repository, |walk| walk.hide_glob("refs/remotes/*")) } else { Vec::new() }
}

fn commits(repository: &Repository, hide: impl Fn(&mut git2::Revwalk) -> Result<(), git2::Error>) -> Vec<String> {
    let Ok(mut walk) = repository.revwalk() else { return Vec::new() };
    if walk.push_head().and_then(|()| hide(&mut walk)).is_err() {
        return Vec::new();
    }
    let describe = |commit: git2::Commit| {
        format!(
            "{:.7} {}",
            commit.id().to_string(),
            String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default())
        )
    };
    walk.flatten().take(100).filter_map(|id| repository.find_commit(id).ok()).map(describe).collect()
}
