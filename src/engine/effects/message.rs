//! A commit's message: what was done, in the style of the repository's recent commits.

use git2::Repository;

use super::Finished;
use crate::{
    base::{git, pattern, project::FOLDER, text},
    run::tree,
    store::Step,
};

const RECENT_COMMITS: usize = 20;
const SUBJECT_BYTES: usize = 72;
/// The types of Conventional Commits.
const TYPES: [&str; 11] =
    ["feat", "fix", "docs", "test", "refactor", "perf", "style", "build", "ci", "chore", "revert"];

/// Whether a conventional subject has a scope, and what it says.
fn conventional(subject: &str) -> Option<(bool, &str)> {
    let (head, said) = subject.split_once(": ")?;
    let kind = head.trim_end_matches('!').split('(').next()?;
    TYPES.contains(&kind).then_some((head.contains('('), said))
}

/// Tests or documents alone tell it, and otherwise a flow that is named after a type.
fn kind<'a>(step: Step<'a>, paths: &[String]) -> &'a str {
    let (change, own): (_, Vec<_>) = (step.change, paths.iter().filter(|path| !path.contains(FOLDER)).collect());
    match change.state.start.flow.as_str() {
        _ if own.iter().all(|path| tree::is_prose(path)) => "docs",
        _ if own.iter().all(|path| pattern::matches(&change.workspace.config.tests, path)) => "test",
        flow if TYPES.contains(&flow) => flow,
        _ => TYPES[0],
    }
}

/// A word such as `README` or `isZero` keeps its case.
fn cased(said: &str, is_lower: bool) -> String {
    let mut letters = said.chars();
    let is_plain = said.split(' ').next().is_some_and(|word| word.chars().skip(1).all(char::is_lowercase));
    match letters.next().filter(|_| is_plain) {
        Some(first) if is_lower => first.to_lowercase().chain(letters).collect(),
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => said.to_owned(),
    }
}

pub fn of(step: Step, finished: &Finished, repository: &Repository, paths: &[String]) -> String {
    let (change, recent) = (step.change, git::subjects(repository, RECENT_COMMITS));
    let typed: Vec<_> = recent.iter().filter_map(|subject| conventional(subject)).collect();
    let is_usual = |count: usize, of: usize| count * 2 > of;
    let words = recent.iter().map(|subject| conventional(subject).map_or(subject.as_str(), |(_, said)| said));
    let is_lower = is_usual(words.filter(|said| said.starts_with(char::is_lowercase)).count(), recent.len());
    let head = match () {
        () if !is_usual(typed.len(), recent.len()) => String::new(),
        () if is_usual(typed.iter().filter(|(has_scope, _)| *has_scope).count(), typed.len()) => {
            format!("{}({}): ", kind(step, paths), change.name)
        }
        () => format!("{}: ", kind(step, paths)),
    };
    let (summary, done) = (finished.summary.trim(), step.tasks().filter(|task| finished.tasks.contains_key(&task.key)));
    let titles = done.map(|task| task.title.as_str()).collect::<Vec<_>>().join("; ");
    // A review's summary tells of the review.
    let is_of_work = step.definition.verdict_rule().is_none();
    let first =
        summary.lines().next().and_then(|line| line.split(". ").next()).filter(|_| is_of_work).unwrap_or_default();
    let name = step.name();
    let said =
        [&titles, first, &change.state.start.goal, &name].into_iter().find(|said| !said.is_empty()).unwrap_or_default();
    let subject = text::line(&(head + &cased(said.trim_end_matches(['.', '。']), is_lower)), SUBJECT_BYTES);
    let body = if said == summary && !subject.ends_with('…') {
        String::new()
    } else {
        format!("{}\n\n", text::clip(&text::inert(summary), 4000))
    };
    format!("{subject}\n\n{body}Change: {}", change.name)
}
