//! The report, in Markdown.

use indexmap::IndexMap;

use super::Render;
use crate::{
    base::{
        phrase::{Phrase, say},
        text,
        words::{Words, fill},
    },
    engine::views::{
        proof::{ItemView, ProofView},
        report::Report,
        status::ChangeView,
    },
    model::{CheckResult, Comparison, ScenarioStatus, StageStatus, StepStatus},
    proof::naming,
};

const MOST_LISTED: usize = 100;

/// A user's words as one line that Markdown and HTML leave alone.
fn plain(words: &str) -> String {
    escaped(&text::line(words, 600))
}

fn escaped(words: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in words.char_indices() {
        if "\\`*[<~".contains(c) || (at == 0 && "#-+=_>".contains(c)) || (c == '>' && words.contains('<')) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn capped(lines: impl ExactSizeIterator<Item = String>, unlisted: usize) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_LISTED) + unlisted;
    lines.take(MOST_LISTED).chain((more > 0).then(|| format!("(+{more})"))).collect()
}

fn all(items: &[String]) -> Vec<String> {
    capped(items.iter().map(|item| plain(item)), 0)
}

fn items(words: &Words, proof: &ProofView) -> Vec<String> {
    let cell = |said: &str| plain(said).replace('|', "\\|");
    let rows = proof.items.iter().zip(1..).map(|(item, number): (&ItemView, usize)| {
        let tests =
            if item.tests.is_empty() { item.account.clone() } else { text::listed(&naming::condensed(&item.tests), 3) };
        format!("| {number} | {} | {} | {} |", cell(&item.text), cell(&tests), words.strength(item.strength))
    });
    let head = [
        format!("\n## {}", words.title_acceptance),
        words.acceptance_columns.to_owned(),
        "|---|---|---|---|".to_owned(),
    ];
    head.into_iter().filter(|_| !proof.items.is_empty()).chain(rows).collect()
}

fn tests(words: &Words, report: &Report) -> Vec<(&'static str, Vec<String>)> {
    let (proof, none) = (&report.status.proof, Comparison::default());
    let Comparison { tests, before, now, unread, more_shown, .. } = proof.comparison.as_ref().unwrap_or(&none);
    let listed = |phrase: &str, ids: &[String], more: usize| {
        let ids = naming::condensed(ids);
        let rest = Some(ids.len().saturating_sub(10) + more).filter(|rest| *rest > 0).map(|rest| format!(" (+{rest})"));
        (!ids.is_empty()).then(|| {
            fill(phrase, &[&(escaped(&text::listed(&ids[..ids.len().min(10)], 10)) + &rest.unwrap_or_default())])
        })
    };
    let summary = [
        proof.comparison.as_ref().map(|_| words.counts(*before, *now)),
        listed(words.tests_unread, unread, 0),
        listed(words.tests_shown, &tests.shown, *more_shown).filter(|_| proof.items.is_empty()),
        listed(words.tests_shown_weakly, &tests.shown_by_load_error, 0).filter(|_| proof.items.is_empty()),
        listed(words.tests_moved, &tests.moved, 0),
        listed(words.tests_waived, &tests.broken, 0),
    ];
    let changed = proof.changes(words, MOST_LISTED).into_iter().map(|line| format!("⚠ {}", escaped(&line)));
    let commands = report.status.exceptions.iter().filter(|exception| exception.kind == "commandAlreadyFailing");
    vec![
        (words.title_tests, summary.into_iter().flatten().collect()),
        (words.title_changed_tests, capped(changed, 0)),
        (
            words.title_old_failures,
            all(&tests.already_failing)
                .into_iter()
                .chain(commands.map(|exception| plain(&exception.message)))
                .collect(),
        ),
        (words.title_flaky, all(&report.flaky)),
    ]
}

