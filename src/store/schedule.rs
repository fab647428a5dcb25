//! How changes wait for each other.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;

use super::{
    Change, Workspace,
    index::{self, Summary},
    read::{self, state_of},
};
use crate::{
    base::{code::Code, graph, invocation::Invocation, phrase::say, problem::fail, text, words::refusals},
    model::ChangeStatus,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    /// The open changes. Those in one layer can go ahead together.
    pub layers: Vec<Vec<String>>,
    /// The chain of changes with the most steps left.
    pub critical_path: Vec<String>,
    /// For each blocked change, the unfinished changes that it needs.
    pub blocked: BTreeMap<String, Vec<String>>,
    pub overlaps: Vec<Overlap>,
}

/// A file that several open changes plan to touch.
#[derive(Debug, Serialize)]
pub struct Overlap {
    pub file: String,
    pub changes: Vec<String>,
}

impl Overlap {
    pub fn warning(&self) -> String {
        format!("{} each plan to touch {}", text::listed(&self.changes, 5), text::line(&self.file, 200))
    }
}

pub fn overlaps(changes: &[Summary]) -> Vec<Overlap> {
    let mut planned: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
    for change in changes {
        for file in &change.files {
            planned.entry(file).or_default().push(&change.name);
        }
    }
    let shared = planned.into_iter().filter(|(_, changes)| changes.len() > 1);
    shared
        .map(|(file, changes)| Overlap { file: file.to_owned(), changes: changes.into_iter().cloned().collect() })
        .collect()
}

/// For each open change that is blocked, the unfinished changes that it needs.
pub fn blocked(changes: &[Summary]) -> BTreeMap<String, Vec<String>> {
    let is_finished = |name: &String| {
        changes
            .binary_search_by(|change| change.name.cmp(name))
            .is_ok_and(|at| changes[at].status == ChangeStatus::Finished)
    };
    let waits = changes.iter().filter(|change| change.is_open() && !change.needs.iter().all(is_finished));
    waits
        .map(|change| (change.name.clone(), change.needs.iter().filter(|need| !is_finished(need)).cloned().collect()))
        .collect()
}

pub fn drop_need(change: &str, need: &str) -> Invocation {
    Invocation::of("change").word("needs").word(need).flag("remove").on(change)
}

/// What each of these changes needs, by position.
pub fn needs_among(changes: &[&Summary]) -> Vec<Vec<usize>> {
    let positions: HashMap<_, _> = changes.iter().enumerate().map(|(at, change)| (&change.name, at)).collect();
    let needs_of = |change: &&Summary| change.needs.iter().filter_map(|need| positions.get(need).copied()).collect();
    changes.iter().map(needs_of).collect()
}

/// The layers of these changes by position, and what each needs. A cycle is an error that prints it.
pub fn order(changes: &[&Summary]) -> Result<[Vec<Vec<usize>>; 2]> {
    let needs = needs_among(changes);
    match graph::layers(&needs) {
        Ok(layers) => Ok([layers, needs]),
        Err(cycle) => {
            let path: Vec<_> = cycle.iter().map(|&at| changes[at].name.as_str()).collect();
            let fix = say!("Drop one of those needs: `{0}`", drop_need("NAME", "OTHER"));
            fail(Code::ChangeCycle, format!("the changes would need each other in a cycle: {}", path.join(" → ")), fix)
        }
    }
}

impl Schedule {
    pub fn of(changes: &[Summary]) -> Result<Self> {
        let open: Vec<_> = changes.iter().filter(|change| change.is_open()).collect();
        let [layers, needs] = order(&open)?;
        let mut longest = vec![(0, None); open.len()];
        for &at in layers.iter().flatten() {
            let before = needs[at].iter().copied().rev().max_by_key(|&need| longest[need].0);
            let (done, total) = open[at].progress();
            longest[at] = ((total - done).max(1) + before.map_or(0, |need| longest[need].0), before);
        }
        let last = (0..open.len()).rev().max_by_key(|&at| longest[at].0);
        let mut critical_path: Vec<_> =
            std::iter::successors(last, |&at| longest[at].1).map(|at| open[at].name.clone()).collect();
        critical_path.reverse();
        let names = |layer: &Vec<usize>| layer.iter().map(|&at| open[at].name.clone()).collect();
        Ok(Self {
            layers: layers.iter().map(names).collect(),
            critical_path,
            blocked: blocked(changes),
            overlaps: overlaps(changes),
        })
    }
}

/// The changes that this one needs and that are not finished. One that cannot be read is not finished.
pub fn blockers<'c>(change: &'c Change) -> Vec<(&'c str, &'static str)> {
    let reason = |name: &str| match state_of(change.workspace, name) {
        Ok((state, _)) if state.abandoned => Some(refusals().need_abandoned),
        Ok((state, _)) => (!state.finished).then_some(refusals().need_unfinished),
        Err(_) => Some(refusals().need_absent),
    };
    change.state.needs.iter().filter_map(|name| Some((name.as_str(), reason(name)?))).collect()
}

/// One line for each other open change that plans to touch a file of this one's.
pub fn overlap_warnings(change: &Change) -> Result<Vec<String>> {
    if !change.others_are_open() || change.readable_plan().is_none() {
        return Ok(Vec::new());
    }
    let shared = overlaps(&index::summaries(change.workspace)?);
    Ok(shared.iter().filter(|overlap| overlap.changes.contains(&change.name)).take(5).map(Overlap::warning).collect())
}

/// Each need must be a change, and together they must form no cycle.
pub fn validate_needs(workspace: &Workspace, name: &str, needs: &[String]) -> Result<()> {
    if needs.is_empty() {
        return Ok(());
    }
    let all = index::summaries(workspace)?;
    if let Some(unknown) = needs.iter().find(|need| !all.iter().any(|change| change.name == **need)) {
        return read::unknown(workspace, unknown);
    }
    let proposed = Summary { name: name.to_owned(), needs: needs.to_vec(), ..Summary::default() };
    order(&std::iter::once(&proposed).chain(all.iter().filter(|change| change.name != name)).collect::<Vec<_>>())
        .map(drop)
}
