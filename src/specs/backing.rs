//! From a test to the scenarios that it backs.

use std::collections::HashSet;

use anyhow::Result;

use super::amendment;
use crate::{
    base::project::Project,
    formats::spec::{Links, SpecFolder, is_alike},
    store::{Change, approvals},
};

/// Each capability that has links, with those that belong to something in it.
pub fn links(folder: &SpecFolder) -> Result<Vec<(String, Links)>> {
    let read = |capability: &str| {
        let links = folder.links(capability)?.aligned(&folder.read(capability)?.unwrap_or_default());
        Ok((capability.to_owned(), links))
    };
    folder
        .each(|capability| folder.links_file(capability).exists().then(|| read(capability)))
        .into_iter()
        .flatten()
        .collect()
}

/// Each of these tests that backs a scenario, with that scenario's whole name.
pub fn scenarios_of<'t>(project: &Project, tests: &'t [String]) -> Vec<(&'t String, String)> {
    let mut found = Vec::new();
    for (capability, links) in links(&SpecFolder::living(project)).unwrap_or_default() {
        for link in links.iter() {
            let backing = tests.iter().filter(|test| link.tests.contains(test));
            found.extend(backing.map(|test| (test, format!("{capability}/{}/{}", link.requirement, link.scenario))));
        }
    }
    found
}

/// The tests of what an approved document removes or rewords, which a person thus knows will change.
pub fn released(change: &Change) -> HashSet<String> {
    let (pinned, mut tests) = (SpecFolder::base_of(&change.folder()), HashSet::new());
    let all = if pinned.0.exists() { amendment::all(change).unwrap_or_default() } else { Vec::new() };
    for amendment in all.iter().filter(|amendment| approvals::is_approved(change, &amendment.document)) {
        let (delta, links) = (&amendment.delta, pinned.links(&amendment.capability).unwrap_or_default());
        let removed = delta.removed.iter().map(|name| (name.as_str(), None));
        for (name, ours) in removed.chain(delta.modified.iter().map(|ours| (ours.name(), Some(ours)))) {
            let Some(old) = amendment.base.requirement(delta.former_name(name)) else { continue };
            let unchanged =
                ours.filter(|ours| is_alike(&ours.head.body, &old.head.body)).map_or(&[][..], |it| &it.scenarios);
            let changed = old.scenarios.iter().filter(|it| !unchanged.iter().any(|now| is_alike(&now.body, &it.body)));
            tests.extend(changed.filter_map(|it| links.get(old.name(), &it.name)).flat_map(|link| link.tests.clone()));
        }
    }
    tests
}
