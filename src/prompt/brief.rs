//! The current step as a self-contained prompt for a fresh helper agent.

use anyhow::Result;
use indexmap::IndexMap;

use super::{fit::Room, related, sources, step::Instructions};
use crate::{
    base::{
        files,
        phrase::{Phrase, say},
        text,
        words::fill,
    },
    checks::{self, comparison, document},
    formats::{
        config, knowledge,
        plan::{Section, Task},
        stage::{Context, check::SINCE_START},
    },
    model::Tree,
    run::{Checkout, tree::FileChange},
    store::{Change, Step},
};

const MOST_BYTES: usize = 24_000;

/// What a step that lists no context gets.
const USUAL: [Context; 7] = [
    Context::Goal,
    Context::Decisions,
    Context::Summaries,
    Context::Documents,
    Context::Constraints,
    Context::Knowledge,
    Context::Task,
];

struct Layer {
    title: String,
    text: Phrase,
    /// It is somebody's words, and is fenced so that it cannot pass for the brief's own.
    quoted: bool,
}

impl Layer {
    fn own(title: &str, text: impl AsRef<str>) -> Self {
        Self::ours(title, text.as_ref().trim_matches('\n').into())
    }

    fn ours(title: &str, text: Phrase) -> Self {
        Self { title: title.to_owned(), text, quoted: false }
    }

    fn quoted(title: &str, text: String) -> Self {
        Self { quoted: true, ..Self::own(title, text) }
    }
}

/// `reply` replaces the usual request for a summary, for a caller that parses the answer.
pub fn compose(step: Step, checkout: &mut Checkout, reply: Option<&str>) -> Result<Phrase> {
    let (change, words, workspace) = (step.change, step.change.words(), step.change.workspace);
    let stage = &change.stages[step.stage];
    let fragment = |name: &str| workspace.library.fragment(name).map(Option::unwrap_or_default);
    let methods =
        step.definition.methods.iter().map(|name| fragment(&format!("method-{name}"))).collect::<Result<Vec<_>>>()?;
    let reader = if stage.reader.is_empty() { words.usual_reader } else { &stage.reader };
    let position = fill(words.brief_position, &[&step.name(), &stage.title, &sources::position(step), reader]);
    let conventions =
        Some(sources::present(&workspace.project, sources::CONVENTIONS)).filter(|files| !files.is_empty());
    let mut parts = vec![
        Layer::own(words.title_rules, fragment("rules")?),
        Layer::own(words.title_role, sources::role(step)?.join("\n")),
        Layer::own(words.title_method, methods.join("\n\n")),
        Layer::own(words.title_position, position),
        Layer::own(words.title_conventions, conventions.map_or_default(|it| fill(words.follow_conventions, &[&it]))),
    ];
    let tasks = whole_tasks(step);
    for context in if step.definition.context.is_empty() { &USUAL[..] } else { &step.definition.context } {
        parts.extend(supply(context, step, &tasks, checkout)?);
    }
    let commands = workspace
        .config
        .commands
        .keys()
        .filter_map(|name| Some(format!("- {name}: `{}`", config::shown(workspace.config.command(name)?))));

    let task = Instructions::new(step, checkout)?.lines(Room::AMPLE)?;
    let verdicts =
        step.definition.verdict_rule().map(|rule| fill(words.reply_verdict, &[&rule.all().join(words.comma)]));
    let usual_reply = fill(words.reply, &[step.definition.output_hint.as_deref().unwrap_or(words.summary)])
        + &verdicts.unwrap_or_default();
    parts.extend([
        Layer::own(words.title_tests, bulleted(&sources::test_notes(change), 600)),
        Layer::own(words.title_commands, commands.collect::<Vec<_>>().join("\n")),
        Layer::ours(words.title_task, Phrase::join(task, "\n").addressed(&change.name)),
        Layer::ours(words.title_checks, checks::describe(step).unwrap_or_default()),
        Layer::own(words.title_reply, reply.map_or(usual_reply, str::to_owned)),
    ]);
    parts.retain(|part| !part.text.to_string().trim().is_empty());
    within_budget(change, &parts)
}

fn whole_tasks(step: Step) -> Vec<Task> {
    let open = step.task_keys();
    let all = if open.is_empty() { Vec::new() } else { step.change.whole_tasks() };
    all.into_iter().filter(|task| open.contains_key(&task.key)).collect()
}

fn bulleted(lines: &[String], bytes: usize) -> String {
    lines.iter().map(|line| format!("- {}", text::line(line, bytes))).collect::<Vec<_>>().join("\n")
}

