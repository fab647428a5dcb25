//! A copy of the project, in which other trees than the user's are run. It is a git repository of its own, outside
//! the project, that borrows the project's objects.

mod content;
pub(super) mod furnish;
mod shelf;
pub(super) mod variables;

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use git2::{Index, IndexEntry, IndexTime, Oid, Repository, RepositoryInitOptions, Signature, Time};

pub use self::{content::Content, shelf::shelf};
use super::{
    Checkout, Ticker, job, results,
    tree::{self, Commits, Scan, WorkTree, version::SUBMODULE},
};
use crate::{
    base::{
        files::{self, Stamp},
        git,
        project::{Lock, Project},
    },
    formats::{
        config::{Purpose, TEST},
        stage::Library,
    },
    model::Tree,
    store::Workspace,
};

const LOCK: &str = "copy.lock";

/// Nothing may be written into the project's git folder, or started on the copy's behalf.
pub(super) const SETTINGS: [&str; 5] = [
    "core.splitIndex=false",
    "index.sparse=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

pub fn is_in_use(project: &Project) -> bool {
    project.try_lock(LOCK).is_ok_and(|lock| lock.is_none())
}

pub struct TreeCopy<'w> {
    original: &'w Workspace,
    pub workspace: Workspace,
    repository: Repository,
    top: PathBuf,
    /// The git folder whose filters and sparse patterns say how files are written.
    ruled_by: PathBuf,
    base: Oid,
    /// The commit that is in place, and the mark of the last run before that.
    shown: Cell<Option<(Oid, Option<Stamp>)>>,
    variables: Vec<(String, String)>,
    _lock: Lock,
}

impl<'w> TreeCopy<'w> {
    /// There is one for a project, and one call uses it at a time. Its trees all grow from the commits of `old`.
    pub fn open(original: &'w Workspace, work: &WorkTree, old: &Tree) -> Result<Self> {
        let (lock, shelf) = (original.project.lock_named(LOCK)?, shelf(&original.project)?);
        let top = shelf.join("copy").join(work.top.file_name().unwrap_or("project".as_ref()));
        let project = original.project.copied_to(top.join(&work.prefix), shelf.join("copy-runtime"));
        let workspace = Workspace {
            library: Library::new(&project, original.config.language),
            project,
            config: original.config.clone(),
            observer: original.observer.clone(),
            worker: None,
            variables: original.variables.clone(),
        };
        // A call that was cut off may have left a run going in there.
        job::wait_for(&workspace, TEST, None, &mut Ticker::new(original, TEST))?;
        let repository = borrowing(&top, work)?;
        let base = joined(&repository, &work.committed(old)?, old)?;
        let ruled_by = work.repository.as_ref().unwrap_or(&repository).path().to_owned();
        let variables = variables::of(original, work, &top, &shelf.join("target"))?;
        Ok(Self {
            original,
            workspace,
            repository,
            top,
            ruled_by,
            base,
            shown: Cell::default(),
            variables,
            _lock: lock,
        })
    }

