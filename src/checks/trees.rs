//! The `changed` and `unchanged` checks.

use anyhow::Result;

use super::Inspection;
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        pattern,
        phrase::say,
        problem::{Problem, fail, has_code},
        text,
    },
    formats::stage::{
        Check, Rule,
        check::{ChangedRule, SINCE_COMMIT, SINCE_START, TEST_FILES, UnchangedRule},
    },
    model::Tree,
    run::{
        Checkout, tree,
        tree::{FileChange, WorkTree},
    },
    store::{Change, Step},
};

/// The tree that `since` names; by default, the one that the step began with.
pub fn baseline(change: &Change, slot: &Step, since: Option<&str>, work: &WorkTree) -> Result<Tree> {
    let began = change.state.began.as_ref().filter(|began| began.step == slot.key).map(|began| &began.tree);
    let ended = |step| Some(&change.step_state(change.route(slot, step)?).spans.last()?.1);
    let tree = match since {
        None => began,
        Some(SINCE_COMMIT) => None,
        // A rebase can take away the commit that a change started from.
        Some(SINCE_START) => change.state.base.iter().chain(began).find(|tree| work.has_commit_of(tree)),
        Some(step) => ended(step).or(began),
    };
    tree.map_or_else(|| Ok(work.last_commit()), |tree| work.recall(tree, &change.journal()))
}

fn matching_edits(
    inspection: &Inspection,
    globs: &[String],
    since: Option<&str>,
    checkout: &mut Checkout,
) -> Result<(Tree, Vec<FileChange>)> {
    let (work, now) = checkout.tree()?;
    let (then, globs) =
        (baseline(inspection.change, inspection.slot, since, work)?, inspection.change.expanded(globs)?);
    let has_begun = inspection.change.state.began.as_ref().is_some_and(|began| began.step == inspection.slot.key);
    let mut edits = if since.is_some() || has_begun { work.edits(&then, now)? } else { Vec::new() };
    edits.retain(|edit| pattern::matches(&globs, &edit.path));
    Ok((then, edits))
}

fn moment(since: Option<&str>) -> String {
    match since {
        None => "this step began".to_owned(),
        Some(SINCE_START) => "the change began".to_owned(),
        Some(SINCE_COMMIT) => "the last commit".to_owned(),
        Some(step) => format!("step `{step}`"),
    }
}

pub(super) fn changed(inspection: &Inspection, rule: &ChangedRule, checkout: &mut Checkout) -> Result<()> {
    match matching_edits(inspection, &rule.globs, rule.since.as_deref(), checkout) {
        Ok((_, edits)) if edits.is_empty() => {}
        // The fingerprints differ, which is all that this glob asks.
        Err(error) if has_code(&error, Code::LostCommit) && rule.globs == ["**"] => return Ok(()),
        other => return other.map(drop),
    }
    let what = match &rule.globs[..] {
        [all] if all == "**" => "no file outside .steprail/".to_owned(),
        [tests] if tests == TEST_FILES => "no test file".to_owned(),
        globs => format!("no file matching {}", inspection.change.glob_names(globs)),
    };
    let fix = say!(
        "Do the step's work. If it needs no edit, or was done earlier, add `{0}`; the user sees that.",
        Invocation::flagged("no-change").blank("why")
    );
    fail(Code::NothingChanged, format!("{what} changed since {}", moment(rule.since.as_deref())), fix)
}

pub(super) fn unchanged(inspection: &Inspection, rule: &UnchangedRule, checkout: &mut Checkout) -> Result<()> {
    let (then, edits) = matching_edits(inspection, &rule.globs, rule.since.as_deref(), checkout)?;
    let (work, _) = checkout.tree()?;
    let since = moment(rule.since.as_deref());
    if !rule.markers.is_empty() {
        let lines = work.marked_lines(&edits, &then, &rule.markers)?;
        let message = format!("{} line(s) added since {since} hold {}", lines.len(), rule.markers.join(" or "));
        let detail = lines.iter().take(20).map(|line| text::line(line, 200)).collect();
        let problem =
            Problem::new(Code::NewMarkers, message, "Do what each marks, then remove it.").with_detail(detail);
        return if lines.is_empty() { Ok(()) } else { Err(problem.into()) };
    }
    if edits.is_empty() {
        return Ok(());
    }
    let paths = text::listed(&edits.iter().map(|edit| &edit.path).collect::<Vec<_>>(), 20);
    if rule.since.as_deref() == Some(SINCE_COMMIT) {
        return fail(
            Code::Uncommitted,
            format!("not committed: {paths}"),
            "Commit them, or remove what is not meant to stay.",
        );
    }
    let project = &inspection.change.workspace.project;
    let way_back = |edit: &FileChange| match (edit.before.as_str(), work.copy(&edit.before)) {
        ("", _) => format!("{}: new; delete it", edit.path),
        (_, copy) if copy.exists() => format!("{}: its earlier content is in {}", edit.path, project.shown(&copy)),
        _ => format!("{}: its earlier content is in commit {:.12}", edit.path, then.head.as_deref().unwrap_or("HEAD")),
    };
    let change = inspection.change;
    let earlier = change.slots[..change.position(inspection.slot)].iter().rev();
    let mut editing = earlier.filter(|slot| !change.is_passed_over(slot.stage) && allows_edits(change, slot));
    let named = rule.since.as_deref().and_then(|step| change.route(inspection.slot, step));
    let back = named.or_else(|| editing.next()).map(|slot| {
        let back = Invocation::run(change.stage_name(slot)).option("back", slot.id());
        say!(" If the edit is needed: `{0}`", back.flag("output").blank("why"))
    });
    let message = format!("these must not change here, and did since {since}: {paths}");
    let problem = Problem::new(Code::FilesChanged, message, say!("Put them back.{0}", back.unwrap_or_default()));
    Err(problem.with_detail(edits.iter().take(10).map(way_back).collect()).into())
}

/// Whether an edit to this path in the project would make the step's `unchanged` check fail.
pub fn is_frozen(change: &Change, slot: &Step, path: &str) -> bool {
    let freezes = |check: &Check| {
        let Rule::Unchanged(rule) = &check.rule else { return false };
        let is_absolute = rule.markers.is_empty() && rule.since.as_deref() != Some(SINCE_COMMIT);
        let is_enforced = !check.advisory && !change.step_state(slot).waived.contains(&check.rule.label());
        is_absolute && is_enforced && change.expanded(&rule.globs).is_ok_and(|globs| pattern::matches(&globs, path))
    };
    let workspace = change.workspace;
    !workspace.config.advises()
        && change.step(slot).checks.iter().any(freezes)
        && tree::counts(&workspace.project, path)
}

fn allows_edits(change: &Change, slot: &Step) -> bool {
    let freezes_all = |rule: &UnchangedRule| rule.globs.iter().any(|glob| glob == "**");
    !change.step(slot).rules().any(|rule| matches!(rule, Rule::Unchanged(rule) if freezes_all(rule)))
}