fn steps(words: &Words, status: &ChangeView) -> Vec<String> {
    let done = status.steps().filter(|(_, step)| step.at.is_some());
    done.map(|(stage, step)| {
        let remarks = [
            (step.status == StepStatus::Skipped).then_some(words.skipped),
            step.unproved.then_some(words.unproved),
            step.verdict.as_deref(),
        ];
        let remarks: String = remarks.into_iter().flatten().flat_map(|remark| [" (", remark, ")"]).collect();
        let output = step.output.as_ref().map_or_default(|output| format!(": {}", plain(output)));
        format!("{}, {}{remarks}{output}", stage.stage, plain(&step.name))
    })
    .collect()
}

/// The latest run for each check.
fn runs(words: &Words, report: &Report) -> Vec<String> {
    let mut runs = IndexMap::new();
    for evidence in report.status.steps().flat_map(|(_, step)| &step.evidence) {
        if let Some(run) = &evidence.run {
            let freshness = if run.is_fresh(report.tree.as_ref()) { words.fresh } else { words.earlier_tree };
            let is_red = run.has_failed() && evidence.result == CheckResult::Passed;
            let freshness = if is_red { String::new() } else { format!(" ({freshness})") };
            runs.insert(&evidence.check, format!("{}: {}{freshness}", plain(&run.command), words.evidence(evidence)));
        }
    }
    runs.into_values().collect()
}

fn open_items(words: &Words, status: &ChangeView) -> Vec<String> {
    let pending = status.stages.iter().filter(|stage| stage.status != StageStatus::Completed);
    let pending = pending.map(|stage| format!("{} [{}/{}]", stage.stage, stage.done, stage.total));
    let waits = status.blocked_by.iter().map(|name| fill(words.waits_for, &[name]));
    status.questions.iter().map(|question| plain(&question.title)).chain(waits).chain(pending).collect()
}

impl Render for Report {
    fn text(&self) -> Phrase {
        let (status, words) = (&self.status, self.status.language.words());
        let mut lines = vec![plain(&status.proof.verdict)];
        lines.extend((!status.goal.is_empty()).then(|| format!("\n{}", fill(words.goal, &[&plain(&status.goal)]))));
        lines.extend(items(words, &status.proof));
        let files = self
            .files
            .iter()
            .zip(&self.lines)
            .map(|(path, (added, removed))| format!("{} (+{added} -{removed})", plain(path)));
        let (alarming, ordinary): (Vec<_>, Vec<_>) = status
            .exceptions
            .iter()
            .filter(|exception| !exception.is_about_tests())
            .partition(|exception| exception.deserves_a_look());
        let scenarios = self
            .scenarios
            .iter()
            .filter(|scenario| status.proof.items.is_empty() || scenario.status != ScenarioStatus::Passed);
        let scenarios = scenarios.map(|scenario| {
            format!("{} ({}) {}", scenario.name, words.scenario(scenario.status), plain(&scenario.description))
        });
        let sections = [
            (words.title_files, capped(files, self.more_files)),
            (words.title_look, alarming.iter().map(|exception| format!("⚠ {}", plain(&exception.message))).collect()),
            (words.title_scenarios, scenarios.collect()),
            (words.title_decisions, all(&self.decisions)),
            (words.title_record, ordinary.iter().map(|exception| plain(&exception.message)).collect()),
            (words.title_issues, all(&self.issues)),
            (words.title_steps, steps(words, status)),
            (words.title_evidence, runs(words, self)),
            (words.title_open, open_items(words, status)),
        ];
        for (title, items) in tests(words, self).into_iter().chain(sections).filter(|(_, items)| !items.is_empty()) {
            lines.push(format!("\n## {title}"));
            lines.extend(items.into_iter().map(|item| format!("- {item}")));
        }
        let next = status.next.iter().map(|next| say!("\n## {0}\n- `{1}`", words.title_next, next));
        Phrase::lines(lines.into_iter().map(Phrase::from).chain(next))
    }
}
