//! The results of commands that act.

use super::{Render, problems, warned};
use crate::{
    base::{syntax, text, text::yaml},
    engine::{
        Outcome, OutcomeKind,
        notice::{Exit, Notice},
        views::decisions::Decisions,
    },
};

impl Render for Outcome {
    fn text(&self) -> String {
        if self.outcome == OutcomeKind::Error {
            return String::new();
        }
        let mut lines = vec![self.message.clone()];
        if let (Some(prompt), Some(step)) = (&self.prompt, &self.step) {
            let [stage, change] = [&self.stage, &self.change].map(|name| yaml(name.as_deref().unwrap_or_default()));
            let (index, total, name, project) = (step.index, step.total, yaml(&step.name), yaml(&self.project));
            lines.push(format!("---\nstage: {stage}\nstep: {index}/{total}\nstepName: {name}\nproject: {project}\nchange: {change}\n---\n\n{prompt}"));
        } else {
            lines.extend(problems(&self.failures));
        }
        lines.push(self.closing.clone());
        lines.extend(self.report.iter().map(|report| format!("\n{}", report.text())));
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    fn exit(&self) -> Exit {
        self.exit
    }

    fn remarks(&self) -> Vec<String> {
        let errors = if self.outcome == OutcomeKind::Error { problems(&self.failures) } else { Vec::new() };
        [self.notices.clone(), warned(&self.warnings), errors].concat()
    }
}

impl Render for Notice {
    fn text(&self) -> String {
        let failures = if self.exit == Exit::Error { Vec::new() } else { problems(&self.failures) };
        [self.message.clone(), self.text.clone()]
            .into_iter()
            .filter(|part| !part.is_empty())
            .chain(failures)
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn exit(&self) -> Exit {
        self.exit
    }

    fn remarks(&self) -> Vec<String> {
        [warned(&self.warnings), if self.exit == Exit::Error { problems(&self.failures) } else { Vec::new() }].concat()
    }
}

impl Render for Decisions {
    fn text(&self) -> String {
        if self.questions.is_empty() { text::inert_json(syntax::json(self)) } else { self.waiting.clone() }
    }

    fn exit(&self) -> Exit {
        if self.questions.is_empty() { Exit::Success } else { Exit::Waiting }
    }
}
