//! What a check saw, as it is stored and as it reads.

use serde::{Deserialize, Serialize};

use super::{CheckId, Fingerprint};
use crate::base::{
    syntax::is_default,
    text,
    words::{Words, fill},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub check: CheckId,
    pub result: CheckResult,
    #[serde(default, skip_serializing_if = "is_default")]
    pub run: Option<Run>,
}

/// How a check came to let its step through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CheckResult {
    Passed,
    /// Its command failed, but only as it did on the old tree, by chance, or in tests that were waived.
    Tolerated,
    /// It failed, and the agent gave its reason.
    Excused,
    Waived,
    /// An advisory check failed.
    Warned,
    /// It failed under `checks = "advise"`.
    Advised,
    /// Its command is set to `false`.
    Off,
    /// The change touches nothing that any of the command's suites depends on.
    Unaffected,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub command: String,
    pub exit: Option<i32>,
    pub duration_ms: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tree: Option<Fingerprint>,
    /// A file name under `.runtime/logs`, in the clone that ran it.
    pub log: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reused: bool,
    /// Absent where the command's results could not be read, so that it is a suite of one test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: Option<Counts>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Run {
    /// Two suites of one command, as one piece of evidence. The log is that of the first to fail.
    pub fn and(self, next: Self) -> Self {
        let sum = |(a, b): (Counts, Counts)| Counts {
            passed: a.passed + b.passed,
            failed: a.failed + b.failed,
            skipped: a.skipped + b.skipped,
        };
        Self {
            command: format!("{}; {}", self.command, next.command),
            duration_ms: self.duration_ms + next.duration_ms,
            reused: self.reused && next.reused,
            tests: self.tests.zip(next.tests).map(sum),
            ..if self.exit == Some(0) { next } else { self }
        }
    }

    pub fn has_failed(&self) -> bool {
        self.exit != Some(0) || self.tests.is_some_and(|counts| counts.failed > 0)
    }

    /// Whether it ran on the work tree that has this fingerprint.
    pub fn is_fresh(&self, tree: Option<&Fingerprint>) -> bool {
        self.tree.is_some() && self.tree.as_ref() == tree
    }
}

impl Words {
    pub fn counts(&self, before: Counts, now: Counts) -> String {
        let counted = |counts: Counts| {
            let others = [(counts.failed, self.count_failed), (counts.skipped, self.count_skipped)];
            let all = [(counts.passed, self.count_passed)]
                .into_iter()
                .chain(others.into_iter().filter(|(count, _)| *count > 0));
            all.map(|(count, phrase)| fill(phrase, &[&count.to_string()])).collect::<Vec<_>>().join(self.comma)
        };
        fill(self.counts, &[&counted(before), &counted(now)])
    }

    pub fn evidence(&self, Evidence { check, result, run }: &Evidence) -> String {
        let check = &self.check(check);
        let how = match (result, run) {
            (CheckResult::Passed, None) => return check.to_owned(),
            (CheckResult::Passed, Some(run)) if run.has_failed() => return fill(self.ran_failed, &[check]),
            (CheckResult::Passed, Some(run)) if run.reused => return fill(self.ran_reused, &[check]),
            (CheckResult::Passed, Some(run)) => {
                return fill(self.ran_passed, &[check, &text::duration(run.duration_ms)]);
            }
            (CheckResult::Tolerated, _) => self.result_tolerated,
            (CheckResult::Excused, _) => self.result_excused,
            (CheckResult::Waived, _) => self.result_waived,
            (CheckResult::Warned | CheckResult::Advised, _) => self.result_warned,
            (CheckResult::Off, _) => self.result_off,
            (CheckResult::Unaffected, _) => self.result_unaffected,
        };
        format!("{check} {how}")
    }
}
