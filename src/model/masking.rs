//! Masking credentials in what an event quotes from files, commands and other tools.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::base::{credentials, syntax};

/// The keys of text that is only ever shown. A test's id or a path must go on matching, so it stays as it is.
const PROSE: [&str; 10] =
    ["account", "command", "context", "label", "markers", "note", "output", "reason", "text", "title"];

pub(super) fn masked<T: Serialize + DeserializeOwned>(event: T) -> T {
    if !credentials::may_be_in(&syntax::json(&event)) {
        return event;
    }
    let stored = serde_json::to_value(&event).and_then(|mut stored| {
        mask(&mut stored, false);
        serde_json::from_value(stored)
    });
    stored.unwrap_or(event)
}

fn mask(value: &mut Value, is_prose: bool) {
    match value {
        Value::String(text) if is_prose => *text = credentials::mask(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, is_prose)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| mask(field, PROSE.contains(&key.as_str()))),
        _ => {}
    }
}
