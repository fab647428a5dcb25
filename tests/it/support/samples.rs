//! Input that several tests use.

use serde_json::json;

pub const FLOWS: [&str; 7] = ["feature", "spec", "quick", "fix", "tdd", "sdlc", "deliver"];
pub const INIT_ALL: &str = "init --host claude,codex,cursor,gemini,opencode,copilot --hooks --mcp";

pub fn questions() -> serde_json::Value {
    let options = json!([{"value": "cookie", "label": "Signed cookie", "score": 85, "pros": ["Simple"], "cons": ["Size"]}, {"value": "db row", "label": "Database row"}]);
    json!({"task": "Add login", "source": "state.txt", "items": [
        {"id": 1, "title": "Where do tokens live？", "location": {"file": "state.txt", "start": 1, "end": 1}, "options": options, "recommend": "cookie"},
        {"id": "ttl", "title": "For how long?", "options": [{"value": "day", "label": "A day"}, {"value": "year", "label": "A year"}]},
    ]})
}

/// The ways in which editors and Windows save the same text.
pub fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("a byte order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("tabs", text.replace("\n  ", "\n\t").into()),
        ("no final newline", text.trim_end().into()),
        ("trailing spaces", text.replace('\n', "  \n").into()),
        ("UTF-16", utf16),
    ]
}
