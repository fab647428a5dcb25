//! Putting back the events that git removed before any commit had them, and telling of those that left with one.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::Result;
use git2::{Oid, Repository};

use super::{
    keep,
    watch::{Watch, shelf},
};
use crate::{
    base::{
        branches,
        files::{self, Stamp},
        git,
        project::{Lock, Project},
    },
    model::Event,
    store::journal::{self, Committed, Segment, lines, segment},
};

/// How long the spare of a change outlasts its last event.
const KEPT: Duration = Duration::from_hours(24 * 90);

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

pub fn is_due(project: &Project) -> bool {
    project.exists && Watch::load(project).value.is_some_and(|watch| !watch.is_quiet(project))
}

pub fn restore(project: &Project, _held: &Lock) -> Result<Vec<Loss>> {
    let (branch, repository) = (git::branch_at(&project.root), git::open(&project.root).ok());
    let (own, mut losses) = (shelf(project, branch.as_deref()), Vec::new());
    drop_old(project)?;
    if let Some((parent, made)) = repository.as_ref().zip(branch).and_then(|(git, own)| branches::made_from(git, &own))
    {
        inherit(project, &shelf(project, Some(&parent)), &own, made)?;
    }
    for change in files::names_in(&own.join("changes"))? {
        let (folder, spare) = (project.change_folder(&change), own.join("changes").join(&change));
        let record = repository.as_ref().and_then(|repository| Committed::of(repository, &folder));
        let mut rescue =
            Rescue { repository: repository.as_ref(), record, folder, spare, loss: Loss { change, ..Loss::default() } };
        // A damaged journal is for `doctor` to name.
        if rescue.events().is_ok() && rescue.loss.restored > 0 {
            rescue.documents(project, &own)?;
        }
        losses.extend(Some(rescue.loss).filter(|loss| loss.restored > 0 || loss.left.is_some()));
    }
    let mut watch = Watch::load(project);
    let renewed = watch.value.unwrap_or_default().renewed(project, None);
    watch.value = Some(losses.iter().fold(renewed, |watch, loss| watch.renewed(project, Some(&loss.change))));
    watch.store();
    Ok(losses)
}

fn last_written(spare: &Path) -> Option<SystemTime> {
    fs::metadata(spare.join(segment::all(spare).ok()?.pop()?.file)).ok()?.modified().ok()
}

/// Looked for once a day.
fn drop_old(project: &Project) -> Result<()> {
    let (all, is_older) = (project.runtime("spare"), |time: Option<SystemTime>, age| {
        time.is_none_or(|time| time.elapsed().is_ok_and(|found| found > age))
    });
    if !is_older(fs::metadata(all.join("swept")).and_then(|mark| mark.modified()).ok(), Duration::from_hours(24)) {
        return Ok(());
    }
    for shelf in files::names_in(&all)?.into_iter().map(|branch| all.join(branch)).filter(|shelf| shelf.is_dir()) {
        let spares =
            files::names_in(&shelf.join("changes"))?.into_iter().map(|change| shelf.join("changes").join(change));
        let (old, recent): (Vec<_>, Vec<_>) = spares.partition(|spare| is_older(last_written(spare), KEPT));
        if recent.is_empty() { vec![shelf] } else { old }.iter().try_for_each(fs::remove_dir_all)?;
    }
    files::replace(&all.join("swept"), b"")
}

/// A new branch takes along what was not committed on the one that it was made from.
fn inherit(project: &Project, parent: &Path, own: &Path, made: SystemTime) -> Result<()> {
    if own.exists() {
        return Ok(());
    }
    for change in files::names_in(&parent.join("changes"))? {
        let spare = parent.join("changes").join(&change);
        let segments = segment::all(&spare)?.into_iter().map(|segment| segment.file).collect::<Vec<_>>();
        let is_whole = segments.iter().all(|file| project.change_folder(&change).join(file).exists());
        if !is_whole && last_written(&spare).is_some_and(|written| written < made + Duration::from_secs(1)) {
            for file in segments.into_iter().chain(keep::documents(&spare)) {
                keep::copy(&spare.join(&file), &own.join("changes").join(&change).join(&file))?;
            }
            keep::settings(parent).for_each(|file| drop(keep::copy(&parent.join(&file), &own.join(&file))));
        }
    }
    Ok(())
}