fn supply(context: &Context, step: Step, tasks: &[Task], checkout: &mut Checkout) -> Result<Vec<Layer>> {
    let change = step.change;
    let (words, config) = (change.words(), &change.workspace.config);
    let of_tasks = |text: &dyn Fn(&Task) -> String| tasks.iter().map(text).collect::<Vec<_>>().join("\n\n");
    Ok(vec![match context {
        Context::Goal => Layer::quoted(words.title_goal, change.state.start.goal.clone()),
        Context::Decisions => {
            let state = &change.state;
            let answers = if state.has_older_answers { change.answers()? } else { state.answers.clone() };
            Layer::own(words.title_decisions, bulleted(&sources::decisions(change, answers.iter()), 600))
        }
        Context::Summaries => Layer::own(words.title_summaries, bulleted(&sources::summaries(change), 600)),
        Context::Documents => Layer::own(words.title_documents, sources::documents(change)),
        Context::Memory => Layer::quoted(words.title_memory, change.state.memory.clone()),
        Context::Scenarios => Layer::own(words.title_scenarios, bulleted(&sources::scenarios(change, checkout), 400)),
        Context::TestConventions => Layer::own(words.title_test_conventions, config.context.test_conventions.clone()),
        Context::Constraints => {
            let eager = knowledge::index(&change.workspace.project)?.into_iter().filter(|entry| entry.eager);
            let configured = Layer::own(words.title_constraints, config.context.constraints.clone());
            return Ok([configured]
                .into_iter()
                .chain(eager.map(|entry| Layer::quoted(&entry.title, entry.text)))
                .collect());
        }
        Context::Task => Layer::quoted(words.title_plan_tasks, of_tasks(&|task| task.text.clone())),
        Context::TaskSection(section) => {
            let listed = |task: &Task| {
                Some(task.section(*section)).filter(|text| !text.is_empty() || *section != Section::Files)
            };
            Layer::quoted(
                words.task_section(*section),
                of_tasks(&|task| listed(task).unwrap_or_else(|| task.files.join("\n"))),
            )
        }
        Context::Document { file, section } => {
            let heading = section.as_ref().map(|section| format!(": {}", document::heading(section, config.language)));
            Layer::quoted(
                &(change.shown(file) + &heading.unwrap_or_default()),
                sources::document(change, file, section.as_deref())?,
            )
        }
        Context::Diff(source) => {
            let title = source
                .as_ref()
                .map_or_else(|| words.title_diff.to_owned(), |step| fill(words.title_step_diff, &[step]));
            Layer::quoted(&title, diff(step, source.as_deref(), checkout).unwrap_or_else(|error| error.to_string()))
        }
        Context::Knowledge => {
            let listed =
                Layer::own(words.title_knowledge, bulleted(&related::knowledge(change, |entry| !entry.eager)?, 300));
            let eager = knowledge::index(&change.workspace.project)?
                .into_iter()
                .filter(|entry| entry.eager && !step.definition.sees(&Context::Constraints));
            return Ok(eager.map(|entry| Layer::quoted(&entry.title, entry.text)).chain([listed]).collect());
        }
    }])
}

/// What a step changed over all the times that it was done, or what the whole change has.
fn diff(step: Step, source: Option<&str>, checkout: &mut Checkout) -> Result<String> {
    let (work, now) = checkout.tree()?;
    let Some(source) = source else {
        let then = comparison::baseline(step, Some(SINCE_START), work)?;
        return work.edits(&then, now)?.iter().map(|edit| work.patch(edit, &then)).collect();
    };

    let mut net: IndexMap<String, (FileChange, &Tree)> = IndexMap::new();
    for (began, ended) in step.route(source).into_iter().flat_map(|source| &source.state().spans) {
        for edit in work.edits(&work.recall(began, step.change)?, &work.recall(ended, step.change)?)? {
            net.entry(edit.path.clone())
                .and_modify(|(first, _)| first.after.clone_from(&edit.after))
                .or_insert((edit, began));
        }
    }
    net.values().map(|(edit, began)| work.patch(edit, began)).collect()
}

/// Short parts stay whole; long ones share what is left, and the whole of each is given by path.
fn within_budget(change: &Change, parts: &[Layer]) -> Result<Phrase> {
    const FRAME: usize = 320;
    let texts: Vec<_> = parts.iter().map(|part| text::inert(&part.text.to_string()).into_owned()).collect();
    let mut sizes: Vec<_> = texts.iter().map(String::len).collect();
    sizes.sort_unstable();
    let (mut left, mut share) = (MOST_BYTES.saturating_sub(parts.len() * FRAME), usize::MAX);
    for (at, &size) in sizes.iter().enumerate() {
        if size > left / (sizes.len() - at) {
            share = left / (sizes.len() - at);
            break;
        }
        left -= size;
    }
    let mut sections = Vec::new();
    for (part, whole) in parts.iter().zip(&texts) {
        let shown = text::clip(whole, share);
        let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = if part.quoted { "`".repeat(longest_run.clamp(2, 40) + 1) + "\n" } else { String::new() };
        let (shown, rest) = if whole.len() > share {
            (shown.as_ref().into(), spill(change, whole)?)
        } else {
            (part.text.clone(), String::new())
        };
        sections.push(say!("## {0}\n{1}{2}\n{1}{3}", text::line(&part.title, 120), fence, shown, rest));
    }
    let brief = Phrase::join(sections, "\n");
    let whole = brief.to_string();
    if whole.len() <= MOST_BYTES {
        return Ok(brief);
    }
    Ok(format!("{}\n{}", text::clip(&whole, MOST_BYTES - FRAME), spill(change, &whole)?).into())
}

/// A file of its own, since the source may hold what this role must not see.
fn spill(change: &Change, whole: &str) -> Result<String> {
    let project = &change.workspace.project;
    let path = project.runtime(format!("briefs/{}.md", text::digest(whole)));
    files::replace(&path, whole.as_bytes())?;
    Ok(fill(change.words().cut, &[&project.shown(&path)]) + "\n")
}
