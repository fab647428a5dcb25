//! Users' Markdown as HTML that can do nothing: no raw markup, no fetched image, and links only to the web.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::{base::text, formats::markdown};

pub fn render(source: &str) -> Markup {
    let (source, mut links) = (text::inert(source), Vec::new());
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let body = markdown::body(&source);
    let events = Parser::new_ext(body, options).map(|event| match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        // Alignment would need an inline style, which the page forbids.
        Event::Start(Tag::Table(columns)) => {
            Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()]))
        }
        Event::Start(Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) => {
            let is_web = ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
            links.push((!is_web).then(|| dest_url.clone()));
            if is_web { Event::Start(Tag::Link { link_type, dest_url, title, id }) } else { Event::Text("".into()) }
        }
        Event::End(TagEnd::Link | TagEnd::Image) => match links.pop().flatten() {
            Some(target) => Event::Text(format!(" ({target})").into()),
            None => Event::End(TagEnd::Link),
        },
        other => other,
    });
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events);
    // An approval covers the front matter too, so it is shown.
    let front_matter = source[..source.trim_end().len().saturating_sub(body.len())].trim().trim_matches('-').trim();
    html! { div.prose { @if !front_matter.is_empty() { p.front { (front_matter) } } (PreEscaped(rendered)) } }
}
