//! A card for each open question.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{layout::Frame, prose};
use crate::{
    base::{syntax, text},
    formats::markdown::imprint,
    formats::questions::Location,
    model::{AnswerEffect, Choice, Question, QuestionKind},
    run::tree,
    store::{
        Change,
        approvals::{self, approved_copy},
    },
};

const MOST_CHANGES: usize = 30;
const SURROUNDING_LINES: usize = 3;
const MOST_LINES: usize = 200;

/// Ties an answer to the question as it was shown. An approval's holds the digests of its documents.
pub fn digest(question: &Question) -> String {
    text::digest(syntax::json(question))
}

pub fn view(frame: &Frame) -> String {
    let words = frame.words();
    let asking = frame.changes.iter().filter(|change| !change.questions.is_empty()).take(MOST_CHANGES);
    let changes: Vec<_> = asking.filter_map(|change| frame.workspace.store().peek(&change.name).ok()).collect();
    let content = html! {
        h1 { (words.title_decisions) }
        @if changes.is_empty() { p.card.settled role="status" { "✓ " (words.page_nothing_waits) } }
        @for change in &changes {
            section id=(change.name) data-key=(change.name) {
                @for question in change.questions() { (card(frame, change, &question)) }
            }
        }
    };
    frame.page(words.title_decisions, &content)
}

fn card(frame: &Frame, change: &Change, question: &Question) -> Markup {
    let words = frame.words();
    let documents = question.options.iter().find_map(|option| {
        if let Some(AnswerEffect::Approve(documents)) = &option.effect { Some(documents) } else { None }
    });
    let may_waive = question.options.iter().any(|option| option.effect.as_ref().is_some_and(AnswerEffect::is_waiver));
    // An approval's id follows its content. The card stays, with its note, and only the choice is asked anew.
    let key = if question.kind == QuestionKind::Approval { "approval".to_owned() } else { question.id.to_string() };
    html! {
        form.card.question data-key=(key) data-change=(change.name) data-question=(question.id) data-shown=(digest(question)) {
            p.quiet { (frame.change_link(&change.name)) @if !question.task.is_empty() { " · " (question.task) } }
            h2 { (question.title) }
            @if question.kind == QuestionKind::Tests { figure.code { (patch(question.context.lines())) } }
            @else if !question.context.is_empty() { p.said { (text::inert(&question.context)) } }
            @if let Some(location) = &question.location { (source(frame, location)) }
            @if let Some(documents) = documents { (approval(frame, change, documents)) }
            fieldset data-key=(digest(question)) aria-label=(question.title) {
                @for choice in &question.options { (option(frame, question, choice)) }
            }
            label.note data-key="note" { span { (if may_waive { words.page_reason } else { words.page_note }) } textarea name="note" rows="2" {} }
            div.actions data-key="actions" { button { (words.page_submit) } output role="alert" {} }
        }
    }
}

fn option(frame: &Frame, question: &Question, choice: &Choice) -> Markup {
    let words = frame.words();
    html! {
        label.option {
            span.heading {
                input type="radio" name="value" value=(choice.value) required;
                b { (choice.label) }
                @if question.recommend.as_ref() == Some(&choice.value) { span.tag.accent { (words.page_recommended) } }
            }
            @if let Some(score) = &choice.score {
                span.score { progress value=(score) max="100" aria-label=(words.page_score) {} small { (score) } }
            }
            @for pro in &choice.pros { span.pro { (pro) } }
            @for con in &choice.cons { span.con { (con) } }
        }
    }
}

fn source(frame: &Frame, Location { file, start, end }: &Location) -> Markup {
    let Some(content) = frame.read(file) else { return outside(frame, file) };
    let (marked, content) = (*start..=end.unwrap_or(*start), text::inert(&content));
    let lines = content.lines().zip(1..).skip(start.saturating_sub(SURROUNDING_LINES + 1)).take(MOST_LINES);
    html! {
        figure.code {
            figcaption { (file) }
            pre tabindex="0" {
                @for (line, number) in lines.take_while(|(_, number)| *number <= marked.end().saturating_add(SURROUNDING_LINES)) {
                    span.marked[marked.contains(&number)] { small { (number) } (text::clip(line, 2000)) "\n" }
                }
            }
        }
    }
}

pub fn outside(frame: &Frame, file: &str) -> Markup {
    html! { p.warning { (file) ": " (frame.words().page_outside) } }
}

fn approval(frame: &Frame, change: &Change, documents: &BTreeMap<String, String>) -> Markup {
    let (words, project) = (frame.words(), &frame.workspace.project);
    html! {
        @for (file, digest) in documents {
            @let inside = project.contained(change.document(file));
            // Read again, so the text must still be the one that the question is about.
            @if let Some(content) = inside.and_then(|_| approvals::approvable(change, file)).filter(|content| imprint::fits(digest, content)) {
                @if let Some(earlier) = change.state.approvals.get(file).filter(|earlier| !imprint::fits(earlier, &content)) {
                    @match std::fs::read_to_string(approved_copy(project, earlier)) {
                        Ok(before) => (difference(words.page_since_approval, file, &before, &content)),
                        Err(_) => p.warning { (words.page_no_earlier_copy) },
                    }
                }
                details.document open data-key=(file) { summary { (file) } (prose::render(&content)) }
            } @else { (outside(frame, file)) }
        }
    }
}

fn difference(title: &str, file: &str, before: &str, after: &str) -> Markup {
    let patch = tree::unified(&format!("{before}\n"), &format!("{after}\n"), file).unwrap_or_default();
    html! {
        figure.code {
            figcaption { (file) " · " (title) }
            (self::patch(patch.lines().skip(2)))
        }
    }
}

fn patch<'a>(lines: impl Iterator<Item = &'a str>) -> Markup {
    html! {
        pre tabindex="0" {
            @for line in lines {
                span.added[line.starts_with('+')].removed[line.starts_with('-')] { @if line.starts_with("@@") { "⋯" } @else { (text::inert(line)) } "\n" }
            }
        }
    }
}
