//! The `unchanged` check: no matching file was edited, or none gained a marker.

use anyhow::Result;

use super::{
    Inspection, Kind, comparison,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        pattern,
        phrase::{Phrase, say},
        problem::{Problem, fail},
        text,
        words::{refusals, tell},
    },
    formats::stage::{
        Check, Rule,
        check::{SINCE_COMMIT, TEST_FILES, UnchangedRule},
    },
    model::CheckId,
    run::{
        Checkout,
        tree::{self, FileChange},
    },
    store::Step,
};

fn id(rule: &UnchangedRule) -> CheckId {
    if rule.markers.is_empty() { CheckId::new("unchanged", &rule.globs) } else { CheckId::new("no new", &rule.markers) }
}

fn is_about_commit(rule: &UnchangedRule) -> bool {
    rule.since.as_deref() == Some(SINCE_COMMIT)
}

fn freezes_tests(rule: &UnchangedRule) -> bool {
    rule.globs == [TEST_FILES] && rule.markers.is_empty() && !is_about_commit(rule)
}

pub(super) fn tests_changed() -> Invocation {
    Invocation::flagged("tests-changed").blank("why")
}

pub(super) fn way_to(step: Step) -> Invocation {
    Invocation::run(step.key.stage()).option("back", step.id()).flag("output").blank("why")
}

impl Kind for UnchangedRule {
    fn id(&self, _: Occasion) -> CheckId {
        id(self)
    }

    fn describe(&self, Occasion { change, .. }: Occasion) -> Phrase {
        let words = change.words();
        if !self.markers.is_empty() {
            return say!(words.check_markers, self.markers.join("/"));
        }
        let phrase = if is_about_commit(self) { words.check_committed } else { words.check_unchanged };
        say!(phrase, comparison::named(change, &self.globs))
    }

    fn judge(
        &self,
        occasion: Occasion,
        Inspection { step, submission, .. }: Inspection,
        checkout: &mut Checkout,
    ) -> Result<Finding> {
        let (then, edits) = comparison::edits(step, &self.globs, self.since.as_deref(), checkout)?;
        let (work, _) = checkout.tree()?;
        let since = comparison::moment(self.since.as_deref());
        if !self.markers.is_empty() {
            let lines = work.marked_lines(&edits, &then, &self.markers)?;
            let message = tell!(new_markers, lines.len(), since, self.markers.join(" or "));
            let detail = lines.iter().take(20).map(|line| text::line(line, 200)).collect();
            let problem = Problem::new(Code::NewMarkers, message, refusals().resolve_markers);
            return Ok(if lines.is_empty() { Finding::holds() } else { problem.with_detail(detail).into() });
        }
        if edits.is_empty() {
            return Ok(Finding::holds());
        }
        let paths = text::listed(&edits.iter().map(|edit| &edit.path).collect::<Vec<_>>(), 20);
        if is_about_commit(self) {
            return fail(Code::Uncommitted, tell!(uncommitted, paths), refusals().commit_them);
        }
        let project = &occasion.change.workspace.project;
        let way_back = |edit: &FileChange| match (edit.before.as_str(), work.copy(&edit.before)) {
            ("", _) => tell!(delete_new, edit.path),
            (_, copy) if copy.exists() => tell!(earlier_in, edit.path, project.shown(&copy)),
            _ => tell!(earlier_in_commit, edit.path, format!("{:.12}", then.head.as_deref().unwrap_or("HEAD"))),
        };
        let fix = if freezes_tests(self) {
            say!(refusals().put_back_tests, tests_changed())
        } else {
            let earlier = self
                .since
                .as_deref()
                .and_then(|earlier| step.route(earlier))
                .or_else(|| editing(step).filter(|other| *other != step));
            let back = earlier.map(|earlier| say!(refusals().if_needed, way_to(earlier)));
            say!(refusals().put_back, back.unwrap_or_default())
        };
        let message = tell!(frozen, since, paths);
        let problem =
            Problem::new(Code::FilesChanged, message, fix).with_detail(edits.iter().take(10).map(way_back).collect());
        Ok(Finding { is_excused: freezes_tests(self) && submission.tests_changed.is_some(), ..problem.into() })
    }

    fn binds_reviewer(&self) -> bool {
        true
    }
}

fn rules(step: Step<'_>) -> impl Iterator<Item = (&Check, &UnchangedRule)> {
    let checks = step.definition.checks.iter();
    checks.filter_map(|check| if let Rule::Unchanged(rule) = &check.rule { Some((check, rule)) } else { None })
}

fn allows_edits(step: Step) -> bool {
    !rules(step).any(|(_, rule)| rule.globs.iter().any(|glob| glob == "**"))
}

/// The latest step up to this one at which the project's files may be edited.
pub fn editing(step: Step) -> Option<Step> {
    step.earlier().chain([step]).rfind(|other| !other.is_passed_over() && allows_edits(*other))
}

/// The frozen test files that were edited at this step.
pub(super) fn thawed(step: Step, checkout: &mut Checkout) -> Vec<String> {
    let frozen = rules(step).filter(|(_, rule)| freezes_tests(rule));
    let edits =
        frozen.filter_map(|(_, rule)| comparison::edits(step, &rule.globs, rule.since.as_deref(), checkout).ok());
    edits.flat_map(|(_, edits)| edits).map(|edit| edit.path).collect()
}

/// The earlier step whose files this one must keep to.
pub fn frozen_by(step: Step) -> Option<Step> {
    rules(step).find_map(|(_, rule)| step.route(rule.since.as_ref()?))
}

/// If an edit to this path in the project would make the check fail, the flags that let the agent make it.
pub fn way_to_edit(step: Step, path: &str) -> Option<Invocation> {
    let has_reason = step.state().submitted.as_ref().is_some_and(|sent| sent.tests_changed.is_some());
    let freezes = |(check, rule): &(&Check, &UnchangedRule)| {
        let is_absolute = rule.markers.is_empty() && !is_about_commit(rule) && !(freezes_tests(rule) && has_reason);
        let is_enforced = !check.advisory && !step.state().waived.contains(&id(rule));
        is_absolute
            && is_enforced
            && comparison::expanded(step.change, &rule.globs).is_ok_and(|globs| pattern::matches(&globs, path))
    };
    let workspace = step.change.workspace;
    let (_, rule) =
        rules(step).find(freezes).filter(|_| !workspace.config.advises() && tree::counts(&workspace.project, path))?;
    Some(if freezes_tests(rule) {
        Invocation::flagged("done").flag("tests-changed").blank("why")
    } else {
        Invocation::flagged("back")
    })
}
