//! A copy of the project, in which other trees than the user's are run. It is a git repository of its own, outside
//! the project, that borrows the project's objects.

mod furnish;
mod shelf;
mod variables;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use git2::{Index, IndexEntry, IndexTime, Oid, Repository, Signature, Time, build::CheckoutBuilder};

pub use self::shelf::shelf;
use super::{
    Checkout, Ticker, job, results,
    tree::{SUBMODULE, Scan, WorkTree},
};
use crate::{
    base::{files, project::Lock},
    formats::{
        config::{Purpose, TEST},
        stage::Library,
    },
    store::Workspace,
};

/// One version of a file.
#[derive(Clone, PartialEq, Eq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub mode: u32,
}

impl Content {
    pub fn on_disk(file: &Path) -> Result<Option<Self>> {
        let Some(metadata) = fs::symlink_metadata(file).ok().filter(|found| !found.is_dir()) else { return Ok(None) };
        if metadata.is_symlink() {
            return Ok(Some(Self { bytes: files::slashed(&fs::read_link(file)?).into_bytes(), mode: 0o120_000 }));
        }
        #[cfg(unix)]
        let is_executable = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0;
        #[cfg(not(unix))]
        let is_executable = false;
        let bytes = fs::read(file).with_context(|| format!("cannot read {}", files::label(file)))?;
        Ok(Some(Self { bytes, mode: if is_executable { 0o100_755 } else { 0o100_644 } }))
    }

    /// A version of a file that was never committed, where this clone has kept it.
    pub fn remembered(work: &WorkTree, version: &str) -> Option<Self> {
        Some(Self { bytes: work.content(version)?, mode: if version.ends_with('x') { 0o100_755 } else { 0o100_644 } })
    }

    pub fn committed(repository: &Repository, tree: &git2::Tree, path: &str) -> Option<Self> {
        let entry = tree.get_path(Path::new(path)).ok()?;
        let bytes = repository.find_blob(entry.id()).ok()?.content().to_vec();
        Some(Self { bytes, mode: entry.filemode().cast_unsigned() })
    }
}

pub struct TreeCopy<'w> {
    original: &'w Workspace,
    pub workspace: Workspace,
    repository: Repository,
    top: PathBuf,
    base: Oid,
    variables: Vec<(String, String)>,
    _lock: Lock,
}

impl<'w> TreeCopy<'w> {
    /// There is one for a project, and one call uses it at a time. Its trees all grow from the commit `base`, if there is one.
    pub fn open(original: &'w Workspace, work: &WorkTree, base: Option<Oid>) -> Result<Self> {
        let (lock, shelf) = (original.project.lock_named("copy.lock")?, shelf(&original.project)?);
        let top = shelf.join("copy").join(work.top.file_name().unwrap_or("project".as_ref()));
        let project = original.project.copied_to(top.join(&work.prefix), shelf.join("copy-runtime"));
        let workspace = Workspace {
            library: Library::new(&project, original.config.language),
            project,
            config: original.config.clone(),
            observer: original.observer.clone(),
            worker: None,
        };
        // A call that was cut off may have left a run going in there.
        job::wait_for(&workspace, TEST, None, &mut Ticker::new(original, TEST))?;
        let repository = borrowing(&top, work)?;
        let base = base.map_or_else(|| empty_commit(&repository), Ok)?;
        // With no commit to start from, a checkout would write every file again.
        repository.set_head_detached(base)?;
        let variables = variables::of(work, &top, &shelf)?;
        Ok(Self { original, workspace, repository, top, base, variables, _lock: lock })
    }

    /// The base with these files put in or taken out, as a commit of the copy's.
    pub fn commit<'a>(&self, files: impl IntoIterator<Item = (&'a str, Option<&'a Content>)>) -> Result<Oid> {
        let (base, mut index) = (self.repository.find_commit(self.base)?, Index::new()?);
        index.read_tree(&base.tree()?)?;
        // Submodules come with what git ignores, as they are now.
        let submodules: Vec<_> = index.iter().filter(|entry| entry.mode == SUBMODULE).map(|entry| entry.path).collect();
        for path in submodules {
            index.remove(Path::new(&*String::from_utf8_lossy(&path)), 0)?;
        }
        for (path, content) in files {
            match content {
                Some(content) => index.add(&entry(path, self.repository.blob(&content.bytes)?, content.mode))?,
                None => index.remove_path(Path::new(path))?,
            }
        }
        let tree = self.repository.find_tree(index.write_tree_to(&self.repository)?)?;
        let author = Signature::new("steprail", "steprail", &Time::new(base.time().seconds(), 0))?;
        Ok(self.repository.commit(None, &author, &author, "A tree to test", &tree, &[&base])?)
    }

    /// Brings in what git ignores, beside the tree that it belongs to. A project that prepares its copies needs none.
    pub fn furnish(&self, work: &WorkTree, scan: &Scan, present: Oid) -> Result<()> {
        let is_prepared = self.original.config.command_for(Purpose::Prepare).is_some();
        let furnishing = furnish::Furnishing::of(work, scan, &self.top, is_prepared)?;
        furnishing.renew(&self.original.project, &self.workspace.project, || self.show(present).map(drop))
    }

    /// Puts that commit's files in place. Only those that differ are written, so builds stay incremental.
    pub fn show(&self, commit: Oid) -> Result<Checkout<'_>> {
        let mut options = CheckoutBuilder::new();
        let object = self.repository.find_object(commit, None)?;
        self.repository.checkout_tree(&object, Some(options.force().remove_untracked(true)))?;
        self.repository.set_head_detached(commit)?;
        fs::create_dir_all(&self.workspace.project.root)?;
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
fn borrowing(top: &Path, work: &WorkTree) -> Result<Repository> {
    let (own, theirs) = (top.join(".git"), work.repository.commondir());
    for stale in ["objects", "HEAD", "index.lock", "HEAD.lock", "config.lock", "shallow"].map(|name| own.join(name)) {
        furnish::remove(&stale);
    }
    Repository::init(top).with_context(|| format!("cannot create {}", files::label(top)))?;
    files::replace(&own.join("objects/info/alternates"), files::slashed(&theirs.join("objects")).as_bytes())?;
    fs::copy(theirs.join("shallow"), own.join("shallow")).ok();
    Ok(Repository::open(top)?)
}

fn empty_commit(repository: &Repository) -> Result<Oid> {
    let tree = repository.find_tree(repository.treebuilder(None)?.write()?)?;
    let author = Signature::new("steprail", "steprail", &Time::new(0, 0))?;
    Ok(repository.commit(None, &author, &author, "No file yet", &tree, &[])?)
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
