//! What the views share. `html!` escapes every value that it is given.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use maud::{DOCTYPE, Html, html};

use crate::{
    base::{
        code::Code,
        files,
        invocation::Invocation,
        limits,
        problem::{Problem, has_code},
        text,
        words::{Language, Words, fill},
    },
    formats::spec::SpecFolder,
    model::Time,
    store::{Change, Workspace, index::Summary},
};

pub struct Frame<'a> {
    pub workspace: &'a Workspace,
    /// Sorted by name.
    pub changes: Vec<Summary>,
    /// The path that every address starts with.
    pub base: &'a str,
    pub query: &'a HashMap<String, String>,
}

impl<'a> Frame<'a> {
    pub fn words(&self) -> &'static Words {
        self.workspace.words()
    }

    pub fn asked(&self, key: &str) -> Option<&str> {
        self.query.get(key).map(String::as_str)
    }

    /// The digest that the card with this key had when the person first saw it.
    pub fn seen(&self, key: &str) -> Option<&str> {
        self.asked("seen")?.split('.').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('-'))
    }

    pub fn change(&self, typed: &str) -> Result<Change<'a>> {
        self.workspace.store().peek(&self.workspace.project.change_named(typed))
    }

    pub fn summary(&self, name: &str) -> Option<&Summary> {
        self.changes.binary_search_by(|change| change.name.as_str().cmp(name)).ok().map(|at| &self.changes[at])
    }

    /// The text of a file inside the project, or why there is none.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<String, &'static str> {
        let words = self.words();
        match files::read(&self.workspace.project.contained(path).ok_or(words.page_outside)?, limits::DOCUMENT) {
            Ok(found) => found.ok_or(words.page_outside),
            Err(error) => Err(if has_code(&error, Code::NotText) { words.page_not_text } else { words.page_too_large }),
        }
    }

    pub fn change_address(&self, name: &str) -> String {
        format!("{}changes/{name}", self.base)
    }

    pub fn change_link(&self, name: &str) -> Html {
        html! { a.name href=(self.change_address(name)) { (name) } }
    }

    pub fn answer_link(&self, change: &str) -> Html {
        html! { a.button href={ (self.base) "decisions#of-" (change) } { (self.words().page_answer) } }
    }

    /// It stays in view, however far down the page starts.
    pub fn heading_with_way_back(&self, title: &str, change: Option<&str>) -> Html {
        let (words, change) = (self.words(), change.filter(|name| self.summary(name).is_some()));
        let address = change.map_or_else(|| self.base.to_owned(), |name| self.change_address(name));
        html! { div.titlebar { h1 { (text::inert(title)) } a href=(address) { (fill(words.page_back, &[change.unwrap_or(words.page_overview)])) } } }
    }

    /// Says that nothing waits, only where that is known.
    pub fn calm(&self) -> Html {
        let unread: Vec<_> =
            self.changes.iter().filter(|change| change.error.is_some()).map(|change| &change.name).collect();
        html! {
            @if !unread.is_empty() {
                p.warning data-key="calm" { (fill(self.words().page_unreadable, &[&text::listed(&unread, 10)])) }
            } @else if self.changes.iter().all(|change| change.questions.is_empty()) {
                p.settled role="status" data-key="calm" { "✓ " (self.words().page_nothing_waits) }
            }
        }
    }

    /// A bar for each stage of a flow.
    pub fn stages(&self, change: &Summary) -> Html {
        html! {
            ol.stages {
                @for (name, done, total) in &change.stages {
                    @let title = self.workspace.library.stage(name).map_or_else(|_| name.clone(), |stage| stage.title.clone());
                    li.current[*name == change.stage] {
                        progress value=(done) max=(total.max(&1)) aria-label=(title) {}
                        span { (title) } " " small { (done) "/" (total) }
                    }
                }
            }
        }
    }

    pub fn page(&self, title: &str, content: &Html) -> String {
        let (words, project) = (self.words(), self.workspace.project.name());
        let waiting: usize = self.changes.iter().map(|change| change.questions.len()).sum();
        let count = if waiting > 0 { format!("({waiting}) ") } else { String::new() };
        let current = |name: &str| (name == title).then_some("page");
        let body = html! {
            header {
                a.brand href=(self.base) { img src={ (self.base) "icon.svg" } alt="steprail"; span { (project) } }
                nav {
                    a href=(self.base) aria-current=[current(words.page_overview)] { (words.page_overview) }
                    a href={ (self.base) "decisions" } aria-current=[current(words.title_decisions)] {
                        (words.title_decisions)
                        @if waiting > 0 { span.count { (waiting) } }
                    }
                    @if SpecFolder::living(&self.workspace.project).0.exists() {
                        a href={ (self.base) "spec" } aria-current=[current(words.page_spec)] { (words.page_spec) }
                    }
                }
            }
            main data-sent=(words.page_sent) data-closed=(words.page_gone) data-remove=(words.page_remove) { (content) }
            (comment_dialog(words))
        };
        document(self.base, self.workspace.config.language, &format!("{count}{title} · {project}"), &body)
    }
}

/// The style shows the one that holds, if any does.
pub fn link_states(words: &Words) -> Html {
    html! { span.link.stopped { (spoken(words.page_offline)) } span.link.hung { (words.page_hung) } span.link.ended { (spoken(words.page_ended)) } }
}

/// Words with a command between backticks.
fn spoken(words: &str) -> Html {
    html! { @for (at, part) in words.split('`').enumerate() { @if at % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn comment_dialog(words: &Words) -> Html {
    html! {
        dialog.card data-own aria-label=(words.page_comment) {
            form method="dialog" autocomplete="off" {
                p { b {} }
                label.note { span { (words.page_line) } input name="line" type="number" min="1" required; }
                label.note { span { (words.page_comment) } textarea name="text" rows="3" required {} }
                div.actions { button value="add" { (words.page_add) } button.plain value="cancel" formnovalidate { (words.page_cancel) } }
            }
        }
    }
}

fn document(base: &str, language: Language, title: &str, body: &Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(if language == Language::Zh { "zh-Hans" } else { "en" }) data-base=(base) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href={ (base) "icon.svg" };
                link rel="stylesheet" href={ (base) "page.css" };
                script type="module" src={ (base) "page.js" } {}
            }
            body { (body) div.banner role="alert" { div.fault data-own {} (link_states(language.words())) } }
        }
    };
    page.into_string()
}

pub fn fault(base: &str, language: Language, problem: &Problem) -> String {
    let words = language.words();
    let body = html! {
        main { div.card.bad.stack { h1 { (words.page_fault) } pre.output data-fault { "✗ " (problem.message) "\n" (problem.fix) } a href=(base) { (words.page_overview) } } }
    };
    document(base, language, "steprail", &body)
}

/// The script shows it in the reader's own zone.
pub fn time(at: Time) -> Html {
    let stamp = text::time(at);
    html! { time datetime=(stamp) { (stamp) } }
}

pub fn command(command: &Invocation) -> Html {
    html! { code { (command) } }
}

pub fn more(frame: &Frame, count: usize) -> Html {
    html! { @if count > 0 { p.quiet { (fill(frame.words().page_more, &[&count.to_string()])) } } }
}
