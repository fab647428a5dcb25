//! One test's result, whichever runner gave it.

use serde::{Deserialize, Serialize};

use crate::{
    base::{syntax::is_default, text},
    model::Counts,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TestOutcome {
    Passed,
    /// An assertion did not hold, or the runner does not say what went wrong.
    Failed,
    Errored,
    Skipped,
    ExpectedFailure,
    /// Its file did not import or compile. It stands for all the tests in there.
    DidNotLoad,
}

impl TestOutcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Errored | Self::DidNotLoad)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TestResult {
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// Where it failed, or else where it is written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub line: Option<u32>,
    pub outcome: TestOutcome,
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
}

const MESSAGE_BYTES: usize = 2000;
const NESTED: &str = " > ";

impl TestResult {
    pub fn new(id: String, file: Option<String>, outcome: TestOutcome) -> Self {
        Self { id, file, line: None, outcome, message: String::new() }
    }

    /// A test that is known by its file and by its titles, outermost first.
    pub fn titled(file: &str, titles: &[impl AsRef<str>], outcome: TestOutcome) -> Self {
        let titles: Vec<_> = titles.iter().map(AsRef::as_ref).collect();
        Self::new([file, "::", &titles.join(NESTED)].concat(), Some(file.to_owned()), outcome)
    }

    pub fn unloaded(file: &str, message: &str) -> Self {
        Self::new(file.to_owned(), Some(file.to_owned()), TestOutcome::DidNotLoad).explained(message, message)
    }

    /// The part of its id that follows its file, package or target.
    pub fn name(&self) -> &str {
        self.id.split_once("::").map_or(&self.id, |(_, name)| name)
    }

    pub fn titles(&self) -> impl Iterator<Item = &str> {
        self.name().split(NESTED)
    }

    /// The name as its source spells it: without its groups, parameters and subtests.
    pub fn written_name(&self) -> &str {
        let title = self.titles().last().unwrap_or(&self.id);
        let function = title.split(['[', '/']).next().filter(|name| !name.contains(' '));
        function.and_then(|name| name.rsplit([':', '.']).next()).unwrap_or(title)
    }

    /// The id that it shares with the other cases of a parametrised test.
    pub fn family(&self) -> &str {
        Self::family_of(&self.id)
    }

    pub fn family_of(id: &str) -> &str {
        let name = id.split_once("::").map_or(id, |(_, name)| name);
        let end = name.find(['[', '/']).filter(|&end| !name[..end].contains(' ')).unwrap_or(name.len());
        &id[..id.len() - name.len() + end]
    }

    /// With the message less its stack frames, and the line that the trace gives for the test's own file.
    pub fn explained(self, message: &str, trace: &str) -> Self {
        let message = anstream::adapter::strip_str(message).to_string();
        let said = message.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at "));
        let message =
            text::clip(said.map(str::trim_end).collect::<Vec<_>>().join("\n").trim(), MESSAGE_BYTES).into_owned();
        let name = self.file.as_deref().and_then(|file| file.rsplit('/').next());
        let mut places = name.into_iter().flat_map(|name| trace.split(name).skip(1));
        let line = places.find_map(|rest| number(rest.strip_prefix(':').or_else(|| rest.strip_prefix("\", line "))?));
        Self { message, line: line.or(self.line), ..self }
    }
}

pub fn count_in<'a>(counts: &mut Counts, tests: impl IntoIterator<Item = &'a TestResult>) {
    for test in tests {
        match test.outcome {
            TestOutcome::Passed => counts.passed += 1,
            outcome if outcome.is_failure() => counts.failed += 1,
            _ => counts.skipped += 1,
        }
    }
}

/// The number that a text begins with.
pub fn number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The number before a word, as in "3 passed".
pub fn count_of(line: &str, word: &str) -> Option<i64> {
    line.split_once(word)?.0.trim_end().rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub fn failed_unless_other(kind_of_error: &str) -> TestOutcome {
    let is_assertion = kind_of_error.is_empty()
        || ["Assert", "assert", "expect(", "Comparison"].iter().any(|word| kind_of_error.contains(word));
    if is_assertion { TestOutcome::Failed } else { TestOutcome::Errored }
}
