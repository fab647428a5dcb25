//! `spec merge`: a change's deltas into a folder of specs, with no project.

use std::{fs::File, path::Path};

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        files,
        problem::{Problem, fail},
        text,
        words::{Language, fill},
    },
    engine::notice::{Exit, Notice},
    formats::spec::{Delta, SpecFile, SpecFolder},
    specs::{
        merge::{Merge, Merged, SpecConflict},
        proposal,
        saving::{self, Revision},
    },
};

fn problem(conflict: &SpecConflict) -> Problem {
    let message = format!("the spec and the change disagree on {}", text::line(&conflict.place, 400));
    Problem::new(Code::SpecConflict, message, "Make one side say what the other does, then merge again.")
        .with_detail(Language::En.words().sides(conflict))
}

/// With the delta, and what deserves a warning.
fn merged(capability: &str, [deltas, base, into]: [&SpecFolder; 3]) -> Result<(Delta, Merged, Vec<Problem>)> {
    let (delta, base) = (deltas.delta(capability)?, base.read(capability)?.unwrap_or_default());
    let purpose = || fill(Language::En.words().spec_purpose, &[capability]);
    let file = into.read(capability)?.unwrap_or_else(|| SpecFile::new(capability, &delta.purpose, &purpose()));
    let source = &files::label(&deltas.file(capability));
    let merge = Merge { capability, source, delta: &delta, base: &base, change: None, choice: &|_| None };
    let (slips, merged) = (proposal::slips(&merge, &file, into), merge.onto(file, into.links(capability)?));
    Ok((delta, merged, slips))
}

/// `base` holds the specs that the deltas were written against; by default, those kept in the change's folder.
pub fn merge(change: &Path, into: &Path, base: Option<&Path>) -> Result<Notice> {
    for folder in [change].into_iter().chain(base).chain(into.exists().then_some(into)) {
        if !folder.is_dir() {
            return fail(Code::NoFolder, format!("{} is no folder", files::label(folder)), "Check the path.");
        }
    }
    let into = SpecFolder(into.canonicalize().or_else(|_| std::path::absolute(into))?);
    let around = into.0.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&into.0);
    // Two merges at once take turns, where a folder can be locked.
    let _turn = File::open(around).ok().filter(|folder| folder.lock().is_ok());
    let deltas = SpecFolder::deltas_of(change);
    let base = base.map_or_else(|| SpecFolder::base_of(change), |base| SpecFolder(base.to_owned()));
    let (capabilities, mut all, mut failures, mut warnings) =
        (deltas.capabilities(), Vec::new(), Vec::new(), Vec::new());
    if capabilities.is_empty() {
        let fix = format!("Write each as {}.", files::label(&deltas.file("CAPABILITY")));
        failures.push(Problem::new(Code::BadSpec, format!("{} holds no delta", files::label(change)), fix));
    }
    for capability in &capabilities {
        match merged(capability, [&deltas, &base, &into]).map_err(Problem::from) {
            Ok((delta, merged, slips)) => {
                failures.extend(merged.faults.iter().cloned().chain(merged.conflicts.iter().map(problem)));
                warnings.extend(slips.into_iter().map(|slip| slip.message));
                all.push((capability, delta, merged));
            }
            Err(fault) if fault.is_of_machine() => return Err(fault.into()),
            Err(problem) => failures.push(problem),
        }
    }
    if !failures.is_empty() {
        return Ok(Notice::new("✗ Nothing was merged.").failing(failures, Exit::Refused));
    }
    let revisions =
        all.iter().map(|(capability, _, it)| Revision { capability, file: Some(&it.file), links: &it.links });
    let replacements = saving::replacements(&into, &revisions.collect::<Vec<_>>())?;
    saving::save(&into, &replacements, &around.join(".steprail-merging"))?;
    let line = |(capability, delta, _): &(&String, Delta, Merged)| {
        let counts = [delta.added.len(), delta.modified.len(), delta.removed.len(), delta.renamed.len()];
        let counts =
            counts.into_iter().zip(["added", "modified", "removed", "renamed"]).filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, done)| format!("{count} {done}")).collect();
        format!("✓ {}: {}", text::line(capability, 200), counts.join(", "))
    };
    let said = if replacements.is_empty() {
        "✓ The specs have all of it already.".to_owned()
    } else {
        all.iter().map(line).collect::<Vec<_>>().join("\n")
    };
    Ok(Notice { warnings, ..Notice::new(said).with("capabilities", &capabilities) })
}
