//! One version of a file, to put into a copy.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use super::furnish;

use crate::{
    base::files,
    run::tree::{
        Commits, WorkTree,
        version::{self, EXECUTABLE, LINK, PLAIN},
    },
};

#[derive(Clone, PartialEq, Eq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub mode: u32,
}

impl Content {
    /// A file that cannot be read is none, as no test can read it either.
    pub fn on_disk(file: &Path) -> Option<Self> {
        let found = fs::symlink_metadata(file).ok()?;
        if found.is_symlink() {
            return Some(Self { bytes: files::slashed(&fs::read_link(file).ok()?).into_bytes(), mode: LINK });
        }
        let bytes = found.is_file().then(|| fs::read(file).ok())??;
        Some(Self { bytes, mode: if files::is_executable(&found) { EXECUTABLE } else { PLAIN } })
    }

    /// Puts it in place in one go, by way of `scratch`, which is on the same file system. A file keeps its permissions.
    pub fn put(&self, file: &Path, scratch: &Path, is_synced: bool) -> io::Result<()> {
        file.parent().into_iter().chain([scratch]).try_for_each(fs::create_dir_all)?;
        let make = |path: &Path| {
            if self.mode == LINK {
                return furnish::link(&files::path_of(&self.bytes), path);
            }
            let mut new = File::create_new(path)?;
            new.write_all(&self.bytes)?;
            let like =
                fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file).map_or_else(|| new.metadata(), Ok)?;
            new.set_permissions(files::with_execution(&like, self.mode == EXECUTABLE))?;
            if is_synced { new.sync_all() } else { Ok(()) }
        };
        tempfile::Builder::new().make_in(scratch, make)?.persist(file)?;
        file.parent().filter(|_| is_synced).map_or(Ok(()), files::sync_folder)
    }

    /// A version of a file that was never committed, where this clone has kept it.
    pub fn remembered(work: &WorkTree, version: &str) -> Option<Self> {
        Some(Self { bytes: work.content(version)?, mode: version::mode(version) })
    }

    pub fn committed(commits: &Commits, path: &str) -> Option<Self> {
        commits.content(path).map(|(bytes, mode)| Self { bytes, mode })
    }
}
