//! The living spec: each capability with how its requirements stand, and one of them in full.

use maud::{Html, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{
    layout::{Frame, time},
    prose,
};
use crate::{
    base::text,
    engine::views::spec::SpecView,
    specs::standing::{RequirementView, ScenarioStanding, SpecStatus},
};

/// A spec with more is opened a capability at a time.
const MOST_IN_FULL: usize = 60;

pub fn view(frame: &Frame) -> String {
    let (words, spec) = (frame.words(), SpecView::of(frame.workspace));
    let chosen = frame.asked("capability");
    let all = spec.requirements.chunk_by(|a, b| a.capability == b.capability);
    let is_open = |name: &str| chosen.map_or(spec.requirements.len() <= MOST_IN_FULL, |chosen| chosen == name);
    let content = html! {
        section.lead {
            h1 { (words.page_spec) }
            p { (spec.tally()) }
            @if let Some(at) = spec.ran_at { p.quiet { (words.page_last_run) " " (time(at)) } }
            @for problem in &spec.failures { p.warning { (text::inert(&format!("{problem}. {}", problem.fix))) } }
        }
        @for group in all.clone().filter(|group| is_open(&group[0].capability)) {
            section data-key=(group[0].capability) {
                h2 { (text::inert(&group[0].capability)) }
                ul.card.list { @for it in group { (requirement(frame, it)) } }
            }
        }
        @if all.clone().any(|group| !is_open(&group[0].capability)) {
            section data-key="/others" {
                ul.card.list { @for group in all.filter(|group| !is_open(&group[0].capability)) { (capability(frame, group)) } }
            }
        }
    };
    frame.page(words.page_spec, &content)
}

fn tag(frame: &Frame, status: SpecStatus, count: Option<usize>) -> Html {
    html! {
        span.tag.good[status == SpecStatus::Proved].warn[status == SpecStatus::Failing] {
            @if let Some(count) = count { (count) " " }
            (frame.words().standing(status))
        }
    }
}

fn capability(frame: &Frame, group: &[RequirementView]) -> Html {
    let name = &group[0].capability;
    let counts = SpecStatus::ALL.map(|status| (status, group.iter().filter(|it| it.status == status).count()));
    html! {
        li.block data-key=(name) {
            div.heading {
                a.name href={ (frame.base) "spec?capability=" (utf8_percent_encode(name, NON_ALPHANUMERIC)) } { (text::inert(name)) }
                @for (status, count) in counts.into_iter().filter(|(_, count)| *count > 0) { (tag(frame, status, Some(count))) }
            }
        }
    }
}

fn maker(frame: &Frame, change: Option<&String>) -> Html {
    html! {
        @if let Some(name) = change {
            " " @if frame.summary(name).is_some() { (frame.change_link(name)) } @else { small { (text::inert(name)) } }
        }
    }
}

fn requirement(frame: &Frame, it: &RequirementView) -> Html {
    html! {
        li.block data-key=(it.name) {
            details open[it.status == SpecStatus::Failing] {
                summary { b { (text::inert(&it.name)) } " " (tag(frame, it.status, None)) }
                div.prose { (prose::render(&text::inert(&it.text)).html) }
                @for one in &it.scenarios { (scenario(frame, one, it)) }
            }
            (maker(frame, it.change.as_ref()))
        }
    }
}

fn scenario(frame: &Frame, it: &ScenarioStanding, within: &RequirementView) -> Html {
    let words = frame.words();
    html! {
        div.scenario {
            div.heading { (text::inert(&it.name)) (tag(frame, it.status, None)) (maker(frame, it.change.as_ref().filter(|_| it.change != within.change))) }
            div.prose { (prose::render(&text::inert(&it.text)).html) }
            @for test in &it.tests { p.warning[test.is_failing()] { code { (text::inert(&test.id)) } " " (words.test_state(test.state)) } }
            @if it.edited { p.warning { (words.spec_edited) } }
        }
    }
}
