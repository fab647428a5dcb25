//! Sending a change back with comments, where no question of it is open to take them.

use maud::{Html, html};

use super::{forms, layout::Frame};
use crate::{
    formats::stage::check::Expect,
    store::{Change, Step},
};

pub fn form(frame: &Frame, change: &Change) -> Html {
    let words = frame.words();
    let is_asking = !change.questions().is_empty();
    let is_reached = |step: &Step| !step.is_passed_over() && (!step.is_pending() || change.current() == Some(*step));
    let steps: Vec<_> = change.steps().filter(is_reached).collect();
    let writes_code = |step: &&Step| {
        step.definition.expects_of_tests() == Some(Expect::Pass)
            && step.definition.watches_tree()
            && !step.definition.helper
    };
    let likeliest = steps
        .iter()
        .filter(writes_code)
        .rfind(|step| step.is_repeated())
        .or_else(|| steps.iter().find(writes_code))
        .or(steps.last());
    html! {
        @if is_asking {
            div.card.pending data-key="pending" data-change-id=(change.id()) { (forms::comments(frame)) (frame.answer_link(&change.name)) }
        }
        div data-keeps data-key="revise" {
            @if !is_asking {
            form.card.question.revise autocomplete="off" data-key={ "revise" (change.id()) } data-change=(change.name) data-change-id=(change.id()) {
                h2 { (words.page_revise) }
                label.note {
                    span { (words.page_revise_from) }
                    select name="step" { @for step in &steps { option value=(step.key) selected[Some(step) == likeliest] data-key=(step.key) { (step.name()) } } }
                }
                (forms::closing(frame, words.page_note, words.page_revise_send))
            }
            }
        }
    }
}
