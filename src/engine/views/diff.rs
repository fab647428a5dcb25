//! The text of what a change has edited.

use anyhow::Result;

use super::{files, proof::ChangedTest};
use crate::{
    base::pattern,
    model::{EditedFile, Tree},
    proof::rust_tests::is_rust,
    run::{
        Checkout,
        runners::{TestOutcome, TestResult},
        tree::{self, FileChange, WorkTree},
    },
    store::Change,
};

const MOST_TEST_FILES: usize = 20;

fn texts(change: &Change, work: &WorkTree, file: &EditedFile) -> (String, String) {
    let EditedFile { path, before, after, .. } = file.clone();
    // A journal could name any path, and content that git lacks is read from the disk.
    let after = if work.content(&after).is_some() || change.workspace.project.contained(&path).is_some() {
        after
    } else {
        String::new()
    };
    let edit = FileChange { path, before, after, by_command: false, is_unclaimed: false };
    work.texts(&edit, change.state.proof.origin.as_ref().unwrap_or(&Tree::default()))
}

/// A unified diff, if the change has edited that file.
pub fn of_file(change: &Change, path: &str, checkout: &mut Checkout) -> Result<Option<String>> {
    let Some(file) = files::edited(change, checkout)?.files.into_iter().find(|file| file.path == path) else {
        return Ok(None);
    };
    let (before, after) = texts(change, checkout.tree()?.0, &file);
    tree::unified(&before, &after, path).map(Some)
}

/// Each file that held one of these tests, with its diff.
pub fn of_tests(change: &Change, tests: &[ChangedTest], checkout: &mut Checkout) -> Result<Vec<(String, String)>> {
    let (edits, mut found) = (files::edited(change, checkout)?, Vec::new());
    let tests: Vec<_> =
        tests.iter().map(|changed| TestResult::new(changed.test.clone(), None, TestOutcome::Passed)).collect();
    let work = checkout.tree()?.0;
    for file in
        edits.files.iter().filter(|file| !file.before.is_empty() || tests.iter().any(|test| test.id == file.path))
    {
        let (before, after) = texts(change, work, file);
        // Some runners' ids name no file.
        let holds = |test: &TestResult| {
            let is_elsewhere = test.id.split_once("::").is_some_and(|(own, _)| tree::is_source(own));
            let is_named = file.path.contains(test.written_name()) || before.contains(test.written_name());
            test.id.starts_with(&file.path) || (!is_elsewhere && is_named && may_hold_tests(change, &file.path))
        };
        if found.len() < MOST_TEST_FILES && tests.iter().any(holds) {
            found.push((file.path.clone(), tree::unified(&before, &after, &file.path)?));
        }
    }
    Ok(found)
}

fn may_hold_tests(change: &Change, path: &str) -> bool {
    pattern::matches(&change.workspace.config.tests, path) || is_rust(path)
}
