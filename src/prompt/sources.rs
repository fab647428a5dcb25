//! Pieces of context that prompts, briefs and the resume note share.

use std::path::Path;

use anyhow::Result;

use crate::{
    base::{files, limits, project::Project, text, words::fill},
    checks::{document, scenarios::statuses},
    formats::{
        markdown::{self, block},
        stage::Context,
    },
    model::{Answer, AnswerEffect, Channel, QuestionKind, Scenario, StepKey},
    proof::naming,
    run::Checkout,
    store::{Change, Step},
};

pub const PROJECT_FILES: &[&str] = &[
    "AGENTS.md",
    "CLAUDE.md",
    "README.md",
    "CONTRIBUTING.md",
    "CONVENTIONS.md",
    "ARCHITECTURE.md",
    "docs/architecture.md",
    ".steprail/knowledge/constitution.md",
];

/// Where projects tell agents how to work.
pub const CONVENTIONS: &[&str] = &[
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "CONVENTIONS.md",
    "CONTRIBUTING.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
    "openspec/project.md",
    ".specify/memory/constitution.md",
    ".steprail/knowledge/conventions.md",
];

/// A file that holds only the block which `init` wrote has no conventions in it.
fn says_something(path: &Path) -> bool {
    const LONGER_THAN_THE_BLOCK: u64 = 1000;
    let is_only_ours = |text: String| block::without(&text).is_ok_and(|rest| rest.trim().is_empty());
    let is_blank = || files::read_required(path, limits::DOCUMENT).is_ok_and(is_only_ours);
    path.metadata().is_ok_and(|file| file.len() > LONGER_THAN_THE_BLOCK || !is_blank())
}

/// Those of the files that the project has, on one line.
pub fn present(project: &Project, files: &[&str]) -> String {
    let paths = files.iter().map(|file| project.root.join(file)).filter(|path| says_something(path));
    paths.map(|path| project.shown(&path)).collect::<Vec<_>>().join(", ")
}

/// The change's documents on one line, or nothing.
pub fn documents(change: &Change) -> String {
    match &change.documents()[..] {
        [] => String::new(),
        [only] => change.shown(only),
        several => {
            fill(change.words().documents_in, &[&text::listed(several, 10), change.shown("").trim_end_matches('/')])
        }
    }
}

pub fn position(step: Step) -> String {
    let change = step.change;
    let [number, total] = [step.stage + 1, change.stages.len()].map(|number| number.to_string());
    fill(change.words().position, &[&number, &total, &change.state.start.flow])
}

/// The persona and guardrails of the step's role: from config, else the two paragraphs of its fragment.
pub fn role(step: Step) -> Result<Vec<String>> {
    let change = step.change;
    let Some(name) = &step.definition.role else { return Ok(Vec::new()) };
    let fragment = change.workspace.library.fragment(&format!("role-{name}"))?;
    let fragment = fragment.unwrap_or_else(|| fill(change.words().plain_role, &[name]));
    let (persona, guardrails) = fragment.split_once("\n\n").unwrap_or((&fragment, ""));
    let own = change.workspace.config.roles.get(name).cloned().unwrap_or_default();
    let parts =
        [own.persona.unwrap_or_else(|| persona.to_owned()), own.guardrails.unwrap_or_else(|| guardrails.to_owned())];
    Ok(parts.into_iter().filter(|part| !part.is_empty()).collect())
}

/// A document, or one section of it. Empty where there is none.
pub fn document(change: &Change, file: &str, section: Option<&str>) -> Result<String> {
    let source = files::read(&change.document(file), limits::DOCUMENT)?.unwrap_or_default();
    let Some(section) = section else { return Ok(markdown::body(&source).replace("\r\n", "\n")) };
    Ok(markdown::section(&markdown::outline(&source).lines, &markdown::section_names(section))
        .map_or_default(markdown::joined))
}

/// The document sections in the step's context: a line for each, or one section's own lines.
pub fn key_sections(step: Step) -> Result<Vec<String>> {
    let (change, mut sections) = (step.change, Vec::new());
    for context in &step.definition.context {
        if let Context::Document { file, section: Some(section) } = context {
            let text = document(change, file, Some(section))?;
            let lines: Vec<_> =
                markdown::lines(&text).map(|(_, line)| line.text.to_owned()).filter(|line| !line.is_empty()).collect();
            sections.extend(
                (!lines.is_empty()).then(|| (document::heading(section, change.workspace.config.language), lines)),
            );
        }
    }
    Ok(match &sections[..] {
        [(_, lines)] if lines.len() > 1 => lines.clone(),
        _ => sections.iter().map(|(heading, lines)| format!("{heading}: {}", lines.join(" / "))).collect(),
    })
}

