//! Exit codes, and the plain result that most commands give.

use serde::Serialize;

use crate::base::{phrase::Phrase, problem::Problem};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Exit {
    #[default]
    Success = 0,
    Error = 1,
    Complete = 2,
    Refused = 3,
    Waiting = 4,
}

/// The result of a command that has little to say.
#[derive(Debug, Default, Serialize)]
pub struct Notice {
    #[serde(skip_serializing_if = "Phrase::is_empty")]
    pub message: Phrase,
    #[serde(flatten)]
    pub data: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Problem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Phrase>,
    /// What a reader of text gets in place of `data`.
    #[serde(skip)]
    pub text: Phrase,
    #[serde(skip)]
    pub exit: Exit,
}

impl Notice {
    pub fn new(message: impl Into<Phrase>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// A value under `key`, and how it reads.
    pub fn value(key: &str, value: impl Serialize, text: impl Into<Phrase>) -> Self {
        Self { text: text.into(), ..Self::default() }.with(key, value)
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.data.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn failing(self, failures: Vec<Problem>, exit: Exit) -> Self {
        Self { exit: if failures.is_empty() { self.exit } else { exit }, failures, ..self }
    }
}
