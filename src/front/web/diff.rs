//! What a change has edited: the list of its files, one file's diff, and old tests beside their new text.

use anyhow::Result;
use maud::{Html, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{
    layout::{Frame, more},
    lines, revise,
};
use crate::{
    base::text,
    engine::views::{diff, report::Report},
    run::Checkout,
    store::Change,
};

const MOST_LINES: usize = 5000;
const LISTED_OPENLY: usize = 30;

fn address(frame: &Frame, change: &Change, path: &str) -> String {
    format!("{}/diff?file={}", frame.change_address(&change.name), utf8_percent_encode(path, NON_ALPHANUMERIC))
}

pub fn files(frame: &Frame, change: &Change, report: &Report) -> Html {
    html! {
        @if !report.files.is_empty() {
            details open[report.files.len() <= LISTED_OPENLY] data-key="files" {
                summary { h2 { (frame.words().title_files) " " small { (report.files.len() + report.more_files) } } }
                ul.card.list.files {
                    @for (path, (added, removed)) in report.files.iter().zip(&report.lines) {
                        li { a href=(address(frame, change, path)) { (text::inert(path)) } span.counts { ins { "+" (added) } " " del { "−" (removed) } } }
                    }
                }
                (more(frame, report.more_files))
            }
        }
    }
}

pub fn changed_tests(frame: &Frame, change: &Change, report: &Report, checkout: &mut Checkout) -> Html {
    let (words, proof) = (frame.words(), &report.status.proof);
    html! {
        @if !proof.changed_tests.is_empty() {
            section #changed-tests data-key="changed-tests" {
                h2 { (words.title_changed_tests) }
                div.card.stack {
                    @for line in proof.changes(words, 100) { p.warning { (line) } }
                    @for (path, patch) in diff::of_tests(change, &proof.changed_tests, checkout).unwrap_or_default() {
                        (lines::side_by_side(frame, &path, patch.lines().take(MOST_LINES)))
                        (more(frame, patch.lines().count().saturating_sub(MOST_LINES)))
                    }
                }
            }
        }
    }
}

pub fn view(frame: &Frame, name: &str) -> Result<String> {
    let (words, change, path) = (frame.words(), frame.change(name)?, frame.asked("file").unwrap_or_default());
    let patch = diff::of_file(&change, path, &mut Checkout::new(frame.workspace))?;
    let content = html! {
        (frame.heading_with_way_back(path, Some(&change.name)))
        @match &patch {
            None => p.quiet { (words.page_no_diff) },
            Some(patch) if !patch.contains("\n@@") => p.quiet { (words.page_no_lines) },
            Some(patch) => figure.code.whole data-file=(path) {
                figcaption { (text::inert(path)) (lines::comment_button(frame)) }
                (lines::unified(patch.lines().take(MOST_LINES)))
                (more(frame, patch.lines().count().saturating_sub(MOST_LINES)))
            },
        }
        (revise::form(frame, &change))
    };
    Ok(frame.page(path, &content))
}
