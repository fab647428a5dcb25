//! The results of commands that act.

use super::{Render, problems, warned};
use crate::{
    base::{
        phrase::{Phrase, say},
        problem::Problem,
        syntax,
        text::{self, yaml},
        words::Language,
    },
    engine::{
        Outcome, OutcomeKind, Response,
        notice::{Exit, Notice},
        views::decisions::Decisions,
    },
};

/// An error is in English, whatever the project's language.
fn errors(problems: &[Problem]) -> Vec<Phrase> {
    problems.iter().map(|problem| problem.explained_in(Language::En.refusals())).collect()
}

impl Render for Response {
    fn text(&self) -> Phrase {
        match self {
            Self::Outcome(outcome) => outcome.text(),
            Self::Notice(notice) => notice.text(),
        }
    }

    fn exit(&self) -> Exit {
        match self {
            Self::Outcome(outcome) => outcome.exit,
            Self::Notice(notice) => notice.exit,
        }
    }

    fn remarks(&self) -> Vec<Phrase> {
        match self {
            Self::Outcome(outcome) => outcome.remarks(),
            Self::Notice(notice) => notice.remarks(),
        }
    }
}

impl Render for Outcome {
    fn text(&self) -> Phrase {
        if self.outcome == OutcomeKind::Error {
            return Phrase::default();
        }
        let mut lines = vec![self.message.clone()];
        if let (Some(prompt), Some(step)) = (&self.prompt, &self.step) {
            let [stage, change] = [&self.stage, &self.change].map(|name| yaml(name.as_deref().unwrap_or_default()));
            let (index, total, name, project) = (step.index, step.total, yaml(&step.name), yaml(&self.project));
            lines.push(Phrase::from(format!("---\nstage: {stage}\nstep: {index}/{total}\nstepName: {name}\nproject: {project}\nchange: {change}\n---\n\n")).and(prompt));
        } else {
            lines.extend(problems(&self.failures));
        }
        lines.push(self.closing.clone());
        lines.extend(self.report.iter().map(|report| say!("\n{0}", report.text())));
        Phrase::lines(lines)
    }

    fn exit(&self) -> Exit {
        self.exit
    }

    fn remarks(&self) -> Vec<Phrase> {
        let failures = if self.outcome == OutcomeKind::Error { errors(&self.failures) } else { Vec::new() };
        [self.notices.iter().map(Phrase::from).collect(), warned(&self.warnings), failures].concat()
    }
}

impl Render for Notice {
    fn text(&self) -> Phrase {
        let failures = if self.exit == Exit::Error { Vec::new() } else { problems(&self.failures) };
        Phrase::lines([&self.message, &self.text].into_iter().chain(&failures))
    }

    fn exit(&self) -> Exit {
        self.exit
    }

    fn remarks(&self) -> Vec<Phrase> {
        [warned(&self.warnings), if self.exit == Exit::Error { errors(&self.failures) } else { Vec::new() }].concat()
    }
}

impl Render for Decisions {
    fn text(&self) -> Phrase {
        if self.questions.is_empty() { text::inert_json(syntax::json(self)).into() } else { self.waiting.clone() }
    }

    fn exit(&self) -> Exit {
        if self.questions.is_empty() { Exit::Success } else { Exit::Waiting }
    }
}
