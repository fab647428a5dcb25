//! What went wrong and how to put it right.

use std::fmt;

use indexmap::IndexSet;
use serde::Serialize;

use super::{
    code::Code,
    phrase::{Phrase, say},
};
use crate::base::{
    text,
    words::{Refusals, refusals},
};

/// An error, or a failed check, with a stable code and its fix.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Problem {
    pub code: Code,
    pub message: Phrase,
    pub fix: Phrase,
    /// Supporting lines, such as the end of a command's output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub detail: Vec<String>,
    /// The name of the log that the last of those lines points to.
    #[serde(skip)]
    pub log: Option<String>,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<Phrase>, fix: impl Into<Phrase>) -> Self {
        Self { code, message: message.into(), fix: fix.into(), detail: Vec::new(), log: None }
    }

    /// Cause, evidence, then fix. Quoted output is marked, so that it cannot pass for a command of ours.
    pub fn explained(&self) -> Phrase {
        self.explained_in(refusals())
    }

    pub fn explained_in(&self, said: &Refusals) -> Phrase {
        let detail = self.detail.iter().map(|line| say!("  | {0}", line.replace('\n', " ")));
        let (cause, fix) = (say!("✗ {0}", self.message.line(2000)), say!(said.fix_line, self.fix.line(2000)));
        Phrase::lines([cause].into_iter().chain(detail).chain([fix]))
    }

    pub fn address(&mut self, change: &str) {
        self.message.address(change);
        self.fix.address(change);
    }

    /// Whether the file system or git failed, which says nothing about anybody's work.
    pub fn is_of_machine(&self) -> bool {
        matches!(self.code, Code::Io | Code::Git)
    }

    pub fn with_detail(self, detail: Vec<String>) -> Self {
        Self { detail, ..self }
    }
}

impl From<anyhow::Error> for Problem {
    /// Anything that is not already a problem came from the file system or from git.
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|other| {
            let fix = "Check the path, its permissions and the free disk space, then run the command again.";
            Self::new(Code::Io, format!("{other:#}"), fix)
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(formatter)
    }
}

impl std::error::Error for Problem {}

/// Each problem once, in order: two checks or files can fail for one reason.
pub fn distinct(problems: impl IntoIterator<Item = Problem>) -> Vec<Problem> {
    problems.into_iter().collect::<IndexSet<_>>().into_iter().collect()
}

pub fn fail<T>(code: Code, message: impl Into<Phrase>, fix: impl Into<Phrase>) -> anyhow::Result<T> {
    Err(Problem::new(code, message, fix).into())
}

pub fn has_code(error: &anyhow::Error, code: Code) -> bool {
    error.downcast_ref::<Problem>().is_some_and(|problem| problem.code == code)
}

/// The fix for a mistyped name: the nearest known one, or else the choices.
pub fn suggest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let typed = typed.to_lowercase();
    let nearest = known.iter().map(|name| (strsim::damerau_levenshtein(&typed, &name.to_lowercase()), name)).min();
    match nearest {
        Some((distance, name)) if distance <= name.chars().count().div_ceil(3) => format!("Did you mean `{name}`?"),
        Some(_) => format!("Use one of: {}.", text::listed(&known, 20)),
        None => "There is none yet.".to_owned(),
    }
}
