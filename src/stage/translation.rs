//! A built-in stage's text in another language, keyed by step id.

use std::collections::HashMap;

use serde::Deserialize;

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
    pub fn apply(mut self, stage: &mut Stage) {
        (stage.title, stage.description, stage.reader) = (self.title, self.description, self.reader);
        for step in &mut stage.steps {
            if let Some(text) = self.steps.remove(&step.id) {
                (step.name, step.prompt, step.output_hint) = (text.name, text.prompt, text.output_hint);
            }
        }
    }
}
