//! Where a project's files are.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{code::Code, invocation::Invocation, phrase::say};
use crate::base::{files, git, name, problem::fail};

pub const FOLDER: &str = ".steprail";
pub const JOURNAL: &str = "journal.jsonl";
/// The folder beside it, in which the journal goes on once git has stored that file.
pub const SEGMENTS: &str = "journal";

/// Lets git keep both sides' events when two branches each start a change of one name.
const ATTRIBUTES: &str = "journal.jsonl merge=union text eol=lf\n";

#[derive(Debug, Clone)]
pub struct Project {
    /// The folder that holds `.steprail/`, or that will once something is started.
    pub root: PathBuf,
    pub exists: bool,
    /// How many folders below the root the caller stands.
    depth: usize,
    pub away: Option<Away>,
}

/// Where the runtime files lie, when that is outside the project.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Away {
    runtime: PathBuf,
    /// A copy shares its original's locks, so that their suites never run at once.
    locks: PathBuf,
}

/// An exclusive OS lock, released on drop or when the process ends.
pub struct Lock {
    _file: File,
}

impl Project {
    /// The nearest project upward from `folder`, never above the enclosing git work tree.
    pub fn locate(folder: &Path) -> Self {
        for (depth, root) in folder.ancestors().enumerate() {
            let exists = root.join(FOLDER).is_dir();
            if exists || root.join(".git").exists() {
                return Self { root: root.to_owned(), exists, depth, away: None };
            }
        }
        Self::new_at(folder, 0)
    }

    /// A project of its own in a folder that the caller stands in, or that many folders below.
    pub fn new_at(root: &Path, depth: usize) -> Self {
        Self { root: root.to_owned(), exists: false, depth, away: None }
    }

    /// A call that names its change also finds it from within a repository that is inside its project.
    pub fn holding(self, change: Option<&str>) -> Self {
        let Some(change) = change.filter(|_| !self.exists) else { return self };
        let holds = |(_, root): &(usize, &Path)| root.join(FOLDER).join("changes").join(change).is_dir();
        let outer = self.root.ancestors().enumerate().find(holds);
        outer.map(|(up, root)| Self { depth: self.depth + up, ..Self::at(root.to_owned(), None) }).unwrap_or(self)
    }

    /// The project whose root this is, for a process that another has told so.
    pub fn at(root: PathBuf, away: Option<Away>) -> Self {
        Self { root, exists: true, depth: 0, away }
    }

    pub fn kept_in(&self, runtime: PathBuf) -> Self {
        Self { away: Some(Away { locks: runtime.clone(), runtime }), ..self.clone() }
    }

    pub fn copied_to(&self, root: PathBuf, runtime: PathBuf) -> Self {
        Self::at(root, Some(Away { locks: self.lock_path(""), runtime }))
    }

    fn lock_path(&self, name: &str) -> PathBuf {
        self.away.as_ref().map_or_else(|| self.runtime(name), |away| away.locks.join(name))
    }

    pub fn name(&self) -> String {
        self.root.file_name().map_or_else(|| "project".to_owned(), |name| name.to_string_lossy().into_owned())
    }

    pub fn path(&self, inside: impl AsRef<Path>) -> PathBuf {
        self.root.join(FOLDER).join(inside)
    }

    pub fn runtime(&self, inside: impl AsRef<Path>) -> PathBuf {
        self.away.as_ref().map_or_else(|| self.path(".runtime"), |away| away.runtime.clone()).join(inside)
    }

    pub fn change_folder(&self, change: &str) -> PathBuf {
        self.path("changes").join(change)
    }

    /// The name of the change that a typed one means.
    pub fn change_named(&self, typed: &str) -> String {
        name::among(typed, || files::names_in(&self.path("changes")).unwrap_or_default())
    }

    /// A path in the project as the caller would type it.
    pub fn shown(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.root);
        relative.map_or_else(|_| files::slashed(path), |relative| "../".repeat(self.depth) + &files::slashed(relative))
    }

    /// The root's path from the top of the work tree.
    pub fn place_in(&self, repository: &git2::Repository) -> Option<PathBuf> {
        let [root, top] = [&self.root, repository.workdir()?].map(|folder| fs::canonicalize(folder).ok());
        Some(root?.strip_prefix(top?).ok()?.to_owned())
    }

    /// The file that a path names, provided that it stays in the project once links are followed.
    pub fn contained(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let path = fs::canonicalize(self.root.join(path)).ok()?;
        (path.starts_with(fs::canonicalize(&self.root).ok()?) && path.is_file()).then_some(path)
    }

    /// The path from the root of a file that the caller typed, if it is one of the project's.
    pub fn file_named(&self, typed: &str) -> Option<String> {
        let file = self.contained(std::path::absolute(typed).ok()?)?;
        Some(files::slashed(file.strip_prefix(fs::canonicalize(&self.root).ok()?).ok()?))
    }

    /// Makes the project's folder, where it is missing. The lock is still held, for `config::set_up` to add the settings.
    pub fn create(&self) -> Result<(Self, Lock)> {
        if ["config.toml", ".gitattributes"].iter().any(|file| git::is_left_out(&self.path(file))) {
            let fix = format!("Run `git sparse-checkout add {}`.", self.shown(&self.root.join(FOLDER)));
            return fail(Code::Git, format!("this sparse checkout leaves out the project's {FOLDER} folder"), fix);
        }
        let folder = self.path("changes");
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", files::label(&folder)))?;
        let project = Self { exists: true, ..self.clone() };
        let lock = project.lock()?;
        if !self.path(".gitattributes").exists() {
            files::save(&self.path(".gitattributes"), ATTRIBUTES.as_bytes())?;
        }
        Ok((project, lock))
    }

    /// Guards every read-decide-write of journals and cursors.
    pub fn lock(&self) -> Result<Lock> {
        self.lock_named("lock")
    }

    /// Makes sure that the runtime folder exists and ignores itself in git.
    pub fn prepare_runtime(&self) -> Result<()> {
        let ignore = self.runtime(".gitignore");
        match (self.exists || self.away.is_some(), ignore.exists()) {
            (false, _) => no_change(),
            (true, false) => files::replace(&ignore, b"*\n"),
            (true, true) => Ok(()),
        }
    }

    pub fn lock_named(&self, name: &str) -> Result<Lock> {
        let file = self.lock_file(name)?;
        file.lock().with_context(|| format!("cannot lock {}", files::label(&self.lock_path(name))))?;
        Ok(Lock { _file: file })
    }

    /// The lock, unless another process holds it.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(Lock { _file: file }))?),
        }
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        self.prepare_runtime()?;
        let path = self.lock_path(name);
        let file = File::options().create(true).truncate(false).write(true).open(&path);
        file.with_context(|| format!("cannot lock {}", files::label(&path)))
    }
}

pub fn no_change<T>() -> Result<T> {
    fail(
        Code::NoChange,
        "no change has been started here",
        say!("Start one: `{0}`", Invocation::start().flag("goal").blank("goal")),
    )
}
