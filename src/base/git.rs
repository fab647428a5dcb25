//! The enclosing git repository. git2 reads its objects and references. Whatever involves the index or the work tree
//! is the `git` program's job, since only that knows every layout and runs the user's filters.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use anyhow::Result;
use git2::{BranchType, ErrorCode, Oid, Repository};

use super::code::Code;
use crate::base::{problem::fail, text};

/// A git hook sets these for its own repository, and they must not follow a call into another.
const LOCAL_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];
const MAKE_IT_WORK: &str = "Make `git status` work in this folder, then try again.";
const TRUST_IT: &str = "If you trust its owner, add its folder to git's `safe.directory`.";

/// The top of the enclosing work tree, and its git folder. It costs next to nothing.
pub fn locate(folder: &Path) -> Option<(&Path, PathBuf)> {
    folder.ancestors().find_map(|top| {
        let own = top.join(".git");
        if fs::metadata(&own).ok()?.is_dir() {
            return Some((top, own));
        }
        Some((top, top.join(fs::read_to_string(own).ok()?.strip_prefix("gitdir:")?.trim())))
    })
}

pub fn open(folder: &Path) -> Result<Repository> {
    let Some((top, _)) = locate(folder) else {
        let message = "this needs git, and the project is not in a git repository";
        return fail(Code::NoGit, message, "Run `git init` at its root.");
    };
    Repository::open(top).or_else(|error| {
        let fix = if error.code() == ErrorCode::Owner { TRUST_IT } else { MAKE_IT_WORK };
        fail(Code::Git, format!("the git repository cannot be read: {}", error.message()), fix)
    })
}

/// Whether git gets a `safe.directory` by way of a variable. git2 reads none of those.
pub fn is_trust_given_in_environment() -> bool {
    const KEY: &str = "safe.directory";
    env::vars_os().any(|(name, value)| match name.to_str().and_then(|name| name.strip_prefix("GIT_CONFIG_")) {
        Some("GLOBAL" | "SYSTEM") => git2::Config::open(value.as_ref()).is_ok_and(|file| file.get_entry(KEY).is_ok()),
        Some(_) => value.to_string_lossy().to_ascii_lowercase().contains(KEY),
        None => false,
    })
}

pub fn program(folder: &Path) -> Command {
    let mut git = Command::new("git");
    for name in LOCAL_VARIABLES {
        git.env_remove(name);
    }
    git.current_dir(folder).env("GIT_OPTIONAL_LOCKS", "0");
    git
}

/// What it printed, however it ended.
pub fn attempt(git: &mut Command, input: &[u8]) -> Result<Output> {
    let mut child = match git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
        Ok(child) => child,
        Err(error) => return fail(Code::Git, format!("cannot run git: {error}"), "Put `git` on the PATH."),
    };
    let pipe = child.stdin.take().filter(|_| !input.is_empty());
    Ok(std::thread::scope(|scope| {
        if let Some(mut pipe) = pipe {
            scope.spawn(move || pipe.write_all(input));
        }
        child.wait_with_output()
    })?)
}

pub fn run(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let output = attempt(git, input)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let job = git.get_args().next().unwrap_or_default().display();
    let said = text::line(&String::from_utf8_lossy(&[output.stderr, output.stdout].concat()), 400);
    fail(Code::Git, format!("`git {job}` failed: {said}"), MAKE_IT_WORK)
}

pub fn id(repository: &Repository, digits: &str) -> Option<Oid> {
    Oid::from_str_ext(digits, repository.object_format()).ok()
}

pub fn blob_by_prefix<'r>(repository: &'r Repository, digits: &str) -> Option<git2::Blob<'r>> {
    repository.find_object_by_prefix(digits, None).ok()?.into_blob().ok()
}

pub fn head(repository: &Repository) -> Option<Oid> {
    repository.head().ok()?.target()
}

/// The checked-out branch, also before its first commit.
pub fn branch(repository: &Repository) -> Option<String> {
    target_of(repository, "HEAD", "refs/heads/")
}

fn target_of(repository: &Repository, reference: &str, prefix: &str) -> Option<String> {
    let reference = repository.find_reference(reference).ok()?;
    Some(reference.symbolic_target().ok()??.strip_prefix(prefix)?.to_owned())
}

/// The same, quickly enough for every call.
pub fn branch_at(folder: &Path) -> Option<String> {
    let head = fs::read_to_string(locate(folder)?.1.join("HEAD")).ok()?;
    match head.trim_end().strip_prefix("ref: refs/heads/")? {
        // The references are kept in a table.
        ".invalid" => branch(&open(folder).ok()?),
        name => Some(name.to_owned()),
    }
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

/// Those of the latest commits, merges aside.
pub fn subjects(repository: &Repository, most: usize) -> Vec<String> {
    let line = std::iter::successors(repository.head().and_then(|head| head.peel_to_commit()).ok(), |commit| {
        commit.parents().next_back()
    });
    let subject =
        |commit: git2::Commit| String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned();
    line.filter(|commit| commit.parent_count() < 2).take(most).map(subject).collect()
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

/// Whether the repository that the file lies in leaves it out.
pub fn ignores(file: &Path) -> bool {
    let asked = || open(file.parent()?).ok()?.is_path_ignored(file.strip_prefix(locate(file.parent()?)?.0).ok()?).ok();
    asked().unwrap_or(false)
}

/// Asking git2 for a reflog that is not there would create it.
pub fn reflog<'r>(repository: &'r Repository, reference: &str) -> Option<git2::Reflog<'r>> {
    repository.reference_has_log(reference).ok()?.then(|| repository.reflog(reference).ok())?
}

/// Whether the file is committed, and absent only because the checkout is sparse.
pub fn is_left_out(file: &Path) -> bool {
    let is_skipped = |top: &Path| {
        run(program(top).args(["ls-files", "-t", "--"]).arg(file), b"").is_ok_and(|said| said.starts_with(b"S "))
    };
    locate(file)
        .is_some_and(|(top, own)| own.join("info/sparse-checkout").exists() && !file.exists() && is_skipped(top))
}
