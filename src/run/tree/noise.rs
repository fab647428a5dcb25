//! What is left out of a fingerprint even where no `.gitignore` says so: steprail's files, and tools' caches.

use std::path::Path;

use crate::base::project::FOLDER;

const NAMES: [&str; 15] = [
    FOLDER,
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".coverage",
    ".venv",
    "node_modules",
    ".nyc_output",
    ".gradle",
    ".DS_Store",
    // A host writes these for itself as the agent works.
    "settings.local.json",
    "CLAUDE.local.md",
    ".aider.chat.history.md",
];

/// Build folders have common names, so each counts only beside the manifest of the tool that fills it.
const BUILD_FOLDERS: [(&str, &str); 4] =
    [("Cargo.toml", "target"), ("pom.xml", "target"), ("build.gradle", "build"), ("build.gradle.kts", "build")];

#[derive(Debug)]
pub struct Noise {
    folders: Vec<String>,
}

impl Noise {
    pub fn of(root: &Path, prefix: &str) -> Self {
        let built = BUILD_FOLDERS.iter().filter(|(manifest, _)| root.join(manifest).exists());
        Self { folders: built.map(|(_, folder)| format!("{prefix}{folder}")).collect() }
    }

    /// Of what is left out, these are what a run depends on.
    pub fn is_installed(path: &str) -> bool {
        path.split('/').any(|part| [".venv", "node_modules"].contains(&part))
    }

    pub fn covers(&self, path: &str) -> bool {
        self.root_of(path).is_some()
    }

    /// The start of the path that is left out as a whole.
    pub fn root_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        let mut end = 0;
        path.split('/').find_map(|part| {
            let start = &path[..end + part.len()];
            end += part.len() + 1;
            (NAMES.contains(&part) || self.folders.iter().any(|folder| folder == start)).then_some(start)
        })
    }
}
