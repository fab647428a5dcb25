//! An open question, with what a person needs in order to answer it.

use std::fs;

use maud::{Html, html};

use super::{
    documents, forms,
    layout::Frame,
    lines,
    seen::{self, Texts},
    setbacks,
};
use crate::{
    base::{text, words::fill},
    engine::{lanes::draft, views::setbacks::Setbacks},
    formats::markdown::imprint,
    model::{AnswerEffect, Choice, Question, QuestionKind},
    run::lane::{self, Lane},
    store::{Change, approvals},
};

const MOST_TRIES: usize = 3;

/// A document is read again here, so one that is no longer what the question is about is left out.
fn texts(frame: &Frame, change: &Change, question: &Question) -> Texts {
    let Some(documents) = question.documents() else { return [(String::new(), question.context.clone())].into() };
    let text = |(file, imprint): (&String, &String)| {
        frame.workspace.project.contained(change.document(file))?;
        Some((file.clone(), approvals::approvable(change, file).filter(|content| imprint::fits(imprint, content))?))
    };
    documents.iter().filter_map(text).collect()
}

pub fn view(frame: &Frame, change: &Change, question: &Question, is_first: bool) -> Html {
    let (words, key, shown) = (frame.words(), seen::key(change, question), question.digest());
    let texts = texts(frame, change, question);
    if seen::can_change(question) {
        seen::keep(&frame.workspace.project, &key, &shown, &texts);
    }
    let is_whole = question.documents().is_none_or(|documents| documents.len() == texts.len());
    let may_waive = question.options.iter().any(|option| option.effect.as_ref().is_some_and(AnswerEffect::is_waiver));
    html! {
        form.card.question id=[is_first.then(|| format!("of-{}", change.name))] autocomplete="off" data-key=(key) data-change=(change.name)
            data-change-id=(change.id()) data-question=(question.id) data-shown=(shown) {
            p.quiet { (frame.change_link(&change.name)) @if !question.task.is_empty() { " · " (question.task) } }
            h2 { (question.title) }
            div.account data-key="account" {
                (context(frame, change, question))
                @if let Some(location) = &question.location { (documents::excerpt(frame, location)) }
                @if question.kind == QuestionKind::Approval { (approval(frame, change, question, &texts)) }
                @if question.lane.is_some() { (tried_in_lane(frame, change, question).unwrap_or_default()) } @else { (tried(frame, change, question)) }
            }
            @if let Some(first) = frame.seen(&key).filter(|first| *first != shown) { (changed(frame, &seen::recall(&frame.workspace.project, &key, first), &texts, &shown)) }
            @if let Some(stop) = change.state.stop_at(question) { p.warning.said data-key="stop" { (words.page_stopped) " " (text::inert(&stop.note)) } }
            fieldset data-key={ (shown) (is_whole) } aria-label=(question.title) {
                @for choice in &question.options { (option(frame, question, choice, is_whole)) }
            }
            (forms::closing(frame, if may_waive { words.page_reason } else { words.page_note }, words.page_submit))
        }
    }
}

fn context(frame: &Frame, change: &Change, question: &Question) -> Html {
    let all: Vec<_> = question.context.lines().collect();
    let starts_file =
        |at: &usize| all[*at].starts_with("--- ") && all.get(at + 1).is_some_and(|next| next.starts_with("@@"));
    let starts: Vec<_> = (0..all.len()).filter(|_| question.kind == QuestionKind::Tests).filter(starts_file).collect();
    let cut = frame.words().diff_cut.split('{').next().unwrap_or_default();
    let end = all.len() - usize::from(!starts.is_empty() && all.last().is_some_and(|last| last.starts_with(cut)));
    let said = all[..starts.first().copied().unwrap_or(end)].join("\n");
    html! {
        @if !said.is_empty() { p.said { (text::inert(&said)) } }
        @for (&start, &next) in starts.iter().zip(starts.iter().skip(1).chain([&end])) {
            (lines::side_by_side(frame, &all[start]["--- ".len()..], all[start + 1..next].iter().copied()))
        }
        @if end < all.len() { p.warning { a href={ (frame.change_address(&change.name)) "#changed-tests" } { (all[end]) } } }
    }
}

