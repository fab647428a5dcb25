//! The parts that every form has. The script keeps its draft under the form's key.

use maud::{Html, html};

use super::layout::{Frame, link_states};

/// The script lists the person's comments on lines in there.
pub fn comments(frame: &Frame) -> Html {
    html! { div.comments data-key="comments" { b { (frame.words().page_comments) } ul data-own {} } }
}

pub fn closing(frame: &Frame, note: &str, send: &str) -> Html {
    html! {
        (comments(frame))
        label.note data-key="note" { span { (note) } textarea name="note" rows="2" {} }
        div.actions data-key="actions" { button.send { (send) } output data-own role="status" {} (link_states(frame.words())) }
    }
}
