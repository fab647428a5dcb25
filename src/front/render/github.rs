//! A pull request's result for GitHub Actions: the job's log with its annotations, and its summary.

use super::Render;
use crate::{
    base::{credentials, phrase::Phrase, text},
    engine::{
        audit::{Judgement, PullRequest},
        notice::Exit,
    },
};

/// GitHub shows no more of one kind for a step.
const MOST_ANNOTATIONS: usize = 10;
/// It takes no summary over a megabyte.
const SUMMARY_BYTES: usize = 900_000;

impl Judgement {
    fn said(&self) -> (String, Exit) {
        let (text, exit) = match self {
            Self::Audit(audit) => (audit.text(), audit.exit()),
            Self::Proof(proof) => (proof.text(), proof.exit()),
        };
        (text::inert(&credentials::mask(&text.to_string())).into_owned(), exit)
    }
}

fn annotation(level: &str, properties: &[(&str, Option<String>)], message: &str) -> String {
    let escaped = |text: &str| credentials::mask(text).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |(name, value): &(&str, Option<String>)| {
        Some(format!("{name}={}", escaped(value.as_ref()?).replace(':', "%3A").replace(',', "%2C")))
    };
    format!("::{level} {}::{}", properties.iter().filter_map(property).collect::<Vec<_>>().join(","), escaped(message))
}

impl Render for PullRequest {
    fn text(&self) -> Phrase {
        let ((said, exit), title) = (self.judgement.said(), [("title", Some("steprail".to_owned()))]);
        // Names and output from the pull request must not pass for the runner's commands.
        let token = format!("{:032x}", fastrand::u128(..));
        let mut lines = vec![format!("::stop-commands::{token}\n{said}\n::{token}::")];
        let verdict = said.lines().next().unwrap_or_default();
        match exit {
            Exit::Refused => lines.push(annotation("error", &title, verdict)),
            Exit::Waiting => {
                let changed: Vec<_> =
                    self.judgement.proof().into_iter().flat_map(|proof| proof.tests.changed()).collect();
                lines.push(annotation("notice", &title, &format!("{verdict}\n{}", text::listed(&changed, 20))));
            }
            _ => {}
        }
        lines.extend(self.broken.iter().take(MOST_ANNOTATIONS - 1).map(|test| {
            let line = test.file.as_ref().and(test.line).map(|line| line.to_string());
            let place = [("file", test.file.clone()), ("line", line), ("title", Some(text::line(&test.id, 200)))];
            let message = if test.message.trim().is_empty() { "It fails with this change." } else { &test.message };
            annotation(if exit == Exit::Refused { "error" } else { "warning" }, &place, message)
        }));
        Phrase::lines(lines)
    }

    fn exit(&self) -> Exit {
        self.judgement.said().1
    }
}

/// In Markdown. All that quotes the pull request is fenced or escaped.
pub fn summary(judged: &PullRequest) -> String {
    let said = judged.judgement.said().0;
    let (verdict, rest) = said.split_once('\n').unwrap_or((&said, ""));
    let fence = "`".repeat(rest.split(|c| c != '`').map(str::len).max().unwrap_or_default().max(2) + 1);
    let mut summary = format!("# {verdict}\n\n{fence}text\n{}\n{fence}\n", text::clip(rest, SUMMARY_BYTES / 2));
    for report in &judged.reports {
        summary.extend(["\n# `", &report.status.change, "`\n\n", &text::inert(&report.text().to_string()), "\n"]);
    }
    text::clip(&summary, SUMMARY_BYTES).into_owned()
}
