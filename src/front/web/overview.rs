//! The overview: what waits for the person, then every change.

use std::collections::BTreeMap;

use maud::{Html, html};

use super::{
    graph,
    layout::{Frame, command, time},
    setbacks,
};
use crate::{
    base::{invocation::Invocation, text, words::fill},
    store::{index::Summary, schedule},
};

pub fn view(frame: &Frame) -> String {
    let (words, blocked) = (frame.words(), schedule::blocked(&frame.changes));
    let (open, closed): (Vec<_>, Vec<_>) = frame.changes.iter().partition(|change| change.is_open());
    let waiting: Vec<_> =
        frame.changes.iter().flat_map(|change| change.questions.iter().map(move |title| (change, title))).collect();
    let content = html! {
        section data-key="waiting" {
            h1 { (words.page_waiting) }
            @if !waiting.is_empty() {
                ul.card.list.waiting {
                    @for (change, title) in waiting {
                        li { div { (frame.change_link(&change.name)) p { (title) } } (frame.answer_link(&change.name)) }
                    }
                }
            }
            (frame.calm())
        }
        section data-key="open" {
            h2 { (words.page_open_changes) }
            @if open.is_empty() {
                div.card.stack { p { (words.page_no_change) " " (words.page_first) } p { (command(&Invocation::start().flag("goal").blank(words.the_goal))) } }
            } @else {
                ul.card.list.changes { @for change in &open { (row(frame, change, &blocked)) } }
            }
            @for overlap in schedule::overlaps(&frame.changes).iter().take(10) {
                p.warning { "⚠ " (fill(words.page_overlap, &[&text::listed(&overlap.changes, 5), &text::line(&overlap.file, 200)])) }
            }
        }
        (graph::view(frame, &open))
        @if !closed.is_empty() {
            details data-key="closed" {
                summary { h2 { (words.page_closed_changes) " " small { (closed.len()) } } }
                ul.card.list.changes { @for change in closed { (row(frame, change, &blocked)) } }
            }
        }
    };
    frame.page(words.page_overview, &content)
}

fn row(frame: &Frame, change: &Summary, blocked: &BTreeMap<String, Vec<String>>) -> Html {
    let words = frame.words();
    html! {
        li data-key=(change.name) {
            div {
                (frame.change_link(&change.name))
                @if !change.is_open() { " " span.tag { (words.change_status(change.status)) } }
                @if !change.questions.is_empty() { " " span.tag.warn { (words.page_waiting) } }
                @if change.is_open() && change.attempts > 0 { " " span.tag.warn { (fill(words.page_refused_times, &[&change.attempts.to_string()])) } }
                @if change.is_open() && change.has_bad_plan { " " span.tag.warn { (words.page_bad_plan) } }
                @if let Some(needs) = blocked.get(&change.name) { " " span.tag { (fill(words.waits_for, &[&text::listed(needs, 3)])) } }
                @if let Some(name) = &change.claimed_by { " " span.tag { (fill(words.claimed_by, &[name])) } }
                p { (change.goal) }
                @if let Some(error) = &change.error { p.warning { code { (error) } } }
                (setbacks::tangles(frame, change))
            }
            @if change.error.is_none() {
                div { (frame.stages(change)) p.quiet { @if !change.step.is_empty() { (change.step) " · " } (time(change.last_active)) } }
            }
        }
    }
}
