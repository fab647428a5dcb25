//! The repositories of a project whose own folder is in none.

use std::path::Path;

use walkdir::WalkDir;

use super::noise::Noise;
use crate::base::files;

const DEPTH: usize = 3;

#[derive(Default)]
pub struct Members {
    pub repositories: Vec<String>,
    /// The topmost paths that are in none of them.
    pub loose: Vec<String>,
}

impl Members {
    pub fn of(root: &Path, noise: &Noise) -> Self {
        let (mut members, mut others) = (Self::default(), Vec::new());
        let mut entries = WalkDir::new(root).min_depth(1).max_depth(DEPTH).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let path = files::slashed(entry.path().strip_prefix(root).unwrap_or(entry.path()));
            let is_folder = entry.file_type().is_dir();
            let is_left_out = noise.covers(&path) || entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_repository = is_folder && !is_left_out && entry.path().join(".git").exists();
            if is_folder && (is_left_out || is_repository) {
                entries.skip_current_dir();
            }
            if is_repository { &mut members.repositories } else { &mut others }.push(path);
        }
        let holds_one = |folder: &Path| members.repositories.iter().any(|path| Path::new(path).starts_with(folder));
        others.retain(|path| !holds_one(Path::new(path)) && Path::new(path).parent().is_some_and(holds_one));
        Self { loose: others, ..members }
    }
}
