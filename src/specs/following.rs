//! Keeping links with tests that have moved.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{backing, results::Results};
use crate::formats::spec::{Links, SpecFolder, TestLink};

/// Each test that a comparison found to have moved, with the added test whose id is most like its own.
pub fn paired<'a>(moved: &'a [String], added: &'a [String]) -> BTreeMap<&'a str, &'a str> {
    let mut pairs: Vec<_> =
        moved.iter().flat_map(|old| added.iter().map(move |new| (strsim::sorensen_dice(old, new), old, new))).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut heirs = BTreeMap::new();
    for (_, old, new) in pairs {
        if !heirs.contains_key(old.as_str()) && !heirs.values().any(|taken| taken == new) {
            heirs.insert(old.as_str(), new.as_str());
        }
    }
    heirs
}

/// The capabilities in which a link changes, with all their links. `heirs` are for tests that have a new name too.
pub fn followed(folder: &SpecFolder, results: &Results, heirs: &BTreeMap<&str, &str>) -> Result<Vec<(String, Links)>> {
    let follow = |(capability, links): (String, Links)| {
        let mut followed = links.clone();
        for link in links.iter() {
            let now = |id: &String| {
                let found = results.find(link, id).map(|test| test.id.as_str());
                found.or_else(|| heirs.get(id.as_str()).copied()).unwrap_or(id).to_owned()
            };
            let tests: Vec<_> = link.tests.iter().map(now).collect();
            if tests != link.tests {
                followed.put(TestLink { namesakes: results.namesakes(&tests), tests, ..link.clone() });
            }
        }
        (followed != links).then_some((capability, followed))
    };
    Ok(backing::links(folder)?.into_iter().filter_map(follow).collect())
}
