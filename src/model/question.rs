//! Questions: the only way that a person's decision enters.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CheckId, Fingerprint, StepKey};
use crate::{
    base::{
        syntax::{self, is_default},
        text,
        words::Words,
    },
    formats::questions::{Item, Location, Offer, QuestionId},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum QuestionKind {
    /// Asked by the agent through `decide`.
    #[default]
    Decision,
    Approval,
    Settings,
    Packages,
    /// A step that cannot pass: attempts or review rounds are used up, or it was reported as blocked.
    Obstacle,
    Scenario,
    /// Old tests were rewritten or lost.
    Tests,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Question {
    pub id: QuestionId,
    pub kind: QuestionKind,
    pub title: String,
    #[serde(skip_serializing_if = "is_default")]
    pub context: String,
    /// The work that the question is part of.
    #[serde(skip_serializing_if = "is_default")]
    pub task: String,
    #[serde(skip_serializing_if = "is_default")]
    pub location: Option<Location>,
    /// The step that it holds up.
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<StepKey>,
    /// The key of the task in whose worktree it arose, and where its answer is carried out.
    #[serde(skip_serializing_if = "is_default")]
    pub lane: Option<String>,
    pub options: Vec<Choice>,
    #[serde(skip_serializing_if = "is_default")]
    pub recommend: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub value: String,
    pub label: String,
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<serde_json::Number>,
    #[serde(skip_serializing_if = "is_default")]
    pub pros: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub cons: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub effect: Option<AnswerEffect>,
    /// The step that it reopens.
    #[serde(skip_serializing_if = "is_default")]
    pub back: Option<StepKey>,
}

impl From<Item> for Question {
    fn from(Item { id, title, context, task, location, options, recommend }: Item) -> Self {
        let choice = |Offer { value, label, score, pros, cons }| Choice {
            score,
            pros,
            cons,
            ..Choice::new(&value, label.unwrap_or_else(|| value.clone()), None)
        };
        let options = options.into_iter().map(choice).collect();
        Self { id, title, context: context.unwrap_or_default(), task, location, options, recommend, ..Self::default() }
    }
}

impl Question {
    /// Ties an answer to the question as it was shown. An approval's holds the imprints of its documents.
    pub fn digest(&self) -> String {
        text::digest(syntax::json(self))
    }

    /// The documents that it asks to have approved, with their imprints.
    pub fn documents(&self) -> Option<&BTreeMap<String, String>> {
        self.options.iter().find_map(|option| {
            if let Some(AnswerEffect::Approve(documents)) = &option.effect { Some(documents) } else { None }
        })
    }
}

impl Choice {
    pub fn new(value: &str, label: impl Into<String>, effect: Option<AnswerEffect>) -> Self {
        Self { value: value.to_owned(), label: label.into(), effect, ..Self::default() }
    }

    pub fn back_to(self, step: Option<StepKey>) -> Self {
        Self { back: step, ..self }
    }
}

/// What an answer does, beyond being on record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum AnswerEffect {
    /// The imprint of each approved document.
    Approve(BTreeMap<String, String>),
    /// Each changed setting's new value, or none where it was removed.
    Pin(BTreeMap<String, Option<String>>),
    Allow(Vec<String>),
    /// The checks for that step, and the tests for the whole change.
    Waive {
        step: StepKey,
        checks: Vec<CheckId>,
        #[serde(default, skip_serializing_if = "is_default")]
        tests: Vec<String>,
    },
    /// These rewritten or lost tests, with a digest of their diff.
    AcceptTests {
        tests: Vec<String>,
        diff: String,
    },
    /// The agent's reasons for them no longer count.
    RestoreTests,
    Retry(StepKey),
    /// The question stays open.
    Stop,
    Observe {
        scenario: String,
        passed: bool,
        tree: Fingerprint,
    },
    WaiveScenario(String),
}

impl AnswerEffect {
    pub fn is_waiver(&self) -> bool {
        matches!(self, Self::Waive { .. } | Self::WaiveScenario(_))
    }

    pub fn is_exception(&self) -> bool {
        self.is_waiver() || matches!(self, Self::Pin(_))
    }

    /// Whether it lets work through that the engine would otherwise refuse.
    pub fn grants(&self) -> bool {
        !matches!(self, Self::Retry(_) | Self::Stop | Self::RestoreTests | Self::Observe { passed: false, .. })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Web,
    Terminal,
    /// The agent passed on the person's words.
    Relayed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub question: QuestionId,
    pub kind: QuestionKind,
    pub title: String,
    pub value: String,
    pub label: String,
    pub channel: Channel,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: String,
    /// The document that holds a long note.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effect: Option<AnswerEffect>,
}

/// An answer as `decide result` gives it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    pub id: QuestionId,
    pub chosen: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

/// A question as output shows it, without what its answers do.
#[derive(Debug, Serialize)]
pub struct QuestionView {
    pub id: QuestionId,
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
    pub options: Vec<Choice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommend: Option<String>,
}

impl From<&Question> for QuestionView {
    fn from(question: &Question) -> Self {
        let options = question.options.iter().map(|option| Choice { effect: None, back: None, ..option.clone() });
        let Question { id, title, context, recommend, .. } = question.clone();
        Self { id, title, context, options: options.collect(), recommend }
    }
}

impl Words {
    pub fn channel(&self, channel: Channel) -> &'static str {
        match channel {
            Channel::Web => self.channel_web,
            Channel::Terminal => self.channel_terminal,
            Channel::Relayed => self.channel_relayed,
        }
    }
}
