//! Progress bars and step lists.

use super::{Render, bar, table};
use crate::{
    base::{
        phrase::{Phrase, say},
        text,
        words::fill,
    },
    engine::views::{
        exceptions::Exception,
        status::{ChangeView, Running, StageView, StepView},
    },
    model::{ChangeStatus, StageStatus, StepStatus},
    store::{Change, schedule},
};

fn mark(step: &StepView) -> &'static str {
    match step.status {
        StepStatus::Completed => "✓",
        StepStatus::Skipped => "-",
        StepStatus::Pending if step.current => "→",
        StepStatus::Pending => " ",
    }
}

impl Render for StageView {
    fn text(&self) -> Phrase {
        let words = self.language.words();
        let row = |(at, step): (usize, &StepView)| {
            let remark = match step.status {
                StepStatus::Skipped => words.skipped,
                StepStatus::Completed if step.unproved => words.unproved,
                StepStatus::Pending if step.optional => words.optional,
                _ => "",
            };
            let number = format!("{} {:>width$}", mark(step), at + 1, width = self.total.to_string().len());
            vec![number, text::line(&step.name, 80), step.id.clone(), remark.to_owned()]
        };
        let rows: Vec<_> = self.steps.iter().enumerate().map(row).collect();
        say!("{0} {1}\n{2}", text::line(&self.title, 80), bar(self.done, self.total), table(&rows).join("\n"))
    }
}

impl Render for ChangeView {
    fn text(&self) -> Phrase {
        let words = self.language.words();
        let mut lines = vec![
            format!(
                "{} ({}, {}) {}",
                self.change,
                self.flow,
                words.change_status(self.status),
                text::line(&self.goal, 200)
            )
            .trim_end()
            .to_owned(),
        ];
        let row = |stage: &StageView| {
            let is_current = self.current_stage.as_ref() == Some(&stage.stage);
            let (mark, remark) = match stage.steps.iter().find(|step| step.current && is_current) {
                _ if stage.passed_over => ("-", words.passed_over.to_owned()),
                Some(step) => ("→", text::line(&step.name, 80)),
                None if is_current => ("→", String::new()),
                None if stage.steps.iter().any(|step| step.unproved) => ("✓", words.unproved.to_owned()),
                None => (if stage.status == StageStatus::Completed { "✓" } else { " " }, String::new()),
            };
            vec![
                format!("{mark} {}", stage.stage),
                if stage.passed_over { String::new() } else { bar(stage.done, stage.total) },
                remark,
            ]
        };
        lines.extend(table(&self.stages.iter().map(row).collect::<Vec<_>>()));
        let comparison = self.proof.comparison.as_ref();
        let has_verdict = comparison.is_some() || self.status == ChangeStatus::Finished;
        lines.extend(has_verdict.then(|| self.proof.verdict.clone()));
        lines.extend(comparison.filter(|seen| seen.unread.is_empty()).map(|seen| words.counts(seen.before, seen.now)));
        let is_news = |exception: &&Exception| !["passedOver", "noTestProof"].contains(&exception.kind);
        lines.extend(self.exceptions.iter().filter(is_news).map(Exception::marked));
        lines.extend(self.running.iter().map(|running| running.line(words)));
        lines.extend(self.claimed_by.iter().map(|name| fill(words.claimed_by, &[&text::line(name, 80)])));
        lines.extend(
            (!self.blocked_by.is_empty()).then(|| fill(words.waits_for, &[&text::listed(&self.blocked_by, 10)])),
        );
        let next = self.next.as_ref().map(|next| say!("{0}\n{1}", words.next, next));
        let closing = Some(self.waiting.clone()).filter(|waiting| !waiting.is_empty()).or(next);
        Phrase::lines(lines.into_iter().map(Phrase::from).chain(closing))
    }
}

/// For a shell prompt or a host's status bar.
pub fn one_line(change: &Change) -> String {
    let words = change.words();
    let Some(stage) = change.current_stage().filter(|_| change.status() == ChangeStatus::Open) else {
        return format!("{} {}", change.name, words.change_status(change.status()));
    };
    let (done, total) = change.progress(stage);
    let step = change.current().map_or_default(|step| text::line(&step.name(), 60));
    let waits = !change.questions().is_empty() || !schedule::blockers(change).is_empty();
    let waiting = if waits { format!(" ⚠ {}", words.waits) } else { String::new() };
    let running = Running::of(&change.workspace.project).map(|running| format!(" → {}", text::line(&running.name, 20)));
    let waiting = waiting + &running.unwrap_or_default();
    format!("{} {} {} {step}{waiting}", change.name, change.stages[stage].name, bar(done, total))
}
