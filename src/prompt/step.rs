//! A step's prompt: what follows the front matter.

use anyhow::Result;

use super::{
    facts::Facts,
    fit::{self, List, Room},
    sources, waiting,
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::fail,
        text,
        words::fill,
    },
    checks::{self, claims, old_tests, outlook},
    formats::stage::{Context, Rule, template::Template},
    model::{Question, QuestionKind},
    run::Checkout,
    store::Step,
};

/// With the blank line after the front matter, this makes 30.
const MOST_LINES: usize = 29;

/// What the agent is to do after the step's work.
#[derive(Clone, Copy)]
pub enum Closing<'a> {
    Done,
    Waiting(&'a [Question]),
    /// The step is only being looked at; this stage comes first.
    After(&'a str),
}

/// The step's own instructions, ready to be rendered in more or less room.
pub(super) struct Instructions<'a> {
    template: Template,
    facts: Facts,
    step: Step<'a>,
}

impl<'a> Instructions<'a> {
    pub fn new(step: Step<'a>, checkout: &mut Checkout) -> Result<Self> {
        let mut template = Template::new(&step.definition.prompt);
        // A flag that the command asks for by an item's number is no use without the list.
        if step.definition.acceptance_rule().is_some()
            && !template.facts()?.contains("acceptance")
            && !outlook::unnamed(step).is_empty()
        {
            template = Template::new(&format!("{}\n{{{{ acceptance }}}}", step.definition.prompt.trim_end()));
        }
        let facts = Facts::gather(template.facts()?, step, checkout)?;
        Ok(Self { template, facts, step })
    }

    pub fn lines(&self, room: Room) -> Result<Vec<Phrase>> {
        let (change, step, words) = (self.step.change, self.step, self.step.change.words());
        let key = format!("{}/{}", step.key.stage(), step.definition.id);
        let body = self.template.render(self.facts.values(room, words)).or_else(|error| {
            fail(
                Code::BadStage,
                format!("the prompt of {key} cannot be rendered: {error}"),
                "Correct it in the stage's file.",
            )
        })?;
        let own = change.workspace.config.prompts.get(&key).map_or("", String::as_str);
        let mut lines: Vec<Phrase> = Vec::new();
        let asks_approval = step.definition.rules().any(|rule| matches!(rule, Rule::Approved(_)));
        let last_approval =
            change.state.answers.iter().rfind(|answer| asks_approval && answer.kind == QuestionKind::Approval);
        if let Some(objection) = last_approval.filter(|answer| answer.effect.is_none() && !answer.note.is_empty()) {
            lines.push(say!(words.objection, text::line(&objection.note, room.bytes)));
        }
        if let Some(feedback) = &step.state().feedback {
            let said = feedback.text.lines().filter(|line| !line.trim().is_empty());
            match (&feedback.file, &said.collect::<Vec<_>>()[..]) {
                (Some(file), _) => lines.push(say!(words.reopened_file, change.shown(file))),
                (None, [only]) => lines.push(say!(words.reopened, text::line(only, 400))),
                (None, several) => {
                    lines.push(fill(words.reopened, &[""]).trim_end().into());
                    lines.extend(
                        List::new(
                            several.iter().map(|line| line.trim_start_matches("- ").to_owned()),
                            Invocation::of("log"),
                        )
                        .lines(room, words),
                    );
                }
            }
        }
        lines.extend(sources::waivers(step).iter().map(|waiver| text::line(waiver, room.bytes * 2).into()));
        lines.extend(body.into_iter().chain(Template::new(own).verbatim()));
        Ok(lines)
    }
}

pub fn done_command(step: Step) -> Invocation {
    let command = Invocation::run(step.key.stage()).flag("done").option("step", step.id());
    let mut command = outlook::unnamed(step).into_iter().fold(command, claims::flag);
    if old_tests::lack_reason(step) {
        command = command.flag("tests-changed").blank(step.change.words().why_tests_changed);
    }
    if let Some(rule) = step.definition.verdict_rule() {
        command = command.flag("verdict").blank(&rule.all().join("|"));
    }
    command.flag("output").blank(step.definition.output_hint.as_deref().unwrap_or(step.change.words().summary))
}

/// The step's number in its stage, and how many that has.
pub fn number(step: Step) -> (usize, usize) {
    (step.earlier().filter(|other| other.stage == step.stage).count() + 1, step.change.steps_of(step.stage).count())
}

/// `bytes` is a further budget, for a resume note that shows the decisions itself.
pub fn compose(step: Step, closing: Closing, checkout: &mut Checkout, bytes: Option<usize>) -> Result<Phrase> {
    let (change, words) = (step.change, step.change.words());

    let instructions = Instructions::new(step, checkout)?;
    let (index, total) = number(step);
    let heading = fill(words.step_heading, &[&index.to_string(), &total.to_string(), &text::line(&step.name(), 120)]);
    let decisions = match bytes {
        Some(_) => Vec::new(),
        None if step.definition.sees(&Context::Decisions) => sources::decisions(change, change.state.answers.iter()),
        None => sources::news(change).rev().map(|answer| sources::decided(change, answer)).collect(),
    };
    let decisions = List::new(decisions, Invocation::of("report"));
    let (checks, done) = (checks::describe(step), done_command(step));
    let render = |room: Room| {
        let mut lines = vec![Phrase::from(&heading), Phrase::default()];
        lines.extend(step.definition.helper.then(|| say!(words.use_helper, Invocation::of("brief"))));
        lines.extend(instructions.lines(room)?);
        lines.extend((!decisions.items.is_empty()).then(|| words.decided.into()));
        lines.extend(decisions.lines(Room { items: room.items.min(5), ..room }, words));
        lines.extend(checks.clone());
        lines.push(Phrase::default());
        match closing {
            Closing::Done => {
                lines.extend([words.when_done.into(), done.clone().into()]);
                lines.extend(
                    step.definition
                        .optional
                        .then(|| Invocation::run(step.key.stage()).flag("skip").option("step", step.id()).into()),
                );
            }
            Closing::Waiting(questions) => lines.extend(waiting::lines(change, questions, room, 1)),
            Closing::After(stage) => lines.extend([say!(words.not_yet, stage), Invocation::run(stage).into()]),
        }
        anyhow::Ok(Phrase::join(lines, "\n").addressed(&change.name))
    };
    fit::shrink(render, |prompt| {
        prompt.lines().count() <= MOST_LINES && bytes.is_none_or(|bytes| prompt.len() <= bytes)
    })
}
