//! A command's log: the part around its first failure, and its end.

use std::{collections::VecDeque, path::Path, sync::LazyLock};

use maud::{Html, html};
use regex::Regex;

use super::layout::Frame;
use crate::{
    base::{name, text, words::fill},
    run::log,
    store::Change,
};

const BEFORE_FAILURE: usize = 300;
const AFTER_FAILURE: usize = 1000;
const LAST_LINES: usize = 1500;

static FAILURE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"\b(FAIL|FAILED|FAILURES?|ERRORS?|not ok|panicked|Traceback|AssertionError|\d+ failing)\b|^error\b|^\s*[✗✖✕●]",
    )
    .ok()
});

pub fn link(frame: &Frame, change: &Change, log: &str) -> Html {
    html! { @if name::is_valid(log) { a.log href={ (frame.base) "logs/" (log) "?change=" (change.name) } { (frame.words().page_log) } } }
}

/// A line with its number.
type Numbered = (usize, String);

/// The lines to show, and the number of the first that tells of a failure.
fn excerpt(path: &Path) -> anyhow::Result<(Vec<Numbered>, Option<usize>)> {
    let (mut kept, mut last, mut failure, mut number) = (Vec::new(), VecDeque::new(), None, 0);
    log::each_line(path, |line| {
        number += 1;
        if failure.is_none() && FAILURE.as_ref().is_some_and(|pattern| pattern.is_match(line)) {
            failure = Some(number);
            kept.extend(last.drain(..).skip_while(|(earlier, _)| earlier + BEFORE_FAILURE < number));
        }
        let line = (number, text::clip(line, 2000).into_owned());
        if failure.is_some_and(|at| number <= at + AFTER_FAILURE) {
            kept.push(line);
        } else {
            last.push_back(line);
            last.drain(..last.len().saturating_sub(LAST_LINES));
        }
    })?;
    kept.extend(last);
    Ok((kept, failure))
}

pub fn view(frame: &Frame, name: &str) -> String {
    let (words, project) = (frame.words(), &frame.workspace.project);
    let path = name::is_valid(name).then(|| project.contained(project.runtime("logs").join(name))).flatten();
    let title = fill(words.page_log_of, &[words.label(name.rsplit_once('-').map_or(name, |(command, _)| command))]);
    let content = html! {
        (frame.heading_with_way_back(&title, frame.asked("change")))
        @if let Some(Ok((lines, failure))) = path.map(|path| excerpt(&path)) {
            @let start = failure.or(lines.last().map(|(number, _)| *number));
            figure.code.whole {
                figcaption { ".steprail/.runtime/logs/" (name) }
                pre tabindex="0" {
                    @for (at, (number, line)) in lines.iter().enumerate() {
                        @let skipped = number - 1 - at.checked_sub(1).map_or(0, |before| lines[before].0);
                        @if skipped > 0 { span.gap { (fill(words.page_left_out, &[&skipped.to_string()])) "\n" } }
                        span.marked[failure == Some(*number)] data-start[start == Some(*number)] { small { (number) } (text::inert(line)) "\n" }
                    }
                }
            }
        } @else { p.quiet { (words.page_no_log) } }
    };
    frame.page(&title, &content)
}
