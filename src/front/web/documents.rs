//! A change's documents, and excerpts of the project's files.

use maud::{Html, html};

use super::{
    layout::{Frame, more},
    lines, prose,
};
use crate::{
    base::{project::FOLDER, text},
    formats::{markdown::imprint, questions::Location},
    store::{Change, approvals},
};

const MOST_DOCUMENTS: usize = 100;
const SURROUNDING_LINES: usize = 3;
const MOST_LINES: usize = 200;

/// Its path in the project, which is how a comment names it.
pub fn path(change: &Change, file: &str) -> String {
    format!("{FOLDER}/changes/{}/{file}", change.name)
}

/// As it reads, with whatever that leaves out, and its source.
pub fn body(frame: &Frame, change: &Change, file: &str, content: &str) -> Html {
    let (words, content) = (frame.words(), text::inert(content));
    let all = || (1..).zip(content.lines());
    let prose = imprint::is_markdown(file).then(|| prose::render(&content));
    html! {
        div.reading data-file=(path(change, file)) {
            @if let Some(prose) = &prose {
                (prose.html)
                @if !prose.hidden.is_empty() {
                    figure.code.notice data-key="hidden" {
                        figcaption { (words.page_hidden) }
                        (lines::numbered(all().filter(|(number, _)| prose.hidden.binary_search(number).is_ok()), |_| true))
                    }
                }
            }
            details.code.source open[prose.is_none()] { summary { (words.page_source) } (lines::numbered(all(), |_| false)) }
            (lines::comment_button(frame))
        }
    }
}

pub fn unread(file: &str, why: &str) -> Html {
    html! { p.warning { (file) ": " (why) } }
}

pub fn all(frame: &Frame, change: &Change) -> Html {
    let (words, names) = (frame.words(), change.all_documents());
    html! {
        @if !names.is_empty() {
            section data-key="documents" {
                h2 { (words.title_documents) }
                @for file in names.iter().take(MOST_DOCUMENTS) {
                    details.card data-key=(file) {
                        summary { b { (file) } @if approvals::is_approved(change, file) { span.tag.good { (words.page_approved) } } }
                        @match frame.read(change.document(file)) {
                            Ok(content) => (body(frame, change, file, &content.replace("\r\n", "\n"))),
                            Err(why) => (unread(file, why)),
                        }
                    }
                }
                (more(frame, names.len().saturating_sub(MOST_DOCUMENTS)))
            }
        }
    }
}

pub fn excerpt(frame: &Frame, location: &Location) -> Html {
    let content = match frame.read(&location.file) {
        Ok(content) => content,
        Err(why) => return unread(&location.file, why),
    };
    let found = location.follow(&content);
    let (start, end) = found
        .clone()
        .map_or((location.start, location.end.unwrap_or(location.start)), std::ops::RangeInclusive::into_inner);
    let around = (1..).zip(content.lines()).skip(start.saturating_sub(SURROUNDING_LINES + 1)).take(MOST_LINES);
    let around = around.take_while(|(number, _)| *number <= end.saturating_add(SURROUNDING_LINES));
    html! {
        @if found.is_none() { p.warning { (frame.words().page_lines_gone) } }
        figure.code data-file=(location.file) {
            figcaption { (location.file) }
            (lines::numbered(around.map(|(number, line)| (number, &line[..line.floor_char_boundary(2000)])), |number| found.as_ref().is_some_and(|found| found.contains(&number))))
        }
    }
}
