//! A built-in stage's text in another language, keyed by step id.

use std::collections::HashMap;

use serde::Deserialize;
use toml_edit::{DocumentMut, value};

use super::Stage;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Translation {
    title: String,
    description: String,
    #[serde(default)]
    reader: String,
    steps: HashMap<String, StepText>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepText {
    name: String,
    prompt: String,
    output_hint: Option<String>,
}

impl Translation {
    /// The stage's file with its text in this language.
    pub fn rewrite(mut self, source: &str) -> Option<String> {
        let mut document: DocumentMut = source.parse().ok()?;
        for (key, text) in [("title", self.title), ("description", self.description), ("reader", self.reader)] {
            if !text.is_empty() {
                document[key] = value(text);
            }
        }
        for step in document["steps"].as_array_of_tables_mut()?.iter_mut() {
            let StepText { name, prompt, output_hint } = self.steps.remove(step["id"].as_str()?)?;
            (step["name"], step["prompt"]) = (value(name), value(prompt));
            if let Some(hint) = output_hint {
                step["output_hint"] = value(hint);
            }
        }
        Some(document.to_string())
    }

    pub fn apply(mut self, stage: &mut Stage) {
        (stage.title, stage.description, stage.reader) = (self.title, self.description, self.reader);
        for step in &mut stage.steps {
            if let Some(text) = self.steps.remove(&step.id) {
                (step.name, step.prompt, step.output_hint) = (text.name, text.prompt, text.output_hint);
            }
        }
    }
}
