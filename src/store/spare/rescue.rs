//! Putting back a change's events that were removed before any commit had them, and finding those that left with one.

use std::{
    collections::HashSet,
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;
use git2::{Oid, Repository};

use super::{keep, watch};
use crate::{
    base::{
        files::{self, Stamp},
        git,
        project::{JOURNAL, Project},
    },
    model::Event,
    store::{
        change::documents_in,
        journal::{self, Committed, Segment, lines, segment},
    },
};

#[derive(Default)]
pub struct Loss {
    pub change: String,
    /// How many events were put back, and the other files that were.
    pub restored: usize,
    pub files: Vec<String>,
    /// Files that were left to the stash, which could not be popped over them.
    pub stashed: Vec<String>,
    /// How many events are only in a commit that is no longer checked out, and its branch or id.
    pub left: Option<(usize, String)>,
}

/// Where a segment's events are, when the work tree has lost them.
enum Whereabouts {
    /// In the commit that is checked out, so their removal was meant.
    Head,
    Branch(String),
    Commit(Oid),
    Nowhere,
}

/// A segment of the spare.
struct Kept {
    segment: Segment,
    /// What a later segment can follow in it.
    links: Vec<String>,
    /// The ids of its events that the work tree lacks.
    missing: Vec<String>,
    whereabouts: Option<Whereabouts>,
}

pub(super) struct Rescue<'a> {
    project: &'a Project,
    repository: Option<&'a Repository>,
    record: Option<Committed<'a>>,
    shelf: &'a Path,
    folder: PathBuf,
    spare: PathBuf,
    loss: Loss,
}

impl<'a> Rescue<'a> {
    pub fn new(project: &'a Project, repository: Option<&'a Repository>, shelf: &'a Path, change: String) -> Self {
        let (folder, spare) = (project.change_folder(&change), shelf.join("changes").join(&change));
        let record = repository.and_then(|repository| Committed::of(repository, &folder));
        Self { project, repository, record, shelf, folder, spare, loss: Loss { change, ..Loss::default() } }
    }

    pub fn attempt(mut self) -> Result<Loss> {
        let size =
            |folder: &Path, segment: &Segment| Stamp::at(&folder.join(&segment.file)).map(|Stamp(bytes, _)| bytes);
        let segments = segment::all(&self.spare)?;
        if segments.iter().any(|segment| size(&self.folder, segment) != size(&self.spare, segment)) {
            self.events(segments)?;
        }
        if self.loss.restored > 0 {
            self.documents()?;
        }
        Ok(self.loss)
    }

    fn events(&mut self, segments: Vec<Segment>) -> Result<()> {
        let kept = self.survey(segments)?;
        // A change that went as a whole to another branch, or to another folder, is no loss.
        let is_elsewhere = |kept: &Kept| matches!(kept.whereabouts, None | Some(Whereabouts::Branch(_)));
        let is_here = |here: &Segment| here.is_first() || kept.iter().any(|kept| kept.segment.id == here.id);
        if !segment::all(&self.folder)?.iter().any(is_here) && (kept.iter().all(is_elsewhere) || self.was_renamed()?) {
            return Ok(fs::remove_dir_all(&self.spare)?);
        }
        let replayed = journal::replay(&self.folder, |_, _, _| ())?;
        let mut present: HashSet<_> = replayed.positions.into_iter().map(|position| position.change).collect();
        present.extend(replayed.applied.into_iter().map(|(segment, _)| segment.id));
        for Kept { segment, links, missing, whereabouts } in kept {
            let can_apply = segment.is_first() || present.contains(&segment.after);
            let place = match whereabouts {
                Some(Whereabouts::Branch(name)) => name,
                Some(Whereabouts::Commit(id)) => format!("{:.12}", id.to_string()),
                None | Some(Whereabouts::Nowhere) if can_apply => {
                    let is_there = links.iter().all(|link| present.contains(link));
                    if !missing.is_empty() && self.put_back(&segment, is_there)? {
                        self.loss.restored += missing.len();
                    }
                    present.extend(links);
                    continue;
                }
                // It stays in the spare, in case what it follows comes back.
                _ => continue,
            };
            self.loss.left = Some((missing.len() + self.loss.left.as_ref().map_or(0, |(count, _)| *count), place));
            // So it is said once.
            fs::remove_file(self.spare.join(segment.file))?;
        }
        Ok(())
    }

    fn was_renamed(&self) -> Result<bool> {
        let start = |folder: &Path| BufReader::new(fs::File::open(folder.join(JOURNAL)).ok()?).lines().next()?.ok();
        let (own, others) = (start(&self.spare), files::names_in(&self.project.path("changes"))?);
        Ok(own.is_some() && others.iter().any(|other| start(&self.project.change_folder(other)) == own))
    }

