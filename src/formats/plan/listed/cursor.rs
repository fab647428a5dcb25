//! Cursor's plans, whose tasks are the `todos` of their front matter.
//! It is read key by key, as those files are often no valid YAML as a whole.

use serde_json::Value;

use super::todo::{Todo, words};
use crate::{
    base::{syntax, text::narrow},
    formats::markdown::{self, Checkbox, Line, LineKind},
};

/// Plain text goes as it stands, whatever colons it has.
fn value(written: &str) -> Value {
    let is_syntax = written.trim_start().starts_with(['"', '\'', '[', '|', '>', '-']);
    let parsed = is_syntax.then(|| serde_saphyr::from_str::<Value>(&format!("key: {written}")).ok()).flatten();
    parsed.map_or_else(|| written.split_whitespace().collect::<Vec<_>>().join(" ").into(), |mut it| it["key"].take())
}

fn todo(source: &str, lines: &[Line]) -> Todo {
    let offset = |text| source.substr_range(text).map_or_default(|part| part.start);
    let depth = lines[0].indent + lines[0].raw.trim_start().len() - lines[0].text.len();
    let mut item = Todo { at: offset(lines[0].raw), ..Todo::default() };
    for field in lines.chunk_by(|_, next| next.kind != LineKind::Text || next.indent > depth) {
        let Some((key, first)) = field[0].text.split_once(|c| narrow(c) == ':') else { continue };
        let rest = field[1..].iter().map(|line| line.raw);
        let value = value(&std::iter::once(first).chain(rest).collect::<Vec<_>>().join("\n"));
        match key.trim() {
            "id" => item.id = syntax::word(&value),
            "content" => item.title = syntax::word(&value),
            "dependencies" => item.needs = words(&value).into_iter().filter(|need| !need.is_empty()).collect(),
            "status" => {
                let word = first.split(" #").next().unwrap_or(first).trim_matches(|c: char| !c.is_alphabetic());
                item.status =
                    (!word.is_empty()).then(|| (word.to_lowercase(), offset(word)..offset(word) + word.len()));
            }
            _ => {}
        }
    }
    Todo { text: item.title.clone(), ..item }
}

pub(super) fn todos(source: &str) -> Vec<Todo> {
    let lines = markdown::lines(markdown::split(source).0).map(|(_, line)| line);
    let listed = lines.skip_while(|line| !line.raw.chars().map(narrow).eq("todos:".chars())).skip(1);
    let listed = listed.take_while(|line| line.indent > 0 || line.kind != LineKind::Text);
    let listed: Vec<_> = listed.skip_while(|line| line.kind != LineKind::Item).collect();
    let items = listed.chunk_by(|_, next| next.kind != LineKind::Item || next.indent > listed[0].indent);
    items.map(|lines| todo(source, lines)).filter(|item| !item.title.is_empty()).collect()
}

/// The text with every finished todo pending again.
pub fn without_ticks(source: &str) -> String {
    let todos = if source.contains("todos") { todos(source) } else { Vec::new() };
    let marks = todos.into_iter().filter_map(|todo| todo.status).filter(|(status, _)| status != "cancelled");
    let boxes: Vec<_> = marks.map(|(_, mark)| Checkbox { mark, ticked: false, optional: false }).collect();
    markdown::with_marks(source, boxes.iter().collect(), "pending")
}