struct Rescue<'r> {
    repository: Option<&'r Repository>,
    record: Option<Committed<'r>>,
    folder: PathBuf,
    spare: PathBuf,
    loss: Loss,
}

/// Where a segment's events are, when the work tree has lost them.
enum Whereabouts {
    /// In the commit that is checked out, so their removal was meant.
    Head,
    Branch(String),
    Commit(Oid),
    Nowhere,
}

impl Rescue<'_> {
    fn events(&mut self) -> Result<()> {
        let size =
            |folder: &Path, segment: &Segment| Stamp::at(&folder.join(&segment.file)).map(|Stamp(bytes, _)| bytes);
        let mut kept = segment::all(&self.spare)?;
        kept.retain(|segment| size(&self.folder, segment) != size(&self.spare, segment));
        if kept.is_empty() {
            return Ok(());
        }
        let (mut present, mut start) = (HashSet::new(), None);
        let replayed = journal::replay(&self.folder, |_, entry, _| _ = present.insert(entry.id))?;
        for segment in &replayed.dormant {
            lines::read(&self.folder.join(&segment.file), |entry, _| _ = present.insert(entry.id))?;
        }
        let mut links: HashSet<_> = replayed.positions.into_iter().map(|position| position.change).collect();
        links.extend(replayed.applied.into_iter().map(|(segment, _)| segment.id));
        journal::replay(&self.spare, |_, entry, _| _ = start.get_or_insert(entry.id))?;
        for segment in segment::all(&self.spare)? {
            let (spare, mut missing, mut starts) = (self.spare.join(&segment.file), Vec::new(), Vec::new());
            lines::read(&spare, |entry, _| {
                starts.extend(matches!(entry.event, Event::Started(_)).then(|| segment::change_id(&entry.id)));
                missing.extend(Some(entry.id).filter(|id| !present.contains(id)));
            })?;
            let can_apply = segment.is_first() || links.contains(&segment.after);
            match missing.last().map(|last| self.whereabouts(&spare, last, start.as_ref().unwrap_or(last))) {
                Some(Whereabouts::Nowhere) if can_apply && self.put_back(&segment, &starts, &links)? => {
                    self.loss.restored += missing.len();
                    present.extend(missing);
                }
                None if can_apply => {}
                None | Some(Whereabouts::Nowhere | Whereabouts::Head) => continue,
                // A change that went to another branch as a whole is no loss to this one.
                Some(Whereabouts::Branch(_)) if links.is_empty() => return Ok(fs::remove_dir_all(&self.spare)?),
                Some(Whereabouts::Branch(place)) => self.note_left(missing.len(), place, &spare)?,
                Some(Whereabouts::Commit(id)) => {
                    self.note_left(missing.len(), format!("{:.12}", id.to_string()), &spare)?;
                }
            }
            if spare.exists() {
                links.extend(starts.into_iter().chain([segment.id]));
            }
        }
        Ok(())
    }

    /// It is said once.
    fn note_left(&mut self, count: usize, place: String, spare: &Path) -> Result<()> {
        self.loss.left = Some((count + self.loss.left.as_ref().map_or(0, |(earlier, _)| *earlier), place));
        Ok(fs::remove_file(spare)?)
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

    fn put_back(&self, segment: &Segment, starts: &[String], links: &HashSet<String>) -> Result<bool> {
        let (is_there, is_in_git) = (self.folder.join(&segment.file).exists(), self.is_in_git(&segment.file));
        // Lines that are gone from a file which git never had were taken out by hand.
        if is_there && !is_in_git && starts.iter().all(|start| links.contains(start)) {
            return Ok(false);
        }
        let file = if is_there || is_in_git { segment.renamed().file } else { segment.file.clone() };
        files::save(&self.folder.join(file), &fs::read(self.spare.join(&segment.file))?).map(|()| true)
    }

    /// They went with the events. One that is gone while the journal is whole was removed on purpose.
    fn documents(&mut self, project: &Project, shelf: &Path) -> Result<()> {
        let settings = keep::settings(shelf).map(|file| (shelf.join(&file), project.path(&file)));
        let own =
            keep::documents(&self.spare).into_iter().map(|file| (self.spare.join(&file), self.folder.join(&file)));
        let stashed = self.record.as_ref().map(Committed::stashed).unwrap_or_default();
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
