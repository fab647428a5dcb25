//! What `test` found.

use super::{Render, problems};
use crate::{
    base::{
        phrase::{Phrase, say},
        text,
        words::{Language, fill},
    },
    engine::{notice::Exit, testing::TestReport},
    run::runners::TestOutcome,
};

impl Render for TestReport {
    fn text(&self) -> Phrase {
        let count = |wanted: &[TestOutcome]| self.tests.iter().filter(|test| wanted.contains(&test.outcome)).count();
        let (passed, skipped) =
            (count(&[TestOutcome::Passed]), count(&[TestOutcome::Skipped, TestOutcome::ExpectedFailure]));
        let summary = match (self.tests.len(), self.failures.is_empty()) {
            (0, true) => {
                "✓ The command passed. Its tests' results could not be read; `steprail doctor` says why.".to_owned()
            }
            (0, false) => String::new(),
            (all, holds) => format!(
                "{} {passed} passed, {} failed, {skipped} skipped",
                if holds { '✓' } else { '✗' },
                all - passed - skipped
            ),
        };
        Phrase::lines(problems(&self.failures).into_iter().chain([summary.into()]))
    }

    fn exit(&self) -> Exit {
        if self.failures.is_empty() { Exit::Success } else { Exit::Refused }
    }

    fn remarks(&self) -> Vec<Phrase> {
        Vec::from_iter(
            (!self.flaky.is_empty())
                .then(|| say!("⚠ {0}", fill(Language::En.words().flaky, &[&text::listed(&self.flaky, 10)]))),
        )
    }
}
