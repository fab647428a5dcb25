//! One change, for its reviewer: the proof first, then what went wrong, its files, steps and documents.

use anyhow::Result;
use maud::{Html, html};

use super::{
    decisions, diff, documents,
    layout::{Frame, time},
    logs, proof, revise, setbacks, steps,
};
use crate::{
    base::{text, words::fill},
    engine::views::{report::Report, setbacks::Setbacks},
    model::ScenarioStatus,
    run::{
        Checkout, copy,
        job::board,
        lane::{self, Activity, Lane},
    },
    store::{Change, index::Summary},
};

pub fn view(frame: &Frame, name: &str) -> Result<String> {
    let (words, change, checkout) = (frame.words(), frame.change(name)?, &mut Checkout::new(frame.workspace));
    let (report, history) = (Report::of(&change, checkout)?, Setbacks::of(&change)?);
    let status = &report.status;
    let has_own_section = |kind: &str| ["relayed", "testsChanged"].contains(&kind);
    let exceptions: Vec<_> = status.exceptions.iter().filter(|exception| !has_own_section(exception.kind)).collect();
    let content = html! {
        section.lead {
            h1 { (change.name) " " span.tag { (words.change_status(status.status)) } }
            p.said { (text::inert(&status.goal)) }
            @if let Some(summary) = frame.summary(&change.name) { (frame.stages(summary)) (setbacks::tangles(frame, summary)) }
            @for need in status.blocked_by.iter().filter(|need| frame.summary(need).is_some_and(Summary::is_open)) { p.warning { (fill(words.waits_for, &[need])) } }
            @if let Some(worker) = &status.claimed_by { p.quiet { (fill(words.claimed_by, &[worker])) } }
        }
        (proof::view(frame, &change, &status.proof))
        @if !status.questions.is_empty() {
            ul.card.list.waiting data-key="waiting" {
                @for question in &status.questions { li { p { (question.title) } (frame.answer_link(&change.name)) } }
            }
        }
        (running(frame, &change, &report))
        (jobs(frame, &change))
        (setbacks::standing(frame, &change, &history))
        (diff::changed_tests(frame, &change, &report, checkout))
        @if !exceptions.is_empty() {
            section data-key="exceptions" {
                h2 { (words.title_look) }
                ul.card.list.exceptions { @for exception in exceptions { li.alarming[exception.deserves_a_look()] { (exception.message) } } }
            }
        }
        (scenarios(frame, &change, &report))
        (diff::files(frame, &change, &report))
        (steps::view(frame, &change, &report))
        @if !history.answers.is_empty() {
            section data-key="answers" {
                h2 { (words.page_answers) }
                ul.card.list { @for (at, answer) in history.answers.iter().rev().take(100) { (decisions::answered(frame, *at, answer, None)) } }
            }
        }
        @if !report.issues.is_empty() {
            section data-key="issues" { h2 { (words.title_issues) } ul.card.list { @for item in &report.issues { li.said { (text::inert(item)) } } } }
        }
        (documents::all(frame, &change))
        (revise::form(frame, &change))
    };
    Ok(frame.page(&change.name, &content))
}

fn running(frame: &Frame, change: &Change, report: &Report) -> Html {
    let (words, project) = (frame.words(), &frame.workspace.project);
    html! {
        @if let Some(running) = &report.status.running {
            p.card.run.busy role="status" data-key="running" {
                (fill(words.page_running, &[words.label(&running.name)])) " " (time(running.since)) code { (running.command) }
                @if let Some(log) = board::live_log(project) { (logs::link(frame, change, &log)) }
            }
        } @else if copy::is_in_use(project) {
            p.card.run.busy role="status" data-key="running" { (words.page_comparing) }
        }
    }
}

fn jobs(frame: &Frame, change: &Change) -> Html {
    let (words, project) = (frame.words(), &frame.workspace.project);
    let lanes = lane::yard(project, change.id()).map_or_default(|yard| Lane::all_in(&yard));
    html! {
        @if !lanes.is_empty() {
            section data-key="jobs" {
                h2 { (words.page_jobs) }
                ul.card.list {
                    @for lane in &lanes {
                        @let activity = lane.activity(project);
                        li data-key=(lane.task) {
                            div { b { (text::inert(&lane.id)) } " " (text::inert(&lane.title)) p.quiet { code { (lane.top.display()) } } }
                            span.tag.warn[activity == Activity::Waiting] { (text::inert(words.activity(&activity))) }
                        }
                    }
                }
            }
        }
    }
}

fn scenarios(frame: &Frame, change: &Change, report: &Report) -> Html {
    html! {
        @if !report.scenarios.is_empty() {
            section data-key="scenarios" {
                h2 { (frame.words().title_scenarios) }
                ul.card.list {
                    @for scenario in &report.scenarios {
                        @let has_passed = scenario.status == ScenarioStatus::Passed;
                        li.block {
                            div.heading { b { (scenario.name) } span.tag.good[has_passed].warn[!has_passed] { (frame.words().scenario(scenario.status)) } }
                            p { (scenario.description) }
                            @for case in &scenario.cases { p { code { (case) } } }
                            (setbacks::of_scenario(frame, change, &scenario.name))
                        }
                    }
                }
            }
        }
    }
}
