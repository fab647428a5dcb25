//! The files of a journal, and their order. The first is `journal.jsonl`. A later one is named
//! `journal/NUMBER-ID-AFTER.jsonl`, where AFTER is the id of the segment, or of the change, that it follows.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::{
    files,
    project::{JOURNAL, SEGMENTS},
    text,
};

/// Segments sort as they apply: by number, then by id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Segment {
    pub number: u32,
    /// Empty where the segment starts a change, which then lends it its own.
    pub id: String,
    pub after: String,
    /// Its path in the change's folder.
    pub file: String,
}

impl Default for Segment {
    fn default() -> Self {
        Self { number: 1, id: String::new(), after: String::new(), file: JOURNAL.to_owned() }
    }
}

fn random() -> String {
    format!("{:08x}", fastrand::u32(..))
}

/// A change's identity, from the id of the event that started it.
pub fn change_id(start: &str) -> String {
    format!("{:.8}", text::digest(start))
}

impl Segment {
    pub fn following(after: &str, number: u32) -> Self {
        let id = random();
        Self { file: format!("{SEGMENTS}/{number:04}-{id}-{after}.jsonl"), number, id, after: after.to_owned() }
    }

    /// The same segment under a name that git has never seen.
    pub fn renamed(&self) -> Self {
        let links = if self.is_first() { String::new() } else { format!("{}-{}-", self.id, self.after) };
        Self { file: format!("{SEGMENTS}/{:04}-{links}{}.jsonl", self.number, random()), ..self.clone() }
    }

    fn named(name: &str) -> Option<Self> {
        let parts: Vec<_> = name.strip_suffix(".jsonl")?.split('-').collect();
        let (number, id, after) = match parts[..] {
            [number, _] => (number, "", ""),
            [number, id, after, ..] => (number, id, after),
            _ => return None,
        };
        let (id, after, file) = (id.to_owned(), after.to_owned(), format!("{SEGMENTS}/{name}"));
        Some(Self { number: number.parse().ok()?, id, after, file })
    }

    pub fn is_first(&self) -> bool {
        self.id.is_empty()
    }
}

/// Those in a change's folder, in order.
pub fn all(folder: &Path) -> Result<Vec<Segment>> {
    let later = files::names_in(&folder.join(SEGMENTS))?.into_iter().filter_map(|name| Segment::named(&name));
    let mut all: Vec<_> = later.chain(folder.join(JOURNAL).is_file().then(Segment::default)).collect();
    all.sort();
    Ok(all)
}

/// Whether the folder holds a change. Segments that git has carried over from another branch make none.
pub fn exists(folder: &Path) -> bool {
    folder.join(JOURNAL).is_file() || all(folder).is_ok_and(|all| all.iter().any(Segment::is_first))
}
