//! What an agent writes down as it works: notes and memory.

use anyhow::Result;

use super::changes::edit;
use crate::{
    base::{code::Code, limits, problem::fail, syntax},
    engine::notice::Notice,
    model::Event,
    store::Workspace,
};

pub fn note(workspace: &Workspace, change: Option<&str>, kind: &str, text: &str) -> Result<Notice> {
    let kind = serde_json::from_value(kind.into())
        .map_err(|error| syntax::explain(Code::Usage, "--kind", &error.to_string()))?;
    limits::SUMMARY.admit("the note", text.len())?;
    if text.trim().is_empty() {
        return fail(Code::EmptyNote, "the note is empty", "Give its text.");
    }
    edit(workspace, change, |change| {
        change.record_event(Event::Noted { kind, text: text.to_owned() });
        Ok(Notice::new("✓ Noted."))
    })
}

pub fn remember(workspace: &Workspace, change: Option<&str>, text: &str) -> Result<Notice> {
    let length = text.chars().count();
    if length > limits::MEMORY_CHARACTERS {
        let fix = "Keep what a fresh start needs, and drop the rest. The earlier memory is unchanged.";
        return fail(Code::TooLarge, format!("the memory has {length} characters, over the limit of 10,000"), fix);
    }
    edit(workspace, change, |change| {
        change.record_event(Event::Remembered { text: text.to_owned() });
        Ok(Notice::new(format!("✓ Memory replaced ({length} of 10,000 characters).")))
    })
}
