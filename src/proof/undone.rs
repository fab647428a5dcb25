//! Noticing that checked work was discarded. It takes no scan, and reads only files that have their old size.

use std::fs;

use git2::{ObjectFormat, ObjectType, Oid};

use crate::{model::EditedFile, run::tree::version, store::Change};

/// The edited files that are back as the old tree had them.
pub fn files<'c>(change: &'c Change) -> Vec<&'c String> {
    let is_undone = |file: &&EditedFile| {
        let path = change.workspace.project.root.join(&file.path);
        let Ok(found) = fs::symlink_metadata(&path) else { return file.before.is_empty() };
        let is_old = |format| {
            Oid::hash_file_ext(ObjectType::Blob, &path, format)
                .is_ok_and(|id| version::of(id, version::mode(&file.before)) == file.before)
        };
        let has_old_content = || [ObjectFormat::Sha1, ObjectFormat::Sha256].into_iter().any(is_old);
        file.added + file.removed > 0 && found.len() == file.bytes_before && has_old_content()
    };
    change.state.proof.edits.files.iter().filter(is_undone).map(|file| &file.path).collect()
}

pub fn is_whole(change: &Change) -> bool {
    let undone = files(change);
    !undone.is_empty() && undone.len() == change.state.proof.edits.files.len()
}
