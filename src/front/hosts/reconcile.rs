//! Bringing files in line with what should be installed, without harming any of the user's.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::{
    artifacts::{Artifact, Artifacts, SettingsEntry},
    settings,
};
use crate::{
    base::files,
    formats::markdown::{block, imprint},
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Installed {
    File(String),
    Block(String),
    Entries(Vec<SettingsEntry>),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inventory {
    files: BTreeMap<String, Installed>,
    /// The user's files that held nothing yet, such as `{}`, to be put back rather than removed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    blank: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileAction {
    Created,
    Updated,
    Removed,
    Unchanged,
    /// It differs, and cannot be changed safely.
    Kept,
}

pub struct FileEdit {
    pub path: String,
    pub action: FileAction,
    pub content: String,
    pub reason: String,
}

fn trimmed(content: &str) -> String {
    content.replace("\r\n", "\n").trim().to_owned()
}

/// Reads a file that lies inside the root, links followed. Its byte order mark is given apart.
fn read_inside(root: &Path, path: &str) -> Result<(&'static str, Option<String>)> {
    let file = root.join(path);
    let nearest =
        file.ancestors().take_while(|path| path.starts_with(root)).find(|path| path.symlink_metadata().is_ok());
    let stays = |nearest| {
        fs::canonicalize(nearest)
            .ok()
            .zip(fs::canonicalize(root).ok())
            .is_some_and(|(real, root)| real.starts_with(root))
    };
    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) || !nearest.is_none_or(stays) {
        bail!("it leads outside the project");
    }
    let Some(bytes) = files::optional(fs::read(&file), &file)? else { return Ok(("", None)) };
    let source = String::from_utf8(bytes).ok().context("it is not UTF-8 text")?;
    Ok(source.strip_prefix('\u{feff}').map_or(("", Some(source.clone())), |rest| ("\u{feff}", Some(rest.to_owned()))))
}

/// A file's new content, and what is then ours in it.
fn reconcile(
    path: &str,
    source: &str,
    wanted: Option<&Artifact>,
    was: Option<&Installed>,
    force: bool,
) -> Result<(String, Option<Installed>)> {
    let imprint_of = |content: &str| imprint::of(path, &trimmed(content));
    let says_the_same = |present: &str, wanted: &str| imprint::fits(&imprint_of(wanted), &trimmed(present));
    let require_unedited = |present: Option<&str>, wanted: Option<&String>| {
        let known =
            was.and_then(
                |was| if let Installed::File(known) | Installed::Block(known) = was { Some(known) } else { None },
            );
        let is_ours = |present: &str| {
            known.is_some_and(|known| imprint::fits(known, &trimmed(present)))
                || wanted.is_some_and(|wanted| says_the_same(present, wanted))
        };
        if !force && present.is_some_and(|present| !present.is_empty() && !is_ours(present)) {
            bail!("it was edited; `--force` {} it", if wanted.is_some() { "replaces" } else { "removes" });
        }
        Ok(())
    };
    Ok(match (wanted, was) {
        (Some(Artifact::File(content)), _) => {
            require_unedited(Some(source), Some(content))?;
            (
                if says_the_same(source, content) { source } else { content }.to_owned(),
                Some(Installed::File(imprint_of(content))),
            )
        }
        (Some(Artifact::Block(content)), _) => {
            let present = block::content(source)?;
            require_unedited(present, Some(content))?;
            let is_current = present.is_some_and(|present| says_the_same(present, content));
            (
                if is_current { source.to_owned() } else { block::with(source, content)? },
                Some(Installed::Block(imprint_of(content))),
            )
        }
        (None, Some(Installed::File(_))) => require_unedited(Some(source), None).map(|()| (String::new(), None))?,
        (None, Some(Installed::Block(_))) => {
            require_unedited(block::content(source)?, None).and_then(|()| Ok((block::without(source)?, None)))?
        }
        _ => {
            let old = if let Some(Installed::Entries(old)) = was { &old[..] } else { &[] };
            let new = if let Some(Artifact::Entries(new)) = wanted { &new[..] } else { &[] };
            let (edited, ours) = settings::edit(path, source, old, new, force)?;
            (edited, (!ours.is_empty()).then_some(Installed::Entries(ours)))
        }
    })
}

/// The steps that bring the files in line, and what is installed after them.
pub fn plan(root: &Path, wanted: &Artifacts, installed: &Inventory, force: bool) -> (Vec<FileEdit>, Inventory) {
    let (mut steps, mut inventory) = (Vec::new(), Inventory::default());
    for path in wanted.keys().chain(installed.files.keys().filter(|path| !wanted.contains_key(*path))) {
        let (was, mut blank) = (installed.files.get(path), installed.blank.get(path).cloned());
        let planned = read_inside(root, path).and_then(|(mark, source)| {
            let (content, ours) = reconcile(path, source.as_deref().unwrap_or_default(), wanted.get(path), was, force)?;
            if was.is_none() {
                blank = source.clone().filter(|source| is_blank(source));
            }
            let content = if is_blank(&content) { source.as_ref().and(blank.clone()) } else { Some(content) };
            let action = match (&source, &content) {
                _ if source == content => FileAction::Unchanged,
                (None, _) => FileAction::Created,
                (_, None) => FileAction::Removed,
                _ => FileAction::Updated,
            };
            Ok((action, mark.to_owned() + &content.unwrap_or_default(), ours, String::new()))
        });
        let (action, content, ours, reason) =
            planned.unwrap_or_else(|error| (FileAction::Kept, String::new(), was.cloned(), format!("{error:#}")));
        inventory.blank.extend(blank.filter(|_| ours.is_some()).map(|blank| (path.clone(), blank)));
        inventory.files.extend(ours.map(|ours| (path.clone(), ours)));
        steps.push(FileEdit { path: path.clone(), action, content, reason });
    }
    (steps, inventory)
}

fn is_blank(content: &str) -> bool {
    content.chars().all(|c| c.is_whitespace() || "{}".contains(c))
}

pub fn carry_out(root: &Path, step: &FileEdit) -> Result<()> {
    let file = root.join(&step.path);
    match step.action {
        FileAction::Created | FileAction::Updated => files::save(&file, step.content.as_bytes()),
        FileAction::Removed => {
            files::optional(fs::remove_file(&file), &file)?;
            file.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(fs::remove_dir).ok();
            Ok(())
        }
        FileAction::Unchanged | FileAction::Kept => Ok(()),
    }
}
