//! Reading one file of events.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{
    base::{code::Code, files, problem::fail, syntax},
    model::{Entry, VERSION},
};

pub const REPAIR: &str = "Run `steprail doctor --fix`: it repairs the file and keeps a copy of the damaged one.";

/// Where the last whole event ends. What follows is a torn line.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, Deserialize)]
pub struct End {
    pub at: u64,
    pub lacks_newline: bool,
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

/// Calls `visit` with each event and its line, without holding the file in memory.
pub fn read(path: &Path, mut visit: impl FnMut(Entry, &[u8])) -> Result<End> {
    let context = || format!("cannot read {}", files::label(path));
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path).with_context(context)?);
    let (mut line, mut end) = (Vec::new(), End::default());
    for number in 1.. {
        line.clear();
        let length = reader.read_until(b'\n', &mut line).with_context(context)?;
        let whole = line.ends_with(b"\n");
        if !line.trim_ascii().is_empty() {
            match parse(&line, path)? {
                Ok(entry) => visit(entry, line.trim_ascii_end()),
                Err(_) if !whole => break,
                Err(cause) => {
                    return fail(Code::BadJournal, format!("{}:{number}: {cause}", files::label(path)), REPAIR);
                }
            }
        }
        end.at += length as u64;
        if !whole {
            end.lacks_newline = length > 0;
            break;
        }
    }
    Ok(end)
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
