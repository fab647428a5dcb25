//! Commands' logs, which are written by the command itself and only ever read in pieces.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use regex::bytes::Regex;

use crate::{
    base::{files, project::Project, text},
    model::Run,
};

const KEPT_LOGS: usize = 100;
const KEPT_BYTES: u64 = 256 << 20;
const CHUNK: u64 = 512 << 10;
const SAID_BYTES: usize = 8 << 10;
const TAIL_LINES: usize = 25;

/// A new log's name, path and file. The oldest logs make room for it.
pub fn create(project: &Project, command: &str) -> Result<(String, PathBuf, File)> {
    let folder = project.runtime("logs");
    files::prune(&folder, KEPT_LOGS, KEPT_BYTES)?;
    let name = format!("{}-{:06x}.log", command.replace(|c: char| !c.is_alphanumeric(), "-"), fastrand::u32(..1 << 24));
    let path = folder.join(&name);
    let file = fs::create_dir_all(&folder).and_then(|()| File::options().create(true).append(true).open(&path));
    Ok((name, path.clone(), file.with_context(|| format!("cannot write {}", files::label(&path)))?))
}

/// Calls `visit` with runs of whole lines, colours removed, until it returns true.
fn any_chunk(path: &Path, mut visit: impl FnMut(&[u8]) -> bool) -> Result<bool> {
    let mut reader = BufReader::new(File::open(path)?);
    let mut chunk = Vec::new();
    loop {
        chunk.clear();
        if reader.by_ref().take(CHUNK).read_to_end(&mut chunk)? == 0 {
            return Ok(false);
        }
        reader.by_ref().take(CHUNK).read_until(b'\n', &mut chunk)?;
        let plain = chunk.contains(&0x1b).then(|| anstream::adapter::strip_bytes(&chunk).into_vec());
        if visit(plain.as_ref().unwrap_or(&chunk)) {
            return Ok(true);
        }
    }
}

pub fn matches(path: &Path, pattern: &Regex) -> Result<bool> {
    any_chunk(path, |chunk| pattern.is_match(chunk))
}

/// Calls `visit` with each line as a terminal would leave it.
pub fn each_line(path: &Path, mut visit: impl FnMut(&str)) -> Result<()> {
    let chunks = any_chunk(path, |chunk| {
        String::from_utf8_lossy(chunk).lines().for_each(|line| visit(line.rsplit('\r').next().unwrap_or(line)));
        false
    });
    chunks.map(drop)
}

/// Adds a line to what a test printed. Of a long text the end is kept, where the failure is.
pub fn collect(said: &mut String, line: &str) {
    if said.len() > 2 * SAID_BYTES {
        said.drain(..said.floor_char_boundary(said.len() - SAID_BYTES));
    }
    said.extend([&*text::clip(line, SAID_BYTES), "\n"]);
}

pub fn path(project: &Project, run: &Run) -> PathBuf {
    project.runtime("logs").join(&run.log)
}

/// The last `bytes` of a log, colours removed.
pub fn end(path: &Path, bytes: u64) -> std::io::Result<String> {
    let mut file = File::open(path)?;
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
    file.take(bytes).read_to_end(&mut end)?;
    Ok(anstream::adapter::strip_str(&String::from_utf8_lossy(&end)).to_string())
}

/// The last lines that say something. Stack frames and Maven's closing advice would crowd out the failure itself.
pub fn tail(path: &Path) -> Vec<String> {
    let is_filler = |line: &str| {
        let line = line.trim_start_matches("[ERROR]").trim_start_matches("[INFO]").trim();
        let is_frame =
            line.split_once(": ").is_some_and(|(number, rest)| number.parse::<u8>().is_ok() && rest.contains("::"));
        !line.contains(char::is_alphanumeric)
            || is_frame
            || ["at ", "[Help ", "To see the full", "Re-run Maven"].iter().any(|start| line.starts_with(start))
    };
    let end = end(path, 32 << 10).unwrap_or_default();
    let lines = end.lines().map(|line| line.rsplit('\r').next().unwrap_or_default()).filter(|line| !is_filler(line));
    let mut tail: Vec<_> =
        lines.rev().take(TAIL_LINES).map(|line| text::clip(line.trim_end(), 200).into_owned()).collect();
    tail.reverse();
    tail
}
