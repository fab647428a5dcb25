//! One real commit: what `prove` says of it, what that costs, and whether it leaves the project alone.

use std::{collections::BTreeSet, fs};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::scratch::{Scratch, Verdict, regex};

#[derive(Clone)]
pub struct Replayed {
    pub commit: String,
    pub command: String,
    pub suite_seconds: f64,
    pub cold: Verdict,
    pub warm: Verdict,
    pub passed_before: BTreeSet<String>,
    /// The files that a proof changed.
    pub altered: BTreeSet<String>,
}

/// Nothing, if the commit's own suite fails.
pub fn replay(scratch: &Scratch, commit: &str) -> Result<Option<Replayed>> {
    let parent = format!("{commit}^");
    let mut altered = BTreeSet::new();
    let mut prove = || {
        let (before, verdict) = (state(scratch)?, scratch.prove(&parent)?);
        altered.extend(before.symmetric_difference(&state(scratch)?).map(|(name, _)| name.clone()));
        anyhow::Ok(verdict)
    };
    scratch.start_at(&parent)?;
    let report = scratch.test(None)?;
    let Some(command) = report["runs"][0]["command"].as_str().map(str::to_owned) else { return Ok(None) };
    let passed = report["tests"].as_array().into_iter().flatten().filter(|test| test["outcome"] == "passed");
    let passed_before = passed.filter_map(|test| test["id"].as_str()).map(str::to_owned).collect();
    scratch.check_out(commit)?;
    let warm = prove()?;
    // Every timed run comes by way of the parent, so that each has the same files to build again.
    let arrive = || scratch.start_at(&parent).and_then(|()| scratch.check_out(commit));
    arrive()?;
    let Some(suite_seconds) = scratch.shell(&command)? else { return Ok(None) };
    arrive()?;
    let cold = prove()?;
    Ok(Some(Replayed { commit: commit.to_owned(), command, suite_seconds, cold, warm, passed_before, altered }))
}

/// A digest of git's status and of each file outside caches, be it tracked, ignored or git's own.
fn state(scratch: &Scratch) -> Result<BTreeSet<(String, u64)>> {
    // Cargo itself rewrites its lock file when a version changes. Where that is tracked, the status shows it.
    let caches = regex(r"/(target|Cargo\.lock|__pycache__|\.\w*cache|\.vite[^/]*|\.steprail/\.runtime|\.git/objects)$");
    let status = scratch.git(&["--no-optional-locks", "status", "--porcelain"])?;
    let mut state = BTreeSet::from([("git status".to_owned(), xxh3_64(status.as_bytes()))]);
    let walk = walkdir::WalkDir::new(&scratch.root).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| !caches.is_match(&entry.path().to_string_lossy())) {
        let path = entry?.into_path();
        let link = fs::read_link(&path).map(|target| target.into_os_string().into_encoded_bytes());
        let content = link.or_else(|_| fs::read(&path)).unwrap_or_default();
        state.insert((path.strip_prefix(&scratch.root)?.display().to_string(), xxh3_64(&content)));
    }
    Ok(state)
}
