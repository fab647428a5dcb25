//! Bringing files in line with what should be installed, without harming any of the user's.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::{
    artifacts::{Artifact, Artifacts, Entry},
    block, settings,
};
use crate::{files, text};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Installed {
    File(String),
    Block(String),
    Entries(Vec<Entry>),
}

pub struct Step {
    pub path: String,
    /// `created`, `updated`, `removed`, `unchanged` or `kept`.
    pub action: &'static str,
    /// The new content; empty to remove the file.
    pub content: String,
    pub reason: String,
}

fn digest(content: &str) -> String {
    text::digest(content.replace("\r\n", "\n").trim())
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
    let require_unedited = |present: Option<&str>, wanted: Option<&String>| {
        let known =
            was.and_then(
                |was| if let Installed::File(known) | Installed::Block(known) = was { Some(known) } else { None },
            );
        let present = present.filter(|present| !present.is_empty()).map(digest);
        if !force && present.is_some() && present.as_ref() != known && present != wanted.map(|wanted| digest(wanted)) {
            bail!("it was edited; `--force` {} it", if wanted.is_some() { "replaces" } else { "removes" });
        }
        Ok(())
    };
    Ok(match (wanted, was) {
        (Some(Artifact::File(content)), _) => {
            require_unedited(Some(source), Some(content))?;
            (
                if digest(source) == digest(content) { source } else { content }.to_owned(),
                Some(Installed::File(digest(content))),
            )
        }
        (Some(Artifact::Block(content)), _) => {
            require_unedited(block::content(source)?, Some(content))?;
            (block::with(source, content)?, Some(Installed::Block(digest(content))))
        }
        (None, Some(Installed::File(_))) => require_unedited(Some(source), None).map(|()| (String::new(), None))?,
        (None, Some(Installed::Block(_))) => {
            require_unedited(block::content(source)?, None).and_then(|()| Ok((block::without(source)?, None)))?
        }
        _ => {
            let old = if let Some(Installed::Entries(old)) = was { &old[..] } else { &[] };
            let new = if let Some(Artifact::Entries(new)) = wanted { &new[..] } else { &[] };
            let (edited, ours) = settings::edit(path, source, old, new, force)?;
            let is_empty = edited.chars().all(|c| c.is_whitespace() || "{}".contains(c));
            (if is_empty { String::new() } else { edited }, (!ours.is_empty()).then_some(Installed::Entries(ours)))
        }
    })
}

/// The steps that bring the files in line, and what is installed after them.
pub fn plan(
    root: &Path,
    wanted: &Artifacts,
    installed: &BTreeMap<String, Installed>,
    force: bool,
) -> (Vec<Step>, BTreeMap<String, Installed>) {
    let (mut steps, mut files) = (Vec::new(), BTreeMap::new());
    for path in wanted.keys().chain(installed.keys().filter(|path| !wanted.contains_key(*path))) {
        let was = installed.get(path);
        let planned = read_inside(root, path).and_then(|(mark, source)| {
            let (content, ours) = reconcile(path, source.as_deref().unwrap_or_default(), wanted.get(path), was, force)?;
            let action = match source {
                source if source.as_deref().unwrap_or_default() == content => "unchanged",
                None => "created",
                Some(_) if content.is_empty() => "removed",
                Some(_) => "updated",
            };
            Ok((action, if content.is_empty() { content } else { [mark, &content].concat() }, ours, String::new()))
        });
        let (action, content, ours, reason) =
            planned.unwrap_or_else(|error| ("kept", String::new(), was.cloned(), format!("{error:#}")));
        files.extend(ours.map(|ours| (path.clone(), ours)));
        steps.push(Step { path: path.clone(), action, content, reason });
    }
    (steps, files)
}

pub fn carry_out(root: &Path, step: &Step) -> Result<()> {
    let file = root.join(&step.path);
    match step.action {
        "created" | "updated" => files::save(&file, step.content.as_bytes()),
        "removed" => {
            files::optional(fs::remove_file(&file), &file)?;
            file.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(fs::remove_dir).ok();
            Ok(())
        }
        _ => Ok(()),
    }
}
