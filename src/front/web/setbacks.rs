//! What went wrong, and what holds a change up.

use maud::{Html, html};

use super::{
    layout::{Frame, command, more, time},
    lines, logs,
};
use crate::{
    base::{invocation::Invocation, problem::Problem, text, words::fill},
    engine::views::setbacks::{Mishap, Setback, Setbacks},
    model::{ChangeStatus, StepKey},
    store::{
        Change, Step, approvals,
        index::Summary,
        schedule,
        sightings::{Complaint, Subject},
    },
};

const MOST_STANDING: usize = 5;
const MOST_EARLIER: usize = 50;

fn step_name(change: &Change, key: Option<&StepKey>) -> String {
    let stage =
        |key: &StepKey| change.stages.iter().find(|stage| stage.name == key.stage()).map(|stage| stage.title.clone());
    key.and_then(|key| change.step(key).map(Step::name).or_else(|| stage(key))).unwrap_or_default()
}

fn complaint(frame: &Frame, change: &Change, Complaint { message, detail, log }: &Complaint) -> Html {
    html! {
        (lines::quoted([&format!("✗ {message}")].into_iter().chain(detail).cloned().collect::<Vec<_>>().join("\n").as_str()))
        @if let Some(log) = log { p { (logs::link(frame, change, log)) } }
    }
}

pub fn one(frame: &Frame, change: &Change, setback: &Setback, is_open: bool) -> Html {
    let words = frame.words();
    let (title, said) = match &setback.mishap {
        Mishap::Refused { submission, .. } => (words.page_refused, submission.output.as_ref()),
        Mishap::Reviewed(submission) => (words.page_reviewed, submission.output.as_ref()),
        Mishap::Reopened(reason) => (words.page_reopened, Some(reason)),
        Mishap::Abandoned(reason) => (words.page_gave_up, Some(reason)),
        Mishap::EffectFailed => (words.page_effect_failed, None),
    };
    html! {
        details.setback open[is_open] data-key={ (setback.at) (title) } {
            summary {
                b { (fill(title, &[&step_name(change, setback.step.as_ref())])) }
                @if let Mishap::Refused { checks, .. } = &setback.mishap { @for check in checks { span.tag.warn { (words.check(check)) } " " } }
                (time(setback.at))
            }
            @if let Some(said) = said.filter(|said| !said.is_empty()) {
                p.said { @if matches!(setback.mishap, Mishap::Refused { .. }) { span.quiet { (words.page_agent_said) } " " } (text::inert(said)) }
            }
            @if let Mishap::Refused { tests, .. } = &setback.mishap {
                @if !tests.is_empty() { p { span.quiet { (words.page_failing_tests) } @for test in tests { " " code { (test) } } } }
            }
            @for each in &setback.complaints { (complaint(frame, change, each)) }
        }
    }
}

/// Why it last failed, where this clone ran it.
pub fn of_scenario(frame: &Frame, change: &Change, name: &str) -> Html {
    let has_failed = change.state.scenarios.get(name).is_some_and(|scenario| matches!(scenario.ran, Some((false, _))));
    let subject = Subject::Scenario(name.to_owned());
    let latest = change.troubles().into_iter().rfind(|trouble| has_failed && trouble.subject == subject);
    html! { @for each in latest.iter().flat_map(|trouble| &trouble.complaints) { (complaint(frame, change, each)) } }
}

/// What a person must untangle before the change can go on.
pub fn tangles(frame: &Frame, change: &Summary) -> Html {
    let words = frame.words();
    let hopeless = change.needs.iter().filter(|_| change.is_open()).filter_map(|need| match frame.summary(need) {
        Some(other) => (other.status == ChangeStatus::Abandoned).then_some((need, words.page_need_abandoned)),
        None => Some((need, words.page_need_absent)),
    });
    html! {
        @for (need, why) in hopeless {
            p.warning { (fill(why, &[need])) " " (words.page_drop_need) " " (command(&schedule::drop_need(&change.name, need))) }
        }
        @if change.has_twin {
            p.warning { (words.page_twin) " " (command(&Invocation::of("change").word("rename").word(&change.name).blank("…"))) }
        }
    }
}

fn problem(Problem { message, fix, .. }: &Problem) -> Html {
    lines::quoted(&format!("✗ {message}\n{fix}"))
}

pub fn standing(frame: &Frame, change: &Change, all: &Setbacks) -> Html {
    let words = frame.words();
    let lacks_plan = change.current_stage().is_some_and(|stage| change.lacks_plan(stage));
    let lost = change.current().filter(|_| change.state.is_open()).map_or_default(approvals::lost);
    let is_standing = |setback: &&Setback| setback.stands && (setback.step.is_some() || change.state.abandoned);
    let (mut standing, mut earlier): (Vec<_>, Vec<_>) = all.all.iter().rev().partition(is_standing);
    earlier.extend(standing.drain(MOST_STANDING.min(standing.len())..));
    earlier.sort_by_key(|setback| std::cmp::Reverse(setback.at));
    let has_bad_plan = change.state.is_open() && (lacks_plan || change.plan.as_ref().is_some_and(Result::is_err));
    html! {
        @if has_bad_plan || !lost.is_empty() || !all.all.is_empty() {
            section data-key="setbacks" {
                h2 { (words.page_setbacks) }
                div.card.bad[has_bad_plan || !lost.is_empty() || !standing.is_empty()] {
                    @if has_bad_plan { div.setback { b { (words.page_bad_plan) } (problem(&change.plan_problem())) } }
                    @for each in &lost { (problem(each)) }
                    @for (at, setback) in standing.iter().enumerate() { (one(frame, change, setback, at == 0)) }
                    @if !earlier.is_empty() {
                        details.setback data-key="earlier" {
                            summary { b { (words.page_earlier_setbacks) } small { (earlier.len()) } }
                            @for setback in earlier.iter().take(MOST_EARLIER) { (one(frame, change, setback, false)) }
                            (more(frame, earlier.len().saturating_sub(MOST_EARLIER)))
                        }
                    }
                }
            }
        }
    }
}
