//! The report, in Markdown, and the audit.

use indexmap::IndexMap;

use super::{Render, problems};
use crate::{
    base::{
        phrase::{Phrase, say},
        text,
        words::{Language, fill},
    },
    engine::{audit::Audit, notice::Exit, testing::TestReport, views::report::Report},
    model::{StageStatus, StepStatus},
    run::runners::TestOutcome,
};

/// A user's words as one line that Markdown and HTML leave alone.
fn plain(words: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text::line(words, 600).char_indices() {
        if "\\`*[<~".contains(c) || (at == 0 && "#-+=_>".contains(c)) || (c == '>' && words.contains('<')) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

impl Render for Report {
    fn text(&self) -> Phrase {
        let (status, words) = (&self.status, self.status.language.words());
        let mut lines = vec![format!("# {} ({}, {})", status.change, status.flow, words.change_status(status.status))];
        lines.extend((!status.goal.is_empty()).then(|| format!("\n{}", plain(&status.goal))));
        let mut section = |title: &str, items: Vec<String>| {
            lines.extend((!items.is_empty()).then(|| format!("\n## {title}")));
            lines.extend(items.into_iter().map(|item| format!("- {item}")));
        };
        let all = |items: &[String]| items.iter().map(|item| plain(item)).collect::<Vec<_>>();
        let steps = status.steps().filter(|(_, step)| step.at.is_some()).map(|(stage, step)| {
            let remarks = [
                (step.status == StepStatus::Skipped).then_some(words.skipped),
                step.unproved.then_some(words.unproved),
                step.verdict.as_deref(),
            ];
            let remarks: String = remarks.into_iter().flatten().flat_map(|remark| [" (", remark, ")"]).collect();
            let output = step.output.as_ref().map(|output| format!(": {}", plain(output))).unwrap_or_default();
            format!("{}, {}{remarks}{output}", stage.stage, plain(&step.name))
        });
        section(words.title_steps, steps.collect());
        let more = (self.files.len() > 100).then(|| format!("(+{})", self.files.len() - 100));
        section(words.title_files, all(&self.files[..self.files.len().min(100)]).into_iter().chain(more).collect());
        let mut runs = IndexMap::new();
        for evidence in status.steps().flat_map(|(_, step)| &step.evidence) {
            if let Some(run) = &evidence.run {
                let freshness = if run.is_fresh(self.tree.as_ref()) { words.fresh } else { words.earlier_tree };
                let freshness = if run.exit == Some(0) { format!(" ({freshness})") } else { String::new() };
                runs.insert(
                    &evidence.check,
                    format!("{}: {}{freshness}", plain(&run.command), words.evidence(evidence)),
                );
            }
        }
        section(words.title_evidence, runs.into_values().collect());
        let scenarios = self.scenarios.iter().map(|scenario| {
            format!("{} ({}) {}", scenario.name, words.scenario(scenario.status), plain(&scenario.description))
        });
        section(words.title_scenarios, scenarios.collect());
        section(words.title_decisions, all(&self.decisions));
        section(words.title_exceptions, status.exceptions.iter().map(|exception| plain(&exception.message)).collect());
        section(words.title_issues, all(&self.issues));
        let pending = status
            .stages
            .iter()
            .filter(|stage| stage.status != StageStatus::Completed)
            .map(|stage| format!("{} [{}/{}]", stage.stage, stage.done, stage.total));
        let waits = status.blocked_by.iter().map(|name| fill(words.waits_for, &[name]));
        section(
            words.title_open,
            status.questions.iter().map(|question| plain(&question.title)).chain(waits).chain(pending).collect(),
        );
        let next = status.next.iter().map(|next| say!("\n## {0}\n- `{1}`", words.title_next, next));
        Phrase::lines(lines.into_iter().map(Phrase::from).chain(next))
    }
}

impl Render for Audit {
    fn text(&self) -> Phrase {
        let verdict = if self.passed { "✓" } else { "✗" };
        let mut lines = vec![format!(
            "{verdict} {} {} its audit through {}.",
            self.change,
            if self.passed { "passes" } else { "fails" },
            self.through
        )];
        let ran = self.evidence.iter().filter_map(|evidence| Some((evidence, evidence.run.as_ref()?)));
        lines.extend(ran.map(|(evidence, run)| {
            format!("→ Ran `{}`: {}", text::line(&run.command, 200), Language::En.words().evidence(evidence))
        }));
        let exceptions = self.exceptions.iter().map(|exception| say!("⚠ {0}", &exception.message));
        Phrase::lines(lines.into_iter().map(Phrase::from).chain(problems(&self.failures)).chain(exceptions))
    }

    fn exit(&self) -> Exit {
        if self.passed { Exit::Success } else { Exit::Refused }
    }
}

impl Render for TestReport {
    fn text(&self) -> Phrase {
        let count = |wanted: &[TestOutcome]| self.tests.iter().filter(|test| wanted.contains(&test.outcome)).count();
        let (passed, skipped) =
            (count(&[TestOutcome::Passed]), count(&[TestOutcome::Skipped, TestOutcome::ExpectedFailure]));
        let summary = match (self.tests.len(), self.failures.is_empty()) {
            (0, true) => {
                "✓ The command passed. Its tests' results could not be read; `steprail doctor` says why.".to_owned()
            }
            (0, false) => String::new(),
            (all, holds) => format!(
                "{} {passed} passed, {} failed, {skipped} skipped",
                if holds { '✓' } else { '✗' },
                all - passed - skipped
            ),
        };
        Phrase::lines(problems(&self.failures).into_iter().chain([summary.into()]))
    }

    fn exit(&self) -> Exit {
        if self.failures.is_empty() { Exit::Success } else { Exit::Refused }
    }

    fn remarks(&self) -> Vec<Phrase> {
        Vec::from_iter(
            (!self.flaky.is_empty())
                .then(|| say!("⚠ {0}", fill(Language::En.words().flaky, &[&text::listed(&self.flaky, 10)]))),
        )
    }
}