/// The answers that bear on the work, newest first. A relayed approval's note is only the person's yes.
pub fn decisions<'a>(change: &Change, answers: impl DoubleEndedIterator<Item = &'a Answer>) -> Vec<String> {
    let bears = |answer: &&Answer| match (&answer.effect, answer.kind) {
        (_, QuestionKind::Decision) => true,
        (Some(AnswerEffect::Approve(_)), _) => answer.channel != Channel::Relayed && !answer.note.is_empty(),
        (Some(AnswerEffect::Observe { passed: false, .. }), _) | (_, QuestionKind::Packages) => true,
        _ => false,
    };
    let is_news = |answer: &&Answer| news(change).any(|unheard| unheard == *answer);
    answers.rev().filter(|answer| bears(answer) || is_news(answer)).map(|answer| decided(change, answer)).collect()
}

/// What the person has answered elsewhere since the agent's last step, less what a prompt tells in another way.
pub fn news<'c>(change: &'c Change) -> impl DoubleEndedIterator<Item = &'c Answer> {
    let feedback = change.current().and_then(|step| step.state().feedback.as_ref());
    change.state.unheard_answers().iter().filter(move |answer| match &answer.effect {
        _ if answer.channel == Channel::Relayed => false,
        Some(AnswerEffect::Stop) => false,
        Some(AnswerEffect::Approve(_)) => !answer.note.is_empty(),
        Some(AnswerEffect::Waive { step, .. }) => change.step(step).is_none() || change.current().is_none(),
        _ => feedback
            .is_none_or(|given| !given.text.starts_with(answer.note.trim_end_matches('…')) || answer.note.is_empty()),
    })
}

pub fn decided(change: &Change, answer: &Answer) -> String {
    let note = note_of(change, answer);
    let note = if note.is_empty() { note } else { format!(" ({note})") };
    format!("{} → {}{note}", text::clip(&answer.title, 100), answer.label)
}

/// A long note is passed by its path.
pub fn note_of(change: &Change, answer: &Answer) -> String {
    answer.file.as_ref().map_or_else(|| answer.note.clone(), |file| change.shown(file))
}

/// What a person waived at this step or the one before, and any tests that they waived, where tests are run.
pub fn waivers(step: Step) -> Vec<String> {
    let (change, words) = (step.change, step.change.words());
    let is_near = |key: &StepKey| key == step.key || step.earlier().next_back().is_some_and(|before| key == before.key);
    let line = |answer: &'_ Answer| match &answer.effect {
        Some(AnswerEffect::Waive { step: at, checks, tests }) => {
            let checks = if is_near(at) { &checks[..] } else { &[] };
            let tests = if is_near(at) || step.definition.expects_of_tests().is_some() { &tests[..] } else { &[] };
            let what = words.waived(checks, tests);
            (!what.is_empty()).then(|| fill(words.user_waived, &[&what, &note_of(change, answer)]))
        }
        _ => None,
    };
    change.state.answers.iter().rev().filter_map(line).take(2).collect()
}

/// What a helper would trip over in the tests: old failures, and those that were changed for a reason.
pub fn test_notes(change: &Change) -> Vec<String> {
    let (words, state) = (change.words(), &change.state.proof);
    let listed = |ids: &[String]| text::listed(&naming::condensed(ids), 5);
    let failing = state.comparison.iter().map(|seen| &seen.tests.already_failing).filter(|ids| !ids.is_empty());
    let changed = state
        .explanations
        .iter()
        .map(|given| fill(words.changed_for, &[&listed(&[&given.tests[..], &given.files].concat()), &given.reason]));
    failing.map(|ids| fill(words.already_failing, &[&listed(ids)])).chain(changed).collect()
}

/// What each finished step reported, in the flow's order.
pub fn summaries(change: &Change) -> Vec<String> {
    let summary = |step: Step| Some(format!("{}: {}", step.key, step.record()?.submission.output.as_ref()?));
    change.steps().filter_map(summary).collect()
}

pub fn scenarios(change: &Change, checkout: &mut Checkout) -> Vec<String> {
    let line = |(name, scenario, status): (_, &Scenario, _)| {
        format!("{name} ({}) {}", change.words().scenario(status), scenario.description)
    };
    statuses(change, checkout).into_iter().map(line).collect()
}