    /// The base with these files put in or taken out, as a commit of the copy's.
    pub fn commit<'a>(&self, files: impl IntoIterator<Item = (&'a str, Option<&'a Content>)>) -> Result<Oid> {
        let (base, mut index) =
            (self.repository.find_commit(self.base)?, Index::new_ext(self.repository.object_format())?);
        index.read_tree(&base.tree()?)?;
        for (path, content) in files {
            match content {
                Some(content) => index.add(&entry(path, self.repository.blob(&content.bytes)?, content.mode))?,
                None => index.remove_path(Path::new(path))?,
            }
        }
        commit(&self.repository, &mut index, Some(&base))
    }

    /// Brings in what git ignores, beside the tree that it belongs to. A project that prepares its copies needs none.
    pub fn furnish(&self, work: &WorkTree, scan: &Scan, present: Oid) -> Result<()> {
        let is_prepared = self.original.config.command_for(Purpose::Prepare).is_some();
        let furnishing = furnish::Furnishing::of(work, scan, &self.top, is_prepared);
        files::replace(&self.top.join(".git/info/exclude"), furnishing.ignore_rules().as_bytes())?;
        furnishing.renew(&self.original.project, &self.workspace.project, || self.show(present).map(drop))
    }

    /// Puts that commit's files in place. Only those that differ are written, so builds stay incremental.
    pub fn show(&self, commit: Oid) -> Result<Checkout<'_>> {
        let (own, shown) = (self.repository.path(), Some((commit, job::last_mark(&self.workspace.project))));
        if self.shown.replace(None) == shown {
            self.shown.set(shown);
            return Ok(self.show_as_it_is());
        }
        let mut write = git::program(&self.top);
        write.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args([
            "read-tree",
            "--reset",
            "-u",
            &commit.to_string(),
        ]);
        write.env("GIT_DIR", &self.ruled_by).env("GIT_WORK_TREE", &self.top).env("GIT_INDEX_FILE", own.join("index"));
        git::run(write.env("GIT_OBJECT_DIRECTORY", own.join("objects")), b"")?;
        self.repository.set_head_detached(commit)?;
        git::run(git::program(&self.top).args(["clean", "-ffdq"]), b"")?;
        fs::create_dir_all(&self.workspace.project.root)?;
        self.shown.set(shown);
        Ok(self.show_as_it_is())
    }

    /// For when its results turn out to depend on more than its own files.
    pub fn forget_results(&self) {
        results::forget(&self.workspace.project);
    }

    pub fn show_as_it_is(&self) -> Checkout<'_> {
        Checkout::of_copy(&self.workspace, self.variables.clone())
    }
}

/// The copy's `.git` is made anew each time, so that nothing depends on what an earlier call or a clean-up left of it.
/// Only its index stays, so that files which are in place are not written again.
fn borrowing(top: &Path, work: &WorkTree) -> Result<Repository> {
    let (own, (_, first)) = (top.join(".git"), work.repositories().next().context("there is no repository")?);
    let is_index_sound = Index::open_ext(&own.join("index"), first.object_format()).is_ok();
    for name in files::names_in(&own)?.into_iter().filter(|name| name != "index" || !is_index_sound) {
        furnish::remove(&own.join(name));
    }
    Repository::init_opts(
        top,
        RepositoryInitOptions::new().external_template(false).object_format(first.object_format()),
    )
    .with_context(|| format!("cannot create {}", files::label(top)))?;
    let objects = work.repositories().map(|(_, theirs)| files::slashed(&theirs.commondir().join("objects")) + "\n");
    files::replace(&own.join("objects/info/alternates"), objects.collect::<String>().as_bytes())?;
    fs::copy(first.commondir().join("shallow"), own.join("shallow")).ok();
    Ok(Repository::open(top)?)
}

/// One commit with the files of all the repositories.
fn joined(copy: &Repository, commits: &Commits, old: &Tree) -> Result<Oid> {
    let head = old.head.as_ref().and_then(|head| copy.find_commit(git::id(copy, head)?).ok());
    if let (Some(head), [_]) = (&head, &commits.0[..]) {
        return Ok(head.id());
    }
    let (mut index, mut entries) = (Index::new_ext(copy.object_format())?, Vec::new());
    for (folder, files) in commits.0.iter().filter_map(|part| Some((part.folder, part.files.as_ref()?))) {
        tree::walk(files, folder, &mut |path, id, mode| entries.push(entry(&path, id, mode)))?;
    }
    entries.iter().filter(|entry| entry.mode != SUBMODULE).try_for_each(|entry| index.add(entry))?;
    commit(copy, &mut index, head.as_ref())
}

fn commit(copy: &Repository, index: &mut Index, parent: Option<&git2::Commit>) -> Result<Oid> {
    let tree = copy.find_tree(index.write_tree_to(copy)?)?;
    let author =
        Signature::new("steprail", "steprail", &Time::new(parent.map_or(0, |parent| parent.time().seconds()), 0))?;
    Ok(copy.commit(None, &author, &author, "A tree to test", &tree, parent.as_slice())?)
}

fn entry(path: &str, id: Oid, mode: u32) -> IndexEntry {
    let (ctime, mtime, path) = (IndexTime::new(0, 0), IndexTime::new(0, 0), path.as_bytes().to_vec());
    IndexEntry {
        ctime,
        mtime,
        dev: 0,
        ino: 0,
        mode,
        uid: 0,
        gid: 0,
        file_size: 0,
        id,
        flags: 0,
        flags_extended: 0,
        path,
    }
}
