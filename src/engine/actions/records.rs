//! What an agent writes down as it works: notes and memory.

use anyhow::Result;

use crate::{
    base::{code::Code, limits, problem::fail},
    engine::{call::Call, notice::Notice},
    model::{Event, NoteKind},
};

pub fn note(call: &mut Call, kind: NoteKind, text: &str) -> Result<Notice> {
    if text.trim().is_empty() {
        return fail(Code::EmptyNote, "the note is empty", "Give its text.");
    }
    let mut change = call.begin()?;
    change.record(Event::Noted { kind, text: text.to_owned() });
    change.save().map(|()| Notice::new("✓ Noted."))
}

pub fn remember(call: &mut Call, text: &str) -> Result<Notice> {
    let length = text.chars().count();
    if length > limits::MEMORY_CHARACTERS {
        let fix = "Keep what a fresh start needs, and drop the rest. The earlier memory is unchanged.";
        return fail(Code::TooLarge, format!("the memory has {length} characters, over the limit of 10,000"), fix);
    }
    let mut change = call.begin()?;
    change.record(Event::Remembered { text: text.to_owned() });
    change.save().map(|()| Notice::new(format!("✓ Memory replaced ({length} of 10,000 characters).")))
}
