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
    [("Cargo.toml", "target/"), ("pom.xml", "target/"), ("build.gradle", "build/"), ("build.gradle.kts", "build/")];

#[derive(Default)]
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
        path.split('/').any(|part| NAMES.contains(&part)) || self.folders.iter().any(|folder| path.starts_with(folder))
    }

    /// The same, as ignore rules, so that a scan does not descend into them.
    pub fn rules(&self) -> String {
        let folders = self.folders.iter().map(|folder| format!("/{folder}"));
        NAMES.iter().map(|name| (*name).to_owned()).chain(folders).collect::<Vec<_>>().join("\n")
    }
}
