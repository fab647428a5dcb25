//! Carrying one work tree's edits into another, file by file, against the text that both began from.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use git2::{MergeFileInput, MergeFileOptions};

use crate::{
    base::{files, project::Project},
    formats::markdown::conflict,
    run::{
        copy::Content,
        tree::{
            WorkTree,
            version::{LINK, PLAIN},
        },
    },
};

const CHECKOUT: &str = "the checkout";
const TASK: &str = "this task";

/// One file on each side. Each is absent where there is no such file.
pub struct Sides {
    pub base: Option<Content>,
    pub checkout: Option<Content>,
    pub task: Option<Content>,
}

impl Sides {
    /// The file with both sides' edits. If they clash, it is the task's, with conflict markers where it is text.
    pub fn merged(&self) -> Result<Option<Content>, Option<Content>> {
        let Self { base, checkout, task } = self;
        if checkout == base || checkout == task {
            return Ok(task.clone());
        }
        if task == base {
            return Ok(checkout.clone());
        }
        let empty = Content { bytes: Vec::new(), mode: PLAIN };
        let is_text = |content: &&Content| content.mode != LINK && !content.bytes.contains(&0);
        let [Some(base), Some(checkout), Some(task)] =
            [base.as_ref().or(Some(&empty)), checkout.as_ref(), task.as_ref()].map(|side| side.filter(is_text))
        else {
            return Err(self.task.clone());
        };
        let mode = if task.mode == base.mode { checkout.mode } else { task.mode };
        let [base, checkout, task] = [base, checkout, task].map(|side| {
            let mut input = MergeFileInput::new();
            input.content(&side.bytes);
            input
        });
        let mut options = MergeFileOptions::new();
        let result = options.our_label(CHECKOUT).and_then(|options| options.their_label(TASK));
        let result = result.and_then(|options| git2::merge_file(&base, &checkout, &task, Some(options)));
        let result = result.map_err(|_| self.task.clone())?;
        let merged = |bytes: &[u8]| Some(Content { bytes: bytes.to_vec(), mode });
        if result.is_automergeable() {
            return Ok(merged(result.content()));
        }
        let text = str::from_utf8(result.content()).unwrap_or_default();
        let settled = merged(conflict::settled(text, &conflict::find(text)).as_bytes());
        if text.is_empty() || has_markers(settled.as_ref()) { Err(merged(result.content())) } else { Ok(settled) }
    }

    /// Whether the task's file still has markers from an earlier clash.
    pub fn is_unsettled(&self) -> bool {
        has_markers(self.task.as_ref())
    }

    pub fn added_in_checkout(&self) -> Vec<String> {
        let known: HashSet<_> = lines(self.base.as_ref()).into_iter().collect();
        lines(self.checkout.as_ref()).into_iter().filter(|line| !known.contains(line)).collect()
    }
}

fn has_markers(content: Option<&Content>) -> bool {
    let markers = [format!("<<<<<<< {CHECKOUT}"), format!(">>>>>>> {TASK}")];
    lines(content).iter().any(|line| markers.contains(line))
}

/// Those that are not blank, without their indentation.
pub fn lines(content: Option<&Content>) -> Vec<String> {
    let text = String::from_utf8_lossy(content.map_or(&[], |content| &content.bytes));
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

pub struct Destination {
    pub top: PathBuf,
    /// A folder on the same file system, in which nobody minds a stray file.
    pub scratch: PathBuf,
    pub is_synced: bool,
}

impl Destination {
    pub fn checkout(project: &Project) -> Result<Self> {
        Ok(Self { top: WorkTree::open(project)?.top, scratch: project.runtime("scratch"), is_synced: true })
    }

    pub fn read(&self, path: &str) -> Option<Content> {
        Content::on_disk(&self.top.join(path))
    }

    /// Each file is replaced in one go. Removals come first, as a folder may give way to a file.
    pub fn write<'a>(&self, all: impl IntoIterator<Item = (&'a str, &'a Option<Content>)>) -> Result<()> {
        let (removed, written): (Vec<_>, Vec<_>) = all.into_iter().partition(|(_, content)| content.is_none());
        for (path, content) in removed.into_iter().chain(written).filter(|(path, content)| self.read(path) != **content)
        {
            let file = self.top.join(path);
            let done =
                content.as_ref().map_or_else(|| self.remove(path), |it| it.put(&file, &self.scratch, self.is_synced));
            done.with_context(|| format!("cannot write {}", files::label(&file)))?;
        }
        Ok(())
    }

    fn remove(&self, path: &str) -> std::io::Result<()> {
        fs::remove_file(self.top.join(path))?;
        let mut folders = Path::new(path).ancestors().skip(1).filter(|folder| !folder.is_empty());
        folders.try_for_each(|folder| fs::remove_dir(self.top.join(folder))).ok();
        Ok(())
    }

    /// Makes these files as `content` has them, holding one at a time.
    pub fn mirror<'a>(
        &self,
        paths: impl Iterator<Item = &'a String>,
        content: impl Fn(&str) -> Option<Content>,
    ) -> Result<()> {
        let (absent, present): (Vec<_>, Vec<_>) = paths.partition(|path| content(path).is_none());
        absent.into_iter().chain(present).try_for_each(|path| self.write([(path.as_str(), &content(path))]))
    }
}