/// The notice stands by the options, wherever the change itself was.
fn changed(frame: &Frame, first: &Texts, now: &Texts, shown: &str) -> Html {
    let words = frame.words();
    html! {
        div.changed data-key={ "changed" (shown) } {
            p.warning role="alert" { (words.page_changed) }
            @for (name, text) in now.iter().filter(|(name, text)| first.get(*name) != Some(text)) {
                (lines::difference(words.page_since_seen, name, first.get(name).map_or("", String::as_str), text))
            }
            label { input type="checkbox" name="hasRead"; " " (words.page_have_read) }
        }
    }
}

fn approval(frame: &Frame, change: &Change, question: &Question, texts: &Texts) -> Html {
    let (words, project) = (frame.words(), &frame.workspace.project);
    let last = change.state.answers.iter().rfind(|answer| answer.kind == QuestionKind::Approval);
    let request = last.filter(|answer| answer.effect.is_none());
    html! {
        @if let Some(request) = request {
            @let whole = request.file.as_ref().and_then(|file| frame.read(change.document(file)).ok());
            blockquote.said data-key="request" { b { (words.page_requested) " " (request.label) } "\n" (text::inert(whole.as_ref().unwrap_or(&request.note))) }
        }
        @for file in question.documents().into_iter().flat_map(|documents| documents.keys()) {
            div data-key=(file) {
                @if let Some(content) = texts.get(file) {
                    @match request.and_then(|_| fs::read_to_string(approvals::returned_copy(change, file)).ok()) {
                        Some(before) if before == *content => p.quiet { (fill(words.page_unchanged, &[file])) },
                        Some(before) => (lines::difference(words.page_since_request, file, &before, content)),
                        None => {},
                    }
                    @if let Some(earlier) = change.state.approvals.get(file).filter(|earlier| !imprint::fits(earlier, content)) {
                        @match fs::read_to_string(approvals::approved_copy(project, earlier)) {
                            Ok(before) => (lines::difference(words.page_since_approval, file, &before, content)),
                            Err(_) => p.warning { (words.page_no_earlier_copy) },
                        }
                    }
                    details.document open { summary { (file) } (documents::body(frame, change, file, content)) }
                } @else { (documents::unread(file, words.page_outside)) }
            }
        }
    }
}

/// Why the step is stuck, or the scenario is to be given up.
/// A task's refusals are in its draft until it lands.
fn tried_in_lane(frame: &Frame, change: &Change, question: &Question) -> Option<Html> {
    let all = Lane::all_in(&lane::yard(&frame.workspace.project, change.id()).ok()?);
    let own = draft::workspace(all.iter().find(|lane| Some(&lane.task) == question.lane.as_ref())?).ok()?;
    Some(tried(frame, &own.store().peek(&change.name).ok()?, question))
}

fn tried(frame: &Frame, change: &Change, question: &Question) -> Html {
    let scenario = question.options.iter().find_map(|option| match &option.effect {
        Some(AnswerEffect::WaiveScenario(name)) => Some(name),
        _ => None,
    });
    let step = question.step.as_ref().filter(|_| question.kind == QuestionKind::Obstacle);
    let all = step.and_then(|_| Setbacks::of(change).ok()).unwrap_or_default();
    let tries: Vec<_> = step.into_iter().flat_map(|step| all.of_step(step).rev()).take(MOST_TRIES).collect();
    html! {
        @if let Some(name) = scenario { (setbacks::of_scenario(frame, change, name)) }
        @if !tries.is_empty() {
            h3 { (frame.words().page_tried) }
            @for (at, setback) in tries.iter().enumerate() { (setbacks::one(frame, change, setback, at == 0)) }
        }
    }
}

/// Nothing can be granted on a card that does not show all that it is about.
fn option(frame: &Frame, question: &Question, choice: &Choice, is_whole: bool) -> Html {
    let (words, grants) = (frame.words(), choice.effect.as_ref().is_some_and(AnswerEffect::grants));
    html! {
        label.option {
            span.label { input type="radio" name="value" value=(choice.value) required disabled[grants && !is_whole]; b { (choice.label) } }
            @if question.recommend.as_ref() == Some(&choice.value) { span.tag.accent { (words.page_recommended) } }
            @if let Some(score) = &choice.score {
                span.score { progress value=(score) max="100" aria-label=(words.page_score) {} small { (score) } }
            }
            @for pro in &choice.pros { span.pro { (pro) } }
            @for con in &choice.cons { span.con { (con) } }
        }
    }
}
