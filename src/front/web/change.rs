//! One change: its steps, evidence, exceptions, scenarios and documents.

use anyhow::Result;
use maud::{Markup, html};

use super::{
    decisions,
    layout::{Frame, stages, time},
    prose,
};
use crate::{
    base::{name, text, words::fill},
    engine::views::{report::Report, status::StepView},
    model::{CheckResult, Evidence, Fingerprint, StepStatus},
    run::{Checkout, log},
    store::{Change, approvals},
};

const LOG_BYTES: u64 = 256 << 10;

pub fn view(frame: &Frame, name: &str) -> Result<String> {
    let name = frame.workspace.project.change_named(name);
    let name = name.as_str();
    let (words, change) = (frame.words(), frame.workspace.store().peek(name)?);
    let report = Report::of(&change, &mut Checkout::new(frame.workspace))?;
    let status = &report.status;
    let content = html! {
        section.lead {
            h1 { (name) " " span.tag { (status.flow) } " " span.tag { (words.change_status(status.status)) } }
            p.said { (text::inert(&status.goal)) }
            @if let Some(summary) = frame.changes.iter().find(|summary| summary.name == name) { (stages(summary)) }
            @for need in &status.blocked_by { p.warning { (fill(words.waits_for, &[need])) } }
            @if let Some(worker) = &status.claimed_by { p.quiet { (fill(words.claimed_by, &[worker])) } }
        }
        @if !status.questions.is_empty() {
            ul.card.list.waiting data-key="waiting" {
                @for question in &status.questions {
                    li { p { (question.title) } a.button href={ (frame.base) "decisions#" (name) } { (words.page_answer) } }
                }
            }
        }
        @if !status.exceptions.is_empty() {
            section data-key="exceptions" {
                h2 { (words.title_exceptions) }
                ul.card.list.exceptions { @for exception in &status.exceptions { li class=(exception.kind) { (exception.message) } } }
            }
        }
        section data-key="steps" {
            h2 { (words.title_steps) }
            @for stage in status.stages.iter().filter(|stage| !stage.passed_over) {
                @let is_current = status.current_stage.as_ref() == Some(&stage.stage);
                // Keyed by its standing too, so that a stage unfolds as the work reaches it.
                details.card open[is_current || (status.current_stage.is_none() && stage.steps.iter().any(has_run))] data-key={ (stage.stage) (is_current) } {
                    summary { b { (stage.title) } small { (stage.done) "/" (stage.total) } }
                    ol.steps { @for line in &stage.steps { (step(frame, line, report.tree.as_ref())) } }
                }
            }
        }
        @if !report.scenarios.is_empty() {
            section data-key="scenarios" {
                h2 { (words.title_scenarios) }
                ul.card.list {
                    @for scenario in &report.scenarios {
                        li {
                            div { b { (scenario.name) } p { (scenario.description) } @for case in &scenario.cases { p { code { (case) } } } }
                            span.tag.good[scenario.status.holds()].warn[!scenario.status.holds()] { (words.scenario(scenario.status)) }
                        }
                    }
                }
            }
        }
        @for (title, items) in [(words.title_decisions, &report.decisions), (words.title_issues, &report.issues)] {
            @if !items.is_empty() {
                section data-key=(title) { h2 { (title) } ul.card.list { @for item in items { li.said { (text::inert(item)) } } } }
            }
        }
        (documents(frame, &change))
    };
    Ok(frame.page(name, &content))
}

fn has_run(step: &StepView) -> bool {
    step.evidence.iter().any(|evidence| evidence.run.is_some())
}

fn step(frame: &Frame, step: &StepView, tree: Option<&Fingerprint>) -> Markup {
    let words = frame.words();
    html! {
        li.done[step.status == StepStatus::Completed].skipped[step.status == StepStatus::Skipped].current[step.current] aria-current=[step.current.then_some("step")] data-key=(step.id) {
            div.heading {
                b { (step.name) }
                @if step.current { span.tag.accent { (words.page_current) } }
                @if step.status == StepStatus::Skipped { span.tag { (words.skipped) } }
                @if step.unproved { span.tag.warn { (words.unproved) } }
                @if let Some(verdict) = &step.verdict { span.tag { (verdict) } }
                @if let Some(at) = step.at { (time(at)) }
            }
            @if let Some(output) = &step.output { p.said { (text::inert(output)) } }
            @if !step.evidence.is_empty() { div.evidence { @for each in &step.evidence { (evidence(frame, each, tree)) } } }
        }
    }
}

fn evidence(frame: &Frame, evidence: &Evidence, tree: Option<&Fingerprint>) -> Markup {
    let (words, passed) = (frame.words(), evidence.result == CheckResult::Passed);
    html! {
        @if let Some(run) = &evidence.run {
            @let is_fresh = run.is_fresh(tree);
            p.run {
                code { (run.command) }
                span.tag.good[passed].warn[!passed] { (words.evidence(evidence)) }
                @if run.reused || !passed || run.exit != Some(0) { small { (text::duration(run.duration_ms)) } }
                span.tag.good[is_fresh] { (if is_fresh { words.fresh } else { words.earlier_tree }) }
                @if name::is_valid(&run.log) { a href={ (frame.base) "logs/" (run.log) } { (words.page_log) } }
            }
        } @else {
            span.tag.warn[!passed] { @if passed { "✓ " } (words.evidence(evidence)) }
        }
    }
}

fn documents(frame: &Frame, change: &Change) -> Markup {
    let names = change.documents();
    html! {
        @if !names.is_empty() {
            section data-key="documents" {
                h2 { (frame.words().title_documents) }
                @for file in &names {
                    details.card data-key=(file) {
                        summary { b { (file) } @if approvals::is_approved(change, file) { span.tag.good { (frame.words().page_approved) } } }
                        @if let Some(content) = frame.read(change.document(file)) { (prose::render(&content)) } @else { (decisions::outside(frame, file)) }
                    }
                }
            }
        }
    }
}

pub fn log(frame: &Frame, name: &str) -> String {
    let (words, project) = (frame.words(), &frame.workspace.project);
    let path = name::is_valid(name).then(|| project.contained(project.runtime("logs").join(name))).flatten();
    let content = html! {
        h1 { (words.page_log) }
        @if let Some(Ok(end)) = path.map(|path| log::end(&path, LOG_BYTES)) {
            figure.code.whole { figcaption { ".steprail/.runtime/logs/" (name) } pre tabindex="0" { (text::inert(&end)) } }
        } @else { p.quiet { (words.page_no_log) } }
    };
    frame.page(words.page_log, &content)
}
