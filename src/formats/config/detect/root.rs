//! A project's root, as detection looks at it.

use std::path::{Path, PathBuf};

use crate::base::{files, limits};

pub type Commands = Vec<(&'static str, String)>;

/// The way from the root to a file in it, or above it in its repository, where a monorepo keeps what packages share.
pub fn nearest(root: &Path, file: &str) -> Option<PathBuf> {
    let top = root.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let depth = root.ancestors().take(top + 1).position(|folder| folder.join(file).exists())?;
    Some(std::iter::repeat_n("..", depth).chain([file]).collect())
}

pub struct Root<'a>(pub &'a Path);

impl Root<'_> {
    pub fn has(&self, file: &str) -> bool {
        self.0.join(file).exists()
    }

    /// Whether it has the file, or shares it with the repository's other packages.
    pub fn shares(&self, file: &str) -> bool {
        nearest(self.0, file).is_some()
    }

    pub fn text(&self, file: &str) -> String {
        files::read(&self.0.join(file), limits::DOCUMENT).ok().flatten().unwrap_or_default()
    }

    /// The project's own wrapper script where it has one, else the installed program.
    pub fn launcher(&self, wrapper: &str, program: &str) -> String {
        let prefix = if cfg!(windows) || !self.has(wrapper) { "" } else { "./" };
        nearest(self.0, wrapper).map_or_else(|| program.to_owned(), |path| format!("{prefix}{}", path.display()))
    }
}
