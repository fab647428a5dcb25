//! Putting capabilities on disk, all of them or none, in the encoding that each was saved in.

use std::{fs, path::Path};

use anyhow::Result;

use crate::{
    base::{
        files, text,
        together::{self, Replacement},
    },
    formats::spec::{LINKS, Links, SpecFile, SpecFolder},
};

pub struct Revision<'a> {
    pub capability: &'a str,
    /// Absent where only the links change.
    pub file: Option<&'a SpecFile>,
    pub links: &'a Links,
}

/// Only the files that would differ. A capability with nothing left in it is removed, as `OpenSpec` takes no such file.
pub fn replacements(folder: &SpecFolder, revisions: &[Revision]) -> Result<Vec<Replacement>> {
    let mut all = Vec::new();
    for Revision { capability, file, links } in revisions {
        let file =
            file.map(|file| (folder.file(capability), if file.is_spent() { String::new() } else { file.to_string() }));
        for (path, text) in file.into_iter().chain([(folder.links_file(capability), links.to_string())]) {
            let saved = files::optional(fs::read(&path), &path)?;
            let content = (!text.is_empty()).then(|| text::encoded_like(saved.as_deref().unwrap_or_default(), &text));
            all.extend((content != saved).then_some((path, content)));
        }
    }
    Ok(all)
}

/// `spare` is a path that nothing else uses, on the same file system.
pub fn save(folder: &SpecFolder, all: &[Replacement], spare: &Path) -> Result<()> {
    together::replace(all, spare)?;
    let attributes = folder.0.join(".gitattributes");
    if !attributes.exists() && all.iter().any(|(path, content)| path.ends_with(LINKS) && content.is_some()) {
        files::save(&attributes, format!("{LINKS} merge=union text eol=lf\n").as_bytes())?;
    }
    Ok(())
}
