//! The deltas in a change's folder, and the text of the living spec that they began from.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;

use super::Change;
use crate::{
    base::{
        files::{self, Cache},
        git,
    },
    formats::{
        acceptance::{Criterion, Need},
        spec::{Delta, Links, Passage, Piece, Requirement, SpecFile, SpecFolder, is_alike},
        stage::{StepDefinition, check::RequirementsRule},
    },
};

const KEPT_SNAPSHOTS: usize = 64;
const KEPT_BYTES: u64 = 256 << 20;

pub fn rule<'c>(change: &'c Change) -> Option<&'c RequirementsRule> {
    change.stages.iter().flat_map(|stage| &stage.steps).rev().find_map(StepDefinition::requirements_rule)
}

/// By their paths in the change's folder.
pub fn documents(change: &Change) -> Vec<String> {
    SpecFolder::deltas_of(&change.folder()).capabilities().iter().map(|it| SpecFolder::delta_file(it)).collect()
}

fn snapshot(change: &Change) -> PathBuf {
    change.workspace.project.runtime(format!("specs/{}.json", change.id()))
}

/// Keeps the living spec as it is now, since git lacks what was merged and not yet committed.
pub fn take_snapshot(change: &Change) {
    let living = SpecFolder::living(&change.workspace.project);
    if rule(change).is_none() || !living.0.exists() || snapshot(change).exists() {
        return;
    }
    let mut cache = Cache::<BTreeMap<String, String>>::load(snapshot(change));
    cache.value = living.each(|it| Some((it.to_owned(), living.source(it).ok()??))).into_iter().flatten().collect();
    files::prune(&change.workspace.project.runtime("specs"), KEPT_SNAPSHOTS, KEPT_BYTES).ok();
    cache.store();
}

/// A capability as it is in a commit.
pub fn committed(change: &Change, commit: &str, capability: &str) -> Option<String> {
    let project = &change.workspace.project;
    let (repository, file) = (git::open(&project.root).ok()?, SpecFolder::living(project).file(capability));
    let path = project.place_in(&repository)?.join(file.strip_prefix(&project.root).ok()?);
    let entry = repository.find_commit(git::id(&repository, commit)?).ok()?.tree().ok()?.get_path(&path).ok()?;
    files::decode(repository.find_blob(entry.id()).ok()?.content(), capability).ok()
}

fn at_start(change: &Change, capability: &str) -> Option<String> {
    match Cache::<Option<BTreeMap<String, String>>>::load(snapshot(change)).value {
        Some(mut all) => all.remove(capability),
        None => committed(change, change.state.proof.origin.as_ref()?.head.as_ref()?, capability),
    }
}

/// The capability as the change found it. One of the `targets` that has only come since is taken as it is now.
pub fn base<'a>(change: &Change, capability: &str, targets: impl Iterator<Item = &'a str>) -> Result<SpecFile> {
    let mut base = SpecFolder::base_of(&change.folder()).read(capability)?.unwrap_or_default();
    base.pieces.extend(SpecFile::parse(&at_start(change, capability).unwrap_or_default()).pieces);
    let missing: Vec<_> = targets.filter(|name| base.position(name).is_none()).collect();
    if !missing.is_empty() {
        let now = SpecFolder::living(&change.workspace.project).read(capability)?.unwrap_or_default();
        base.pieces.extend(missing.iter().filter_map(|name| now.requirement(name).cloned().map(Piece::Requirement)));
    }
    Ok(base)
}

/// Puts the base of each requirement that the delta touches into the change's folder, with its links, to travel with git.
pub fn pin(change: &Change, capability: &str, delta: &Delta, base: &SpecFile) -> Result<()> {
    let (folder, living) = (SpecFolder::base_of(&change.folder()), SpecFolder::living(&change.workspace.project));
    let (mut pinned, mut links) =
        (folder.read(capability)?.unwrap_or_else(|| SpecFile::parse("\n")), folder.links(capability)?);
    let (known, mut now) = (pinned.pieces.len(), None::<Links>);
    for requirement in delta.targets().filter_map(|name| base.requirement(name)) {
        if pinned.position(requirement.name()).is_none() {
            pinned.add(requirement);
            let now = match &now {
                Some(now) => now,
                None => now.insert(living.links(capability)?),
            };
            now.iter().filter(|link| link.requirement == requirement.name()).for_each(|link| links.put(link.clone()));
        }
    }
    if pinned.pieces.len() == known {
        return Ok(());
    }
    if links != Links::default() {
        files::save(&folder.links_file(capability), links.to_string().as_bytes())?;
    }
    files::save(&folder.file(capability), pinned.to_string().as_bytes())
}

/// The scenarios that need a test: those that are new, say something else than before, or are marked.
pub fn to_prove<'d>(delta: &'d Delta, base: &SpecFile) -> Vec<(&'d Requirement, &'d Passage, Criterion)> {
    let added = delta.added.iter().map(|added| (added, None));
    let modified = delta.modified.iter().map(|ours| (ours, base.requirement(delta.former_name(ours.name()))));
    let mut all = Vec::new();
    for (requirement, old) in added.chain(modified) {
        for (scenario, item) in requirement.scenarios.iter().map(|scenario| (scenario, scenario.criterion())) {
            let was_there = old.is_some_and(|old| old.scenarios.iter().any(|it| is_alike(&it.body, &scenario.body)));
            all.extend((!was_there || item.need == Need::Kept).then_some((requirement, scenario, item)));
        }
    }
    all
}

/// The acceptance items of the deltas that can be read.
pub fn items(change: &Change) -> Vec<Criterion> {
    let folder = SpecFolder::deltas_of(&change.folder());
    let of = |capability: &String| {
        let delta = folder.delta(capability).ok()?;
        let base = (!delta.modified.is_empty()).then(|| base(change, capability, delta.targets()).ok()).flatten();
        Some(to_prove(&delta, &base.unwrap_or_default()).into_iter().map(|(.., item)| item).collect::<Vec<_>>())
    };
    folder.capabilities().iter().filter_map(of).flatten().collect()
}
