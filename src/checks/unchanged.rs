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
    },
    formats::stage::{
        Check, Rule,
        check::{SINCE_COMMIT, UnchangedRule},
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
        Inspection { step, .. }: Inspection,
        checkout: &mut Checkout,
    ) -> Result<Finding> {
        let (then, edits) = comparison::edits(step, &self.globs, self.since.as_deref(), checkout)?;
        let (work, _) = checkout.tree()?;
        let since = comparison::moment(self.since.as_deref());
        if !self.markers.is_empty() {
            let lines = work.marked_lines(&edits, &then, &self.markers)?;
            let message = format!("{} line(s) added since {since} hold {}", lines.len(), self.markers.join(" or "));
            let detail = lines.iter().take(20).map(|line| text::line(line, 200)).collect();
            let problem = Problem::new(Code::NewMarkers, message, "Do what each marks, then remove it.");
            return Ok(if lines.is_empty() { Finding::holds() } else { problem.with_detail(detail).into() });
        }
        if edits.is_empty() {
            return Ok(Finding::holds());
        }
        let paths = text::listed(&edits.iter().map(|edit| &edit.path).collect::<Vec<_>>(), 20);
        if is_about_commit(self) {
            return fail(
                Code::Uncommitted,
                format!("not committed: {paths}"),
                "Commit them, or remove what is not meant to stay.",
            );
        }
        let project = &occasion.change.workspace.project;
        let way_back = |edit: &FileChange| match (edit.before.as_str(), work.copy(&edit.before)) {
            ("", _) => format!("{}: new; delete it", edit.path),
            (_, copy) if copy.exists() => format!("{}: its earlier content is in {}", edit.path, project.shown(&copy)),
            _ => format!(
                "{}: its earlier content is in commit {:.12}",
                edit.path,
                then.head.as_deref().unwrap_or("HEAD")
            ),
        };
        let editing = || step.earlier().rfind(|earlier| !earlier.is_passed_over() && allows_edits(*earlier));
        let back = self.since.as_deref().and_then(|earlier| step.route(earlier)).or_else(editing).map(|earlier| {
            let back = Invocation::run(earlier.key.stage()).option("back", earlier.id());
            say!(" If the edit is needed: `{0}`", back.flag("output").blank("why"))
        });
        let message = format!("these must not change here, and did since {since}: {paths}");
        let problem = Problem::new(Code::FilesChanged, message, say!("Put them back.{0}", back.unwrap_or_default()));
        Ok(problem.with_detail(edits.iter().take(10).map(way_back).collect()).into())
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

/// The earlier step whose files this one must keep to.
pub fn frozen_by(step: Step) -> Option<Step> {
    rules(step).find_map(|(_, rule)| step.route(rule.since.as_ref()?))
}

/// Whether an edit to this path in the project would make the check fail.
pub fn is_frozen(step: Step, path: &str) -> bool {
    let freezes = |(check, rule): (&Check, &UnchangedRule)| {
        let is_absolute = rule.markers.is_empty() && !is_about_commit(rule);
        let is_enforced = !check.advisory && !step.state().waived.contains(&id(rule));
        is_absolute
            && is_enforced
            && comparison::expanded(step.change, &rule.globs).is_ok_and(|globs| pattern::matches(&globs, path))
    };
    let workspace = step.change.workspace;
    !workspace.config.advises() && rules(step).any(freezes) && tree::counts(&workspace.project, path)
}
