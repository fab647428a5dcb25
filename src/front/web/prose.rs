//! Users' Markdown as HTML that can do nothing: no raw markup, no fetched image, and links only to the web.

use std::ops::Range;

use maud::{Html, html};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::formats::markdown;

pub struct Prose {
    pub html: Html,
    /// The numbers of the lines that hold words which it does not show.
    pub hidden: Vec<usize>,
}

/// The part of the source that this event puts before the reader.
fn shown(event: &Event, range: Range<usize>, source: &str) -> Range<usize> {
    match event {
        Event::Start(Tag::Link { link_type: LinkType::Inline, title, .. }) if title.is_empty() => range,
        // The name of a language says nothing.
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if !info.contains(' ') && info.len() < 20 => {
            range.start..range.start + source[range].find('\n').unwrap_or_default()
        }
        Event::Start(_) | Event::End(_) => 0..0,
        _ => range,
    }
}

/// `source` must be inert.
pub fn render(source: &str) -> Prose {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let body = markdown::body(source);
    let offset = source.trim_end().len().saturating_sub(body.len());
    let starts: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |at: usize| starts.partition_point(|&end| end < offset + at) + 1;
    let (mut links, mut is_shown, mut events) = (Vec::new(), vec![false; body.len()], Vec::new());
    for (event, range) in Parser::new_ext(body, options).into_offset_iter() {
        is_shown[shown(&event, range.clone(), body)].fill(true);
        let takes_comment = matches!(event, Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Item));
        events.push(harmless(event, &mut links));
        let pin = || html! { span.pin data-line=(line_of(range.start)) {} }.into_string();
        events.extend(takes_comment.then(|| Event::InlineHtml(pin().into())));
    }
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events.into_iter());
    let mut hidden: Vec<_> =
        body.char_indices().filter(|&(at, c)| c.is_alphabetic() && !is_shown[at]).map(|(at, _)| line_of(at)).collect();
    hidden.dedup();
    // An approval covers the front matter too, so it is shown.
    let front_matter = source[..offset].trim().trim_matches('-').trim();
    Prose {
        html: html! { div.prose { @if !front_matter.is_empty() { p.front { (front_matter) } } (Html::from_already_escaped(rendered)) } },
        hidden,
    }
}

fn harmless<'a>(event: Event<'a>, links: &mut Vec<Option<String>>) -> Event<'a> {
    match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        // A real box would be one more field of the form around it.
        Event::TaskListMarker(is_ticked) => Event::Text(if is_ticked { "☑ " } else { "☐ " }.into()),
        // Alignment would need an inline style, which the page forbids.
        Event::Start(Tag::Table(columns)) => {
            Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()]))
        }
        Event::Start(Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) => {
            let is_web = ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
            links.push((!is_web).then(|| dest_url.to_string()));
            if is_web { Event::Start(Tag::Link { link_type, dest_url, title, id }) } else { Event::Text("".into()) }
        }
        Event::End(TagEnd::Link | TagEnd::Image) => match links.pop().flatten() {
            Some(target) => Event::Text(format!(" ({target})").into()),
            None => Event::End(TagEnd::Link),
        },
        other => other,
    }
}
