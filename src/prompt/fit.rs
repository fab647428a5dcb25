//! Lists that give way, so that a text keeps to its budget.

use crate::base::{
    phrase::{Phrase, say},
    text,
    words::Words,
};

/// How much of each list, and of each item, is shown.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub items: usize,
    pub bytes: usize,
}

impl Room {
    pub const AMPLE: Self = Self { items: 60, bytes: 400 };
}

/// The roomiest rendering that fits, or else the tightest.
pub fn shrink<E>(mut render: impl FnMut(Room) -> Result<Phrase, E>, fits: impl Fn(&str) -> bool) -> Result<Phrase, E> {
    let mut rendered = Phrase::default();
    for (items, bytes) in
        [(16, 300), (13, 240), (10, 200), (8, 200), (6, 160), (4, 160), (3, 120), (2, 100), (1, 80), (1, 40)]
    {
        rendered = render(Room { items, bytes })?;
        if fits(&rendered.to_string()) {
            break;
        }
    }
    Ok(rendered)
}

#[derive(Debug, Default)]
pub struct List {
    pub items: Vec<String>,
    /// The command that shows them all.
    pub rest: Phrase,
    /// A prompt shows no more than this, however much room it has.
    most: Option<usize>,
}

impl List {
    pub fn new(items: impl IntoIterator<Item = String>, rest: impl Into<Phrase>) -> Self {
        Self { items: items.into_iter().collect(), rest: rest.into(), most: None }
    }

    /// For a list whose best items come first.
    pub fn brief(self) -> Self {
        Self { most: Some(6), ..self }
    }

    pub fn lines(&self, room: Room, words: &Words) -> Vec<Phrase> {
        let room = Room { items: room.items.min(self.most.unwrap_or(room.items)), ..room };
        self.each_as(room, words, |item| format!("- {}", text::line(item, room.bytes)))
    }

    /// With their indentation, and marked so that none can pass for a line of ours.
    pub fn quoted(&self, room: Room, words: &Words) -> Vec<Phrase> {
        self.each_as(Room { items: room.items * 3, ..room }, words, |item| {
            format!("  | {}", text::clip(item, room.bytes * 4))
        })
    }

    fn each_as(&self, room: Room, words: &Words, line: impl Fn(&str) -> String) -> Vec<Phrase> {
        let shown = if self.items.len() > room.items { room.items - 1 } else { self.items.len() };
        let mut lines: Vec<_> = self.items[..shown].iter().map(|item| line(item).into()).collect();
        if shown < self.items.len() {
            lines.push(say!(words.more, (self.items.len() - shown).to_string(), &self.rest));
        }
        lines
    }
}