    fn survey(&self, segments: Vec<Segment>) -> Result<Vec<Kept>> {
        let (mut known, mut start, mut all) = (HashSet::new(), None, Vec::new());
        for segment in segment::all(&self.folder)? {
            lines::read(&self.folder.join(&segment.file), |entry, _| _ = known.insert(entry.id))?;
        }
        for segment in segments {
            let (file, mut missing) = (self.spare.join(&segment.file), Vec::new());
            let mut links = Vec::from_iter((!segment.is_first()).then(|| segment.id.clone()));
            lines::read(&file, |entry, _| {
                if segment.is_first() && matches!(entry.event, Event::Started(_)) {
                    links.push(segment::change_id(&entry.id));
                    start.get_or_insert(entry.id.clone());
                }
                missing.extend(known.insert(entry.id.clone()).then_some(entry.id));
            })?;
            let whereabouts = missing.last().map(|last| self.whereabouts(&file, last, start.as_ref().unwrap_or(last)));
            all.push(Kept { segment, links, missing, whereabouts });
        }
        Ok(all)
    }

    /// A commit that lacks the change's `start` has only picked the segment up by accident.
    fn whereabouts(&self, spare: &Path, event: &str, start: &str) -> Whereabouts {
        let Some((repository, record)) = self.repository.zip(self.record.as_ref()) else { return Whereabouts::Nowhere };
        let holds = |commit: &Oid| record.mentions(*commit, event) && record.mentions(*commit, start);
        if git::head(repository).is_some_and(|head| holds(&head)) {
            return Whereabouts::Head;
        }
        let written = fs::metadata(spare).and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        let branch =
            record.branches().into_iter().find(|(_, tip)| holds(tip)).map(|(name, _)| Whereabouts::Branch(name));
        let commit = || record.checked_out_since(written).into_iter().find(holds).map(Whereabouts::Commit);
        branch.or_else(commit).unwrap_or(Whereabouts::Nowhere)
    }

    /// Whether git has that file somewhere, and would refuse to write it over an untracked one.
    fn is_in_git(&self, file: &str) -> bool {
        self.record.as_ref().is_some_and(|record| {
            let tips = record.branches().into_iter().map(|(_, tip)| tip);
            record.stashed().into_iter().chain(tips).any(|commit| record.has(commit, file))
        })
    }

    fn put_back(&self, segment: &Segment, is_there: bool) -> Result<bool> {
        let (is_taken, is_in_git) = (self.folder.join(&segment.file).exists(), self.is_in_git(&segment.file));
        // Lines that are gone from a file which git never had were taken out by hand.
        if is_there && is_taken && !is_in_git {
            return Ok(false);
        }
        let file = if is_taken || is_in_git { segment.renamed().file } else { segment.file.clone() };
        files::save(&self.folder.join(file), &self.fullest(segment)?).map(|()| true)
    }

    /// An untracked file goes along with a switch, so it may have grown on another branch.
    fn fullest(&self, segment: &Segment) -> Result<Vec<u8>> {
        let own = fs::read(self.spare.join(&segment.file))?;
        let others = watch::spares(self.project, &self.loss.change)?
            .into_iter()
            .filter_map(|spare| fs::read(spare.join(&segment.file)).ok());
        Ok(others.filter(|other| other.starts_with(&own)).max_by_key(Vec::len).unwrap_or(own))
    }

    /// They went with the events. One that is gone while the journal is whole was removed on purpose.
    fn documents(&mut self) -> Result<()> {
        let (project, shelf) = (self.project, self.shelf);
        let settings = keep::settings(shelf).map(|file| (shelf.join(&file), project.path(&file)));
        let own = documents_in(&self.spare).into_iter().map(|file| (self.spare.join(&file), self.folder.join(&file)));
        let stashed = self.record.as_ref().map_or_default(Committed::stashed);
        let head = self.repository.and_then(git::head);
        for (spare, file) in own.chain(settings).filter(|(spare, file)| spare.exists() && !file.exists()) {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let record = self.repository.zip(file.parent()).and_then(|(git, folder)| Committed::of(git, folder));
            let is_in = |commit: &Oid| record.as_ref().is_some_and(|record| record.has(*commit, &name));
            if head.iter().any(is_in) {
                continue;
            }
            if stashed.iter().any(is_in) {
                self.loss.stashed.push(name);
            } else {
                keep::copy(&spare, &file)?;
                self.loss.files.push(name);
            }
        }
        Ok(())
    }
}
