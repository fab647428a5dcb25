//! Every open question, and the latest answers.

use maud::{Html, html};

use super::{
    card,
    layout::{Frame, time},
};
use crate::{
    base::text,
    engine::views::setbacks::Setbacks,
    model::{Answer, Time},
};

const LATEST_CHANGES: usize = 5;
const LATEST_ANSWERS: usize = 8;

pub fn view(frame: &Frame) -> String {
    let (words, store) = (frame.words(), frame.workspace.store());
    let asking = frame.changes.iter().filter(|change| !change.questions.is_empty());
    let changes: Vec<_> = asking.filter_map(|change| store.peek(&change.name).ok()).collect();
    let mut recent: Vec<_> = frame.changes.iter().filter(|change| change.last_answered.is_some()).collect();
    recent.sort_by_key(|change| std::cmp::Reverse(change.last_answered));
    let mut answers = Vec::new();
    for change in recent.iter().take(LATEST_CHANGES).filter_map(|change| store.peek(&change.name).ok()) {
        let own = Setbacks::of(&change).unwrap_or_default().answers.into_iter().rev().take(LATEST_ANSWERS);
        answers.extend(own.map(|(at, answer)| (at, answer, change.name.clone())));
    }
    answers.sort_by_key(|(at, ..)| std::cmp::Reverse(*at));
    let content = html! {
        h1 { (words.title_decisions) }
        // The script takes no card out of here, and adds new ones last, so that none moves under the pointer.
        div.cards data-keeps {
            @for change in &changes {
                @for (at, question) in change.questions().iter().enumerate() { (card::view(frame, change, question, at == 0)) }
            }
        }
        (frame.calm())
        @if !answers.is_empty() {
            section data-key="answers" {
                h2 { (words.page_latest_answers) }
                ul.card.list { @for (at, answer, change) in answers.iter().take(LATEST_ANSWERS) { (answered(frame, *at, answer, Some(change))) } }
            }
        }
    };
    frame.page(words.title_decisions, &content)
}

pub fn answered(frame: &Frame, at: Time, answer: &Answer, change: Option<&str>) -> Html {
    html! {
        li.block {
            div.heading {
                @if let Some(change) = change { (frame.change_link(change)) }
                span { (answer.title) " → " b { (answer.label) } }
                span.tag { (frame.words().channel(answer.channel)) }
                (time(at))
            }
            @if !answer.note.is_empty() { p.said.quiet { (text::inert(&answer.note)) } }
        }
    }
}
