//! A change's record: one appended line for each thing that happened.

use std::{
    collections::HashSet,
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    base::{
        code::Code,
        files::{self, Stamp},
        problem::fail,
        syntax,
    },
    model::{Answer, Entry, Event, VERSION},
};

pub const REPAIR: &str = "Run `steprail doctor --fix`: it repairs the file and keeps a copy of the damaged one.";

/// Tells whether the file is still the one that a cursor was folded from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    stamp: Stamp,
    /// A hash of the last bytes, for a switch of branch within one tick of the file system's clock.
    tail: u64,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position {
    pub identity: Identity,
    /// Where the last whole event ends. What follows is a torn line.
    end: u64,
    lacks_newline: bool,
}

impl Identity {
    pub fn at(path: &Path) -> Result<Option<Self>> {
        files::optional(File::open(path).and_then(|file| Self::of(&file)), path)
    }

    fn of(mut file: &File) -> std::io::Result<Self> {
        let stamp = Stamp::of(&file.metadata()?);
        let mut tail = [0; 32];
        file.seek(SeekFrom::Start(stamp.0.saturating_sub(32)))?;
        let length = file.read(&mut tail)?;
        Ok(Self { stamp, tail: xxh3_64(&tail[..length]) })
    }
}

#[derive(Deserialize)]
struct Versioned {
    v: u32,
}

pub fn refuse_newer<T>(file: &str, version: u64, known: u32) -> Result<T> {
    let message = format!("{file} has format version {version}, and this steprail reads up to {known}");
    fail(Code::NewerVersion, message, "Upgrade steprail. The file was not touched.")
}

/// The outer error is a newer format; the inner one says why the line is no event.
fn parse(line: &[u8], path: &Path) -> Result<Result<Entry, String>> {
    let line = String::from_utf8_lossy(line);
    let line = line.trim_start_matches('\u{feff}');
    let entry = serde_json::from_str::<Entry>(line).or_else(|_| serde_json::from_str(&syntax::straighten(line)));
    let version = entry.as_ref().map(|entry| entry.v).or_else(|_| serde_json::from_str(line).map(|Versioned { v }| v));
    match version {
        Ok(version) if version > VERSION => refuse_newer(&files::label(path), version.into(), VERSION),
        _ if line.starts_with(['<', '=', '>', '|']) => Ok(Err("a merge left conflict markers here".to_owned())),
        _ => Ok(entry.map_err(|error| format!("this line is no event (column {})", error.column()))),
    }
}

/// Calls `visit` with each event in order, without holding the file in memory.
pub fn replay(path: &Path, mut visit: impl FnMut(Entry)) -> Result<Position> {
    let context = || format!("cannot read {}", files::label(path));
    let mut file = File::open(path).with_context(context)?;
    let mut position = Position { identity: Identity::of(&file).with_context(context)?, ..Position::default() };
    file.rewind()?;
    let mut reader = BufReader::with_capacity(1 << 16, file.take(position.identity.stamp.0));
    let (mut line, mut seen) = (Vec::new(), HashSet::new());
    for number in 1.. {
        line.clear();
        let length = reader.read_until(b'\n', &mut line).with_context(context)?;
        let whole = line.ends_with(b"\n");
        if !line.trim_ascii().is_empty() {
            match parse(&line, path)? {
                Ok(entry) if seen.insert(xxh3_64(entry.id.as_bytes())) => visit(entry),
                Ok(_) => {}
                Err(_) if !whole => break,
                Err(cause) => {
                    return fail(Code::BadJournal, format!("{}:{number}: {cause}", files::label(path)), REPAIR);
                }
            }
        }
        position.end += length as u64;
        if !whole {
            position.lacks_newline = length > 0;
            break;
        }
    }
    Ok(position)
}

/// Every answer, whole. The cursor keeps only the latest.
pub fn answers(path: &Path) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    replay(path, |entry| {
        if let Event::Answered(answer) = entry.event {
            answers.push(answer);
        }
    })?;
    Ok(answers)
}

/// The lines that are events, and how many are not.
pub fn salvage(path: &Path) -> Result<(Vec<u8>, usize)> {
    let (mut kept, mut dropped) = (Vec::new(), 0);
    for line in std::fs::read(path)?.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
        if parse(line, path)?.is_ok() {
            kept.extend(line.trim_ascii_end().iter().chain(b"\n"));
        } else {
            dropped += 1;
        }
    }
    Ok((kept, dropped))
}

/// Puts the entries on disk, then calls `publish`. If either fails, the journal is left as it was.
pub(super) fn append(
    path: &Path,
    at: Position,
    entries: &[Entry],
    publish: impl FnOnce(Position) -> Result<()>,
) -> Result<Position> {
    let mut lines = if at.lacks_newline { vec![b'\n'] } else { Vec::new() };
    for entry in entries {
        serde_json::to_writer(&mut lines, entry)?;
        lines.push(b'\n');
    }
    let context = || format!("cannot write {}", files::label(path));
    let is_new = at.end == 0;
    if is_new {
        // A journal appears whole, so that a change either exists or does not.
        files::save(path, &lines)?;
        path.ancestors().skip(2).take(2).try_for_each(files::sync_folder).with_context(context)?;
    }
    let mut file = File::options().read(true).write(true).open(path).with_context(context)?;
    let mut write = || {
        if !is_new {
            if at.end < at.identity.stamp.0 {
                file.set_len(at.end)?;
            }
            file.seek(SeekFrom::Start(at.end))?;
            file.write_all(&lines)?;
            file.sync_data()?;
        }
        Identity::of(&file)
    };
    let written = write().with_context(context).and_then(|identity| {
        let position = Position { identity, end: identity.stamp.0, lacks_newline: false };
        publish(position).map(|()| position)
    });
    if written.is_err() {
        if is_new { std::fs::remove_file(path) } else { file.set_len(at.end) }.ok();
    }
    written
}
