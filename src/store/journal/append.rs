//! Adding events to a journal.

use std::{
    fs::{self, File},
    io::{Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, Result};

use super::{
    committed::Committed,
    lines::End,
    position::{Identity, Position},
    segment::{self, Segment},
};
use crate::{
    base::{
        files::{self, Stamp},
        git,
    },
    model::Entry,
};

/// Whether the index, a stash or a commit has the file. Where that cannot be told, it may have.
fn is_stored(folder: &Path, file: &str) -> bool {
    let ask = || {
        let (repository, written) = (git::open(folder).ok()?, fs::metadata(folder.join(file)).ok()?.modified().ok()?);
        let record = Committed::of(&repository, folder)?;
        let is_indexed =
            || git::run(git::program(folder).args(["ls-files", "--", file]), b"").map(|found| !found.is_empty());
        let mut commits = record.checked_out_since(written).into_iter().chain(record.stashed());
        Some(commits.any(|commit| record.has(commit, file)) || is_indexed().ok()?)
    };
    ask().unwrap_or(true)
}

/// The segment to write to, and where it ends if it exists.
fn target(folder: &Path, at: &Position, index: Option<Stamp>) -> (Segment, Option<End>) {
    let last = &at.last;
    // Whatever makes git store a file also makes it write its index.
    let is_open = || index.is_none() || index == at.unstored_at || !is_stored(folder, &last.file);
    match () {
        () if at.change.is_empty() => (Segment::default(), None),
        () if !(last.is_first() && at.twins > 0) && is_open() => (last.clone(), Some(at.end)),
        () => (Segment::following(if last.is_first() { &at.change } else { &last.id }, at.highest + 1), None),
    }
}

/// Puts the entries on disk, then calls `publish`. If either fails, the journal is left as it was.
pub fn append(
    folder: &Path,
    at: &Position,
    entries: &[Entry],
    publish: impl FnOnce(&Position) -> Result<()>,
) -> Result<Position> {
    let index = git::locate(folder).and_then(|(_, own)| Stamp::strictly_at(&own.join("index")));
    let (last, end) = target(folder, at, index);
    let mut lines = if end.is_some_and(|end| end.lacks_newline) { vec![b'\n'] } else { Vec::new() };
    for entry in entries {
        serde_json::to_writer(&mut lines, entry)?;
        lines.push(b'\n');
    }
    let path = folder.join(&last.file);
    let context = || format!("cannot write {}", files::label(&path));
    let file = end
        .map(|end| File::options().write(true).open(&path).map(|file| (file, end.at)))
        .transpose()
        .with_context(context)?;
    let write = || {
        match &file {
            Some((file, end)) => extend(file, *end, &lines).with_context(context)?,
            // A segment appears whole, so that a change either exists or does not.
            None => {
                files::save(&path, &lines)?;
                let folders = path.ancestors().skip(2).take(if last.is_first() { 2 } else { 1 });
                folders.into_iter().try_for_each(files::sync_folder).with_context(context)?;
            }
        }
        let position = Position {
            identity: Identity::of(folder, &last.file),
            change: if at.change.is_empty() { segment::change_id(&entries[0].id) } else { at.change.clone() },
            twins: at.twins,
            highest: at.highest.max(last.number),
            end: End { at: end.unwrap_or_default().at + lines.len() as u64, lacks_newline: false },
            last: last.clone(),
            unstored_at: index,
        };
        publish(&position).map(|()| position)
    };
    write()
        .inspect_err(|_| drop(file.as_ref().map_or_else(|| fs::remove_file(&path), |(file, end)| file.set_len(*end))))
}

fn extend(mut file: &File, end: u64, lines: &[u8]) -> std::io::Result<()> {
    if file.metadata()?.len() > end {
        file.set_len(end)?;
    }
    file.seek(SeekFrom::Start(end))?;
    file.write_all(lines)?;
    file.sync_data()
}
