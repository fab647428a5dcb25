//! A record of whole calls, compared with a file in `tests/transcripts`.

use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::{Ran, Sandbox, mcp::Client};

/// What differs from run to run, and what stands for it.
const VARYING: [(&str, &str); 10] = [
    // On a busy machine, even a short run is waited for.
    (r"→ \w+ is running\. .*\n", ""),
    (r"\[stderr\]\n\[exit", "[exit"),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME"),
    (r"\b\d+\.\ds\b", "0.0s"),
    (r#""durationMs":\d+"#, r#""durationMs":0"#),
    (r"-[0-9a-f]{6}\.log", "-ID.log"),
    (r"(commits?|提交有?) [0-9a-f]{7,12}\b", "$1 ID"),
    (r#""(id|head|worker)":"[0-9a-f]{8,}""#, r#""$1":"ID""#),
    (r"\b(approve|drive)-[0-9a-f]{6}\b", "$1-ID"),
    (r"127\.0\.0\.1:\d+/\w+", "ADDRESS"),
];

pub struct Transcript<'a> {
    pub app: &'a Sandbox,
    client: Option<Client>,
    text: String,
}

impl<'a> Transcript<'a> {
    pub fn new(app: &'a Sandbox) -> Self {
        Self { app, client: None, text: String::new() }
    }

    pub fn add(&mut self, heading: &str, text: &str) {
        self.text.extend([heading, "\n", text, "\n"]);
    }

    pub fn record(&mut self, line: &str, ran: Ran) -> Ran {
        let stderr = if ran.stderr.is_empty() { String::new() } else { format!("[stderr]\n{}", ran.stderr) };
        self.add(&format!("$ steprail {line}"), &format!("{}{stderr}[exit {}]\n", ran.stdout, ran.code));
        ran
    }

    pub fn run(&mut self, line: &str) -> Ran {
        self.record(line, self.app.run(line))
    }

    pub fn run_each(&mut self, lines: &[&str]) {
        for line in lines {
            self.run(line);
        }
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> String {
        let text = self.client.get_or_insert_with(|| Client::connect(self.app)).call(tool, arguments);
        self.add(&format!("> {tool}({arguments})"), &text);
        text
    }

    pub fn matches(self, name: &str) {
        let steady = |text: String, (pattern, fixed): &(&str, &str)| {
            Regex::new(pattern).unwrap().replace_all(&text, *fixed).into_owned()
        };
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/transcripts/{name}.txt"));
        expect_test::expect_file![file].assert_eq(&VARYING.iter().fold(self.text, steady));
    }
}
