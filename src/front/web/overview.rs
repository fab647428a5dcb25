//! The overview: what waits for the person, then every change.

use anyhow::Result;
use maud::{Markup, html};

use super::{
    graph,
    layout::{Frame, stages, time},
};
use crate::{
    base::{text, words::fill},
    store::{index::Summary, schedule::Schedule},
};

pub fn view(frame: &Frame) -> Result<String> {
    let (words, schedule) = (frame.words(), Schedule::of(&frame.changes)?);
    let (open, closed): (Vec<_>, Vec<_>) = frame.changes.iter().partition(|change| change.is_open());
    let waiting: Vec<_> =
        frame.changes.iter().flat_map(|change| change.questions.iter().map(move |title| (change, title))).collect();
    let content = html! {
        section data-key="waiting" {
            h1 { (words.page_waiting) }
            @if waiting.is_empty() { p.quiet { (words.page_nothing_waits) } } @else {
                ul.card.list.waiting {
                    @for (change, title) in waiting {
                        li {
                            div { (frame.change_link(&change.name)) p { (title) } }
                            a.button href={ (frame.base) "decisions#" (change.name) } { (words.page_answer) }
                        }
                    }
                }
            }
        }
        section data-key="open" {
            h2 { (words.page_open_changes) }
            @if open.is_empty() { p.quiet { (words.page_no_change) } } @else {
                ul.card.list.changes { @for change in open { (row(frame, change, &schedule)) } }
            }
            @for overlap in schedule.overlaps.iter().take(10) { p.warning { "⚠ " (overlap.warning()) } }
        }
        @if !schedule.blocked.is_empty() {
            section data-key="graph" {
                h2 { (words.page_dependencies) }
                div.card {
                    p.legend { b { (words.page_critical_path) } " " (schedule.critical_path.join(" → ")) }
                    div.scroll tabindex="0" { (graph::draw(frame, &schedule)) }
                }
            }
        }
        @if !closed.is_empty() {
            details data-key="closed" {
                summary { h2 { (words.page_closed_changes) " " small { (closed.len()) } } }
                ul.card.list.changes { @for change in closed { (row(frame, change, &schedule)) } }
            }
        }
    };
    Ok(frame.page(words.page_overview, &content))
}

fn row(frame: &Frame, change: &Summary, schedule: &Schedule) -> Markup {
    let words = frame.words();
    html! {
        li data-key=(change.name) {
            div {
                (frame.change_link(&change.name)) " " span.tag { (change.flow) }
                @if !change.is_open() { " " span.tag { (words.change_status(change.status)) } }
                @if !change.questions.is_empty() { " " span.tag.warn { (words.page_waiting) } }
                @if let Some(needs) = schedule.blocked.get(&change.name) { " " span.tag { (fill(words.waits_for, &[&text::listed(needs, 3)])) } }
                @if let Some(name) = &change.claimed_by { " " span.tag { (fill(words.claimed_by, &[name])) } }
                p { (change.goal) }
                @if let Some(error) = &change.error { p.warning { (error) } }
            }
            @if change.error.is_none() {
                div { (stages(change)) p.quiet { @if !change.step.is_empty() { (change.step) " · " } (time(change.last_active)) } }
            }
        }
    }
}
