//! What a document says, apart from all that a formatter may change.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use unicode_width::UnicodeWidthChar;

use super::{front_matter, sample};

/// Stands around a piece of structure, so that no text can pass for one.
const EDGE: char = '\0';

/// Two documents mean the same if this is the same.
pub(super) fn of(source: &str) -> String {
    read(source, |info, lines| match info {
        "md" | "markdown" => read(lines, sample::code),
        _ => sample::code(info, lines),
    })
}

fn read(source: &str, read_sample: fn(&str, &str) -> String) -> String {
    let source = source.replace("\r\n", "\n").replace('\r', "\n").replace(EDGE, "\u{fffd}");
    // Formatters take front matter that opens with a blank line, and drop that line.
    let source =
        source.strip_prefix("---\n").map(|rest| format!("---\n{}", rest.trim_start_matches('\n'))).unwrap_or(source);
    let (properties, body) = front_matter::split(&source);
    let mut meaning = Meaning::default();
    meaning.mark(&sample::yaml(properties));
    let (mut unread, mut code, mut cells_end) = (body.as_bytes().to_vec(), None::<(String, String)>, 0);
    for (event, range) in
        Parser::new_ext(body, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        pass_over(&mut unread, &event, range.clone());
        match (event, &mut code) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                code = Some((info.into_string(), String::new()));
            }
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)), _) => code = Some(Default::default()),
            (Event::Text(text), Some((_, lines))) => lines.push_str(&text),
            (Event::End(TagEnd::CodeBlock), Some((info, lines))) => {
                meaning.mark(&format!("code {info}\n{}", read_sample(info, lines)));
                code = None;
            }
            (Event::End(TagEnd::TableCell), _) => {
                meaning.mark("cell");
                cells_end = range.end;
            }
            // The parser drops the cells beyond the header's count.
            (Event::End(TagEnd::TableRow), _) => {
                meaning.say(&body.get(cells_end..range.end).unwrap_or_default().replace(['|', '*', '_', '\\'], " "));
                meaning.mark("row");
            }
            (event, _) => meaning.add(event),
        }
    }
    for definition in definitions(&String::from_utf8_lossy(&unread)) {
        meaning.mark(&definition);
    }
    meaning.text
}

#[derive(Default)]
struct Meaning {
    text: String,
    /// There was white space after the text.
    is_spaced: bool,
}

/// Chinese and Japanese are wrapped between any two characters, so a space beside one says nothing.
fn needs_no_space(c: char) -> bool {
    c == EDGE || (c.width() == Some(2) && !('가'..='힣').contains(&c))
}

impl Meaning {
    fn say(&mut self, words: &str) {
        for c in words.chars() {
            if c.is_whitespace() {
                self.is_spaced = true;
                continue;
            }
            if std::mem::take(&mut self.is_spaced) && !needs_no_space(c) && !self.text.ends_with(needs_no_space) {
                self.text.push(' ');
            }
            self.text.push(c);
        }
    }

    fn mark(&mut self, structure: &str) {
        self.text.extend([EDGE].into_iter().chain(structure.chars()).chain([EDGE]));
    }

    /// Lists and paragraphs leave no mark, since blank lines and markers decide where those begin and end.
    fn add(&mut self, event: Event) {
        match event {
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => self.say(&words),
            Event::Code(code) => self.mark(&format!("span {}", code.split_whitespace().collect::<Vec<_>>().join(" "))),
            Event::Start(Tag::Link { dest_url, title, .. }) => self.target("link", &dest_url, &title),
            Event::Start(Tag::Image { dest_url, title, .. }) => self.target("image", &dest_url, &title),
            Event::Start(Tag::Heading { level, .. }) => self.mark(&level.to_string()),
            Event::Start(Tag::List(Some(first @ 2..))) => self.mark(&format!("from {first}")),
            Event::Start(Tag::Item) => self.mark("item"),
            Event::Start(Tag::BlockQuote(_)) => self.mark("quote"),
            Event::Start(Tag::Emphasis) => self.mark("emphasis"),
            Event::Start(Tag::Strong) => self.mark("strong"),
            Event::Start(Tag::Strikethrough) => self.mark("struck"),
            Event::Rule => self.mark("rule"),
            Event::End(
                TagEnd::Link
                | TagEnd::Image
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::BlockQuote(_)
                | TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::TableHead,
            ) => self.mark("end"),
            _ => self.is_spaced = true,
        }
    }

    fn target(&mut self, kind: &str, address: &str, title: &str) {
        self.mark(&format!("{kind} {}", percent_decode_str(address).decode_utf8_lossy()));
        self.say(title);
        self.mark("title");
    }
}

/// Blanks what the event accounts for. Only the markers of lists and quotations remain, and link definitions.
fn pass_over(unread: &mut [u8], event: &Event, range: Range<usize>) {
    if !matches!(event, Event::End(_) | Event::Start(Tag::List(_) | Tag::Item | Tag::BlockQuote(_))) {
        unread[range].fill(b' ');
    }
}

/// The parser keeps only the first definition of a label, and people write remarks as `[//]: # (words)`.
fn definitions(unread: &str) -> Vec<String> {
    let mut all = Vec::<String>::new();
    for line in unread.lines() {
        let said = line.trim_start_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || ">-*+.)\\".contains(c));
        match (said.strip_prefix('['), all.last_mut()) {
            (Some(rest), _) => {
                let (label, rest) = rest.split_once("]:").unwrap_or((rest, ""));
                all.push(format!("{} {rest}", label.to_lowercase()));
            }
            (None, Some(last)) if !said.is_empty() => last.extend([" ", line]),
            _ => {}
        }
    }
    let plain = |definition: &String| {
        let bare =
            percent_decode_str(definition).decode_utf8_lossy().replace(['\\', '<', '>', '"', '\'', '(', ')'], "");
        bare.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let mut all: Vec<_> = all.iter().map(plain).collect();
    all.sort();
    all
}
