//! A change's steps, each with its summary and evidence.

use maud::{Html, html};

use super::{
    layout::{Frame, time},
    logs,
};
use crate::{
    base::text,
    engine::views::{report::Report, status::StepView},
    model::{CheckResult, Evidence, Fingerprint, StepStatus},
    store::Change,
};

pub fn view(frame: &Frame, change: &Change, report: &Report) -> Html {
    let status = &report.status;
    html! {
        section data-key="steps" {
            h2 { (frame.words().title_steps) }
            @for stage in status.stages.iter().filter(|stage| !stage.passed_over) {
                @let is_current = status.current_stage.as_ref() == Some(&stage.stage);
                details.card open[is_current] data-due[is_current] data-key=(stage.stage) {
                    summary { b { (stage.title) } small { (stage.done) "/" (stage.total) } }
                    ol.steps { @for line in &stage.steps { (step(frame, change, line, report.tree.as_ref())) } }
                }
            }
        }
    }
}

fn step(frame: &Frame, change: &Change, step: &StepView, tree: Option<&Fingerprint>) -> Html {
    let words = frame.words();
    html! {
        li.done[step.status == StepStatus::Completed].skipped[step.status == StepStatus::Skipped].current[step.current] aria-current=[step.current.then_some("step")] data-key=(step.id) {
            div.heading {
                b { (step.name) }
                @if step.current { span.tag.accent { (words.page_current) } }
                @if step.status == StepStatus::Skipped { span.tag { (words.skipped) } }
                @if step.unproved { span.tag.warn { (words.unproved) } }
                @if let Some(verdict) = &step.verdict { code { (verdict) } }
                @if let Some(at) = step.at { (time(at)) }
            }
            @if let Some(output) = &step.output { p.said { (text::inert(output)) } }
            @if !step.evidence.is_empty() { div.evidence { @for each in &step.evidence { (evidence(frame, change, each, tree)) } } }
        }
    }
}

fn evidence(frame: &Frame, change: &Change, evidence: &Evidence, tree: Option<&Fingerprint>) -> Html {
    let (words, passed) = (frame.words(), evidence.result == CheckResult::Passed);
    html! {
        @if let Some(run) = &evidence.run {
            @let is_fresh = run.is_fresh(tree);
            p.run {
                code { (run.command) }
                span.tag.good[passed].warn[!passed] { (words.evidence(evidence)) }
                @if run.reused || !passed || run.exit != Some(0) { small { (text::duration(run.duration_ms)) } }
                span.tag.good[is_fresh] { (if is_fresh { words.fresh } else { words.earlier_tree }) }
                (logs::link(frame, change, &run.log))
            }
        } @else {
            span.tag.warn[!passed] { @if passed { "✓ " } (words.evidence(evidence)) }
        }
    }
}
