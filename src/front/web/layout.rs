//! What the views share. `html!` escapes every value that it is given.

use std::path::Path;

use maud::{DOCTYPE, Markup, html};

use crate::{
    base::{
        files, limits,
        problem::Problem,
        text,
        words::{Language, Words},
    },
    model::Time,
    store::{Workspace, index::Summary},
};

pub struct Frame<'a> {
    pub workspace: &'a Workspace,
    pub changes: Vec<Summary>,
    /// The path that every address starts with.
    pub base: &'a str,
}

impl Frame<'_> {
    pub fn words(&self) -> &'static Words {
        self.workspace.words()
    }

    /// A file's text, if it lies inside the project.
    pub fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        files::read(&self.workspace.project.contained(path)?, limits::DOCUMENT).ok()?
    }

    pub fn change_link(&self, name: &str) -> Markup {
        html! { a.name href={ (self.base) "changes/" (name) } { (name) } }
    }

    pub fn page(&self, title: &str, content: &Markup) -> String {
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
                }
            }
            p #offline role="alert" { (words.page_offline) }
            main { (content) }
        };
        document(self.base, self.workspace.config.language, &format!("{count}{title} · {project}"), &body)
    }
}

fn document(base: &str, language: Language, title: &str, body: &Markup) -> String {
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
            body { (body) }
        }
    };
    page.into_string()
}

pub fn fault(base: &str, problem: &Problem) -> String {
    let body = html! { main { div.card.bad role="alert" { h1 { (problem.message) } p { (problem.fix) } a href=(base) { "steprail" } } } };
    document(base, Language::En, "steprail", &body)
}

/// The script shows it in the reader's own zone.
pub fn time(at: Time) -> Markup {
    let stamp = text::time(at);
    html! { time datetime=(stamp) { (stamp) } }
}

/// A bar for each stage of a flow.
pub fn stages(change: &Summary) -> Markup {
    html! {
        ol.stages {
            @for (name, done, total) in &change.stages {
                li.current[*name == change.stage] {
                    progress value=(done) max=(total.max(&1)) aria-label=(name) {}
                    span { (name) } " " small { (done) "/" (total) }
                }
            }
        }
    }
}
