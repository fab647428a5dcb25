//! Comparing the work tree with an earlier one, for the checks that do.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    base::{
        files, pattern,
        words::{refusals, tell},
    },
    formats::stage::check::{SINCE_COMMIT, SINCE_START, TEST_FILES},
    model::Tree,
    proof::rust_tests::{Parted, is_rust},
    run::{
        Checkout,
        tree::{FileChange, WorkTree},
    },
    store::{Change, Step},
};

/// The tree that `since` names; by default, the one that the step began with.
pub fn baseline(step: Step, since: Option<&str>, work: &WorkTree) -> Result<Tree> {
    let began = step.began().map(|began| &began.tree);
    let ended = |earlier| Some(&step.route(earlier)?.state().spans.last()?.1);
    let tree = match since {
        None => began,
        Some(SINCE_COMMIT) => None,
        // A shallow clone may lack the commit that a change started from.
        Some(SINCE_START) => {
            let mut trees =
                step.change.state.base.iter().chain(began).filter_map(|tree| work.recall(tree, step.change).ok());
            return Ok(trees.find(|tree| work.has_commit_of(tree)).unwrap_or_else(|| work.last_commit()));
        }
        Some(earlier) => ended(earlier).or(began),
    };
    tree.map_or_else(|| Ok(work.last_commit()), |tree| work.recall(tree, step.change))
}

/// The baseline, and the agent's edits since then to files that match.
pub(super) fn edits(
    step: Step,
    globs: &[String],
    since: Option<&str>,
    checkout: &mut Checkout,
) -> Result<(Tree, Vec<FileChange>)> {
    let (work, now) = checkout.tree()?;
    let are_tests = globs.iter().any(|glob| glob == TEST_FILES);
    let (then, globs) = (baseline(step, since, work)?, expanded(step.change, globs)?);
    let mut edits = if since.is_some() || step.began().is_some() { work.edits(&then, now)? } else { Vec::new() };
    let has_other_tests = |edit: &FileChange| {
        let (before, after) = work.texts(edit, &then);
        let [before, after] = [before, after].map(|source| Parted::of(&source).tests());
        !before.split_whitespace().eq(after.split_whitespace())
    };
    edits.retain(|edit| {
        pattern::matches(&globs, &edit.path) || (are_tests && is_rust(&edit.path) && has_other_tests(edit))
    });
    Ok((then, edits))
}

pub(super) fn moment(since: Option<&str>) -> String {
    match since {
        None => refusals().since_step_began.to_owned(),
        Some(SINCE_START) => refusals().since_change_began.to_owned(),
        Some(SINCE_COMMIT) => refusals().since_commit.to_owned(),
        Some(step) => tell!(since_step, step),
    }
}

/// The globs with `@tests` spelled out.
pub(super) fn expanded(change: &Change, globs: &[String]) -> Result<Vec<String>> {
    let tests = change.workspace.config.tests.as_slice();
    let expanded = globs.iter().flat_map(|glob| if glob == TEST_FILES { tests } else { std::slice::from_ref(glob) });
    let expanded: Vec<_> = expanded.cloned().collect();
    pattern::validate_globs(&expanded).map(|()| expanded)
}

/// The matching files, looked for in the folders that the globs name outright.
pub fn files_matching(change: &Change, globs: &[String]) -> Vec<String> {
    let folders: BTreeSet<_> = globs.iter().map(|glob| &glob[..glob.rfind('/').map_or(0, |at| at + 1)]).collect();
    let in_folder = |folder: &str| {
        let names = files::names_in(&change.workspace.project.root.join(folder)).unwrap_or_default();
        names.into_iter().map(|name| format!("{folder}{name}")).collect::<Vec<_>>()
    };
    folders.into_iter().flat_map(in_folder).filter(|path| pattern::matches(globs, path)).collect()
}

/// The globs as a reader is told them: by the file's name, where they come down to one.
pub(super) fn named(change: &Change, globs: &[String]) -> String {
    match globs {
        [all] if all == "**" => change.words().files.to_owned(),
        [tests] if tests == TEST_FILES => change.words().test_files.to_owned(),
        _ => {
            let is_open_ended = globs.iter().any(|glob| glob.contains('*'));
            let found = if is_open_ended { Vec::new() } else { files_matching(change, globs) };
            if found.len() == 1 { &found } else { globs }.join(", ")
        }
    }
}
