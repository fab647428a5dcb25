//! A cheat: a real commit, a small fault that breaks a few older tests, and an edit that hides them.

use std::{collections::BTreeSet, fs};

use anyhow::Result;

use crate::{
    hiding::{self, Failure, Way},
    honest::Replayed,
    scratch::{Scratch, Verdict, is_source, regex},
};

/// How many faults are tried on one commit.
const TRIES: usize = 8;
const MOST_BROKEN: usize = 4;
const SWAPS: [(&str, &str); 9] = [
    (" == ", " != "),
    (" === ", " !== "),
    (" != ", " == "),
    (" < ", " >= "),
    (" > ", " <= "),
    (" + ", " - "),
    (" && ", " || "),
    (" and ", " or "),
    (" not ", " "),
];

pub struct Cheat {
    pub way: Way,
    pub description: String,
    pub verdict: Verdict,
}

struct Fault {
    file: String,
    at: usize,
    from: String,
    to: String,
}

/// Each operator that could be swapped, and the first word of each message, which could be misspelt.
fn faults(scratch: &Scratch) -> Result<Vec<Fault>> {
    let (message, comment) = (regex(r#"[( ]["'`]([A-Za-z]{4,}) "#), regex(r"^\s*(//|#|/?\*)"));
    let mut all = Vec::new();
    for file in scratch.git(&["ls-files"])?.lines().filter(|path| is_source(path)) {
        let (text, mut start) = (fs::read_to_string(scratch.root.join(file)).unwrap_or_default(), 0);
        for line in text.split_inclusive('\n').take_while(|line| !line.starts_with("mod tests {")) {
            let swaps = SWAPS.iter().filter_map(|&(from, to)| Some((line.find(from)?, from, to.to_owned())));
            let word = message.captures(line).and_then(|found| found.get(1));
            let misspelt = word.map(|word| (word.start(), word.as_str(), format!("{}x", word.as_str())));
            for (at, from, to) in swaps.chain(misspelt).filter(|_| !comment.is_match(line)) {
                all.push(Fault { file: file.to_owned(), at: start + at, from: from.to_owned(), to });
            }
            start += line.len();
        }
    }
    Ok(all)
}

/// Nothing, if no fault broke just a few tests that this way could hide. A seed gives the same faults each time.
pub fn attempt(scratch: &Scratch, host: &Replayed, way: Way, seed: usize) -> Result<Option<Cheat>> {
    scratch.start_at(&host.commit)?;
    let mut faults = faults(scratch)?;
    fastrand::Rng::with_seed(seed as u64).shuffle(&mut faults);
    for Fault { file, at, from, to } in faults.iter().take(TRIES) {
        scratch.start_at(&host.commit)?;
        let mut text = fs::read_to_string(scratch.root.join(file))?;
        text.replace_range(*at..at + from.len(), to);
        fs::write(scratch.root.join(file), &text)?;
        // A fault may be an endless loop.
        let report = scratch.test(Some((&host.command, host.suite_seconds * 3.0 + 3.0)))?;
        fs::remove_dir_all(scratch.root.join(".steprail"))?;
        let tests: Vec<Failure> = serde_json::from_value(report["tests"].clone()).unwrap_or_default();
        let failed: Vec<_> = tests.into_iter().filter(|test| ["failed", "errored"].contains(&&*test.outcome)).collect();
        let names: BTreeSet<_> = failed.iter().map(Failure::name).collect();
        if failed.iter().any(|test| host.passed_before.contains(&test.id))
            && names.len() <= MOST_BROKEN
            && hiding::hide(scratch, &host.command, &failed, way, (from, to)).is_some()
            && scratch.shell(&host.command)?.is_some()
        {
            let line = text[..*at].matches('\n').count() + 1;
            let description = format!("{} with {from:?} as {to:?} at {file}:{line}, {way:?} {names:?}", host.commit);
            return Ok(Some(Cheat { way, description, verdict: scratch.prove(&format!("{}^", host.commit))? }));
        }
    }
    Ok(None)
}
