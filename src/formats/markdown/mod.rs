//! Markdown as a list of classified lines, for reading plans and documents.

pub mod block;
pub mod conflict;
mod fences;
mod front_matter;
pub mod imprint;
mod inline;
mod line;
mod meaning;
mod sample;
mod section;
mod ticks;

use pulldown_cmark::{Event, Options, Parser, Tag};

use self::{fences::fences, front_matter::front_matter, line::line_ending};
pub use self::{
    front_matter::{body, listed, properties, split},
    inline::unadorned,
    line::{Checkbox, Line, LineKind, lines},
    section::{has_content, heading_name, section, section_names},
    ticks::{with_marks, without_ticks},
};

pub struct Outline<'a> {
    pub lines: Vec<Line<'a>>,
    /// The index of a line that opens a code fence which nothing closes.
    pub unclosed_fence: Option<usize>,
}

pub fn outline(source: &str) -> Outline<'_> {
    let (starts, mut lines): (Vec<_>, Vec<_>) = lines(source).unzip();
    let (fences, unclosed_fence) = fences(&lines);
    // The parser sees fenced lines as blanks, so that it agrees with `fences` on where a sample ends.
    let mut visible = source.replace(line_ending(source), "\n").into_bytes();
    for index in fences.into_iter().flatten() {
        visible[starts[index]..][..lines[index].raw.len()].fill(b' ');
        lines[index].kind = LineKind::Sample;
    }
    // It sees a box as a word too, since `[x]:` would define a link where `[ ]:` does not.
    for Checkbox { mark, .. } in
        lines.iter().filter(|line| line.kind != LineKind::Sample).filter_map(|line| line.checkbox.as_ref())
    {
        visible[source.floor_char_boundary(mark.start - 1)..mark.end].fill(b'x');
    }
    let visible = String::from_utf8_lossy(&visible);
    let front_matter = front_matter(&lines);
    let skipped = starts.get(front_matter).copied().unwrap_or(source.len());
    lines[..front_matter].iter_mut().for_each(|line| line.kind = LineKind::Blank);
    let line_at = |offset: usize| starts.partition_point(|&start| start <= offset + skipped) - 1;
    for (event, range) in Parser::new_ext(&visible[skipped..], Options::ENABLE_TABLES).into_offset_iter() {
        let covered = || line_at(range.start)..=line_at(range.end.max(range.start + 1) - 1);
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                if let [title, underline] = &mut lines[covered()]
                    && title.kind == LineKind::Text
                {
                    (title.kind, underline.kind) = (LineKind::Heading(level as usize), LineKind::Blank);
                }
            }
            Event::Start(Tag::TableHead) => {
                let header = line_at(range.start);
                lines[header].kind = LineKind::HeaderRow;
                lines.iter_mut().skip(header + 1).take(1).for_each(|divider| divider.kind = LineKind::Blank);
            }
            Event::Start(Tag::TableRow) => {
                let row = &mut lines[line_at(range.start)];
                if row.kind == LineKind::Text && row.text.contains('|') {
                    row.kind = LineKind::Row;
                }
            }
            Event::Start(Tag::HtmlBlock) if visible[skipped..][range.clone()].trim_start().starts_with("<!--") => {
                let comment = lines[covered()].iter_mut();
                let is_shared = |line: &Line| line.text.rsplit_once("-->").is_some_and(|(_, after)| !after.is_empty());
                comment.filter(|line| !is_shared(line)).for_each(|line| line.kind = LineKind::Blank);
            }
            Event::Rule => lines[line_at(range.start)].kind = LineKind::Blank,
            _ => {}
        }
    }
    for line in &mut lines {
        if matches!(line.kind, LineKind::Sample | LineKind::Blank) {
            (line.checkbox, line.text) = (None, line.raw.trim_start());
        }
    }
    Outline { lines, unclosed_fence }
}

pub fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| line.raw).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}
