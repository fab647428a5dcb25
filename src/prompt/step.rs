//! A step's prompt: what follows the front matter.

use anyhow::Result;

use super::{
    facts::Facts,
    fit,
    fit::{List, Room},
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
    checks::describe,
    formats::stage::{Context, Rule, template::Template},
    model::{Question, QuestionKind},
    run::Checkout,
    store::{Change, Step},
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
    change: &'a Change<'a>,
    slot: &'a Step,
}

impl<'a> Instructions<'a> {
    pub fn new(change: &'a Change, slot: &'a Step, checkout: &mut Checkout) -> Result<Self> {
        let template = Template::new(&change.step(slot).prompt);
        let facts = Facts::gather(template.facts()?, change, slot, checkout)?;
        Ok(Self { template, facts, change, slot })
    }

    pub fn lines(&self, room: Room) -> Result<Vec<Phrase>> {
        let (change, slot, words) = (self.change, self.slot, self.change.words());
        let key = format!("{}/{}", change.stage_name(slot), change.step(slot).id);
        let body = self.template.render(self.facts.values(room, words)).or_else(|error| {
            fail(
                Code::BadStage,
                format!("the prompt of {key} cannot be rendered: {error}"),
                "Correct it in the stage's file.",
            )
        })?;
        let own = change.workspace.config.prompts.get(&key).map_or("", String::as_str);
        let mut lines: Vec<Phrase> = Vec::new();
        let asks_approval = change.step(slot).rules().any(|rule| matches!(rule, Rule::Approved(_)));
        let last_approval =
            change.state.answers.iter().rfind(|answer| asks_approval && answer.kind == QuestionKind::Approval);
        if let Some(objection) = last_approval.filter(|answer| answer.effect.is_none() && !answer.note.is_empty()) {
            lines.push(say!(words.objection, text::line(&objection.note, room.bytes)));
        }
        if let Some(feedback) = &change.step_state(slot).feedback {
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
        lines.extend(body.into_iter().chain(Template::new(own).verbatim()));
        Ok(lines)
    }
}

pub fn done_command(change: &Change, slot: &Step) -> Invocation {
    let mut command = Invocation::run(change.stage_name(slot)).flag("done").option("step", slot.id());
    if let Some(rule) = change.verdict_rule(slot) {
        command = command.flag("verdict").blank(&rule.all().join("|"));
    }
    command.flag("output").blank(change.step(slot).output_hint.as_deref().unwrap_or(change.words().summary))
}

/// The step's number in its stage, and how many that has.
pub fn number(change: &Change, slot: &Step) -> (usize, usize) {
    let slots = change.slots_of(slot.stage);
    (slots.iter().position(|other| other.key == slot.key).map_or(0, |at| at + 1), slots.len())
}

/// `bytes` is a further budget, for a resume note that shows the decisions itself.
pub fn compose(
    change: &Change,
    slot: &Step,
    closing: Closing,
    checkout: &mut Checkout,
    bytes: Option<usize>,
) -> Result<Phrase> {
    let (words, step) = (change.words(), change.step(slot));

    let instructions = Instructions::new(change, slot, checkout)?;
    let (index, total) = number(change, slot);
    let heading =
        fill(words.step_heading, &[&index.to_string(), &total.to_string(), &text::line(&change.step_name(slot), 120)]);
    let shows_decisions = bytes.is_none() && step.sees(&Context::Decisions);
    let decisions = List::new(
        sources::decisions(change, change.state.answers.iter().filter(|_| shows_decisions)),
        Invocation::of("report"),
    );
    let checks = describe::checks(change, slot);
    let render =
        |room: Room| {
            let mut lines = vec![Phrase::from(&heading), Phrase::default()];
            lines.extend(step.helper.then(|| say!(words.use_helper, Invocation::of("brief"))));
            lines.extend(instructions.lines(room)?);
            lines.extend((!decisions.items.is_empty()).then(|| words.decided.into()));
            lines.extend(decisions.lines(Room { items: room.items.min(5), ..room }, words));
            lines.extend(checks.clone());
            lines.push(Phrase::default());
            match closing {
                Closing::Done => {
                    lines.extend([words.when_done.into(), done_command(change, slot).into()]);
                    lines.extend(step.optional.then(|| {
                        Invocation::run(change.stage_name(slot)).flag("skip").option("step", slot.id()).into()
                    }));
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
