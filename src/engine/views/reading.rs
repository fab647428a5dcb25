//! Texts that an agent asks for: its scenarios, its change's needs, and the knowledge base.

use anyhow::Result;
use serde::Serialize;

use super::report;
use crate::{
    base::{project::Project, text, words::Language},
    engine::notice::Notice,
    formats::knowledge,
    run::Checkout,
    store::{
        Change,
        staleness::{self, Staleness},
    },
};

#[derive(Serialize)]
struct Indexed<'a> {
    #[serde(flatten)]
    article: &'a knowledge::Article,
    stale: Option<Staleness>,
}

pub fn scenarios(change: &Change) -> Notice {
    let scenarios = report::scenarios(change, &mut Checkout::new(change.workspace));
    let lines = scenarios.iter().flat_map(|scenario| {
        let (mark, status) =
            (if scenario.status.holds() { '✓' } else { '✗' }, change.words().scenario(scenario.status));
        let heading = text::line(&format!("{mark} {} ({status}) {}", scenario.name, scenario.description), 300);
        std::iter::once(heading).chain(scenario.cases.iter().map(|case| format!("    - {}", text::line(case, 300))))
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    Notice::value("scenarios", &scenarios, if text.is_empty() { "There is no scenario yet." } else { &text })
}

pub fn knowledge(project: &Project, name: Option<&str>) -> Result<Notice> {
    if let Some(name) = name {
        let entry = knowledge::find(project, name)?;
        return Ok(Notice::value("text", &entry.text, &entry.text).with("document", &entry));
    }
    let articles = knowledge::index(project)?;
    let entries = articles.iter().zip(staleness::of(project, &articles, true));
    let entries: Vec<_> = entries.map(|(article, stale)| Indexed { article, stale }).collect();
    let line = |Indexed { article, stale }: &Indexed| {
        let (name, load) = (text::line(&article.name, 200), if article.eager { "eager" } else { "lazy" });
        let mark = stale.as_ref().map(|why| format!(" ({})", Language::En.words().staleness(why)));
        format!("{name} ({load}): {}{}", article.title, mark.unwrap_or_default())
    };
    let text = entries.iter().map(line).collect::<Vec<_>>().join("\n");
    Ok(Notice::value(
        "documents",
        &entries,
        if text.is_empty() { "There is no Markdown in .steprail/knowledge/ yet." } else { &text },
    ))
}

pub fn needs(change: &Change) -> Notice {
    let needs = &change.state.needs;
    let listed = if needs.is_empty() { "no other change".to_owned() } else { text::listed(needs, 20) };
    Notice::new(format!("{} needs {listed}.", change.name)).with("needs", needs).with("change", &change.name)
}
