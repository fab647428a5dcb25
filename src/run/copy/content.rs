//! One version of a file, to put into a copy.

use std::{fs, path::Path};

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

    /// A version of a file that was never committed, where this clone has kept it.
    pub fn remembered(work: &WorkTree, version: &str) -> Option<Self> {
        Some(Self { bytes: work.content(version)?, mode: version::mode(version) })
    }

    pub fn committed(commits: &Commits, path: &str) -> Option<Self> {
        commits.content(path).map(|(bytes, mode)| Self { bytes, mode })
    }
}
