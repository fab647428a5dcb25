//! The values that a prompt's template can use. Only those that it names are worked out.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{
    fit::{List, Room},
    related, sources,
};
use crate::{
    base::{
        files, git,
        invocation::Invocation,
        phrase::Phrase,
        text,
        words::{Words, fill},
    },
    checks::{
        comparison,
        outlook::{self, Outlook},
    },
    formats::{
        config::{self, Purpose},
        plan::{Section, Task},
        spec::SpecFolder,
        stage::{Context, Rule, template::FactValue},
    },
    model::{Edits, Run, ScenarioStatus},
    proof::edits,
    run::{Checkout, log},
    specs::amendment,
    store::{Change, Step, index},
};

enum Fact {
    /// Ours, and short.
    Exact(String),
    /// A user's words, shown as one line.
    Prose(String),
    List(List),
    Count(u32),
}

pub struct Facts(Vec<(String, Fact)>);

impl Facts {
    pub fn gather(names: impl IntoIterator<Item = String>, step: Step, checkout: &mut Checkout) -> Result<Self> {
        let facts = names.into_iter().map(|name| fact(&name, step, checkout).map(|fact| (name, fact)));
        facts.collect::<Result<_>>().map(Self)
    }

    pub fn values(&self, room: Room, words: &Words) -> impl Iterator<Item = (&str, FactValue)> {
        let value = move |fact: &Fact| match fact {
            Fact::Exact(text) => FactValue::Said(text.into()),
            Fact::Prose(text) => FactValue::Said(text::line(text, room.bytes * 2).into()),
            Fact::List(list) => FactValue::Said(Phrase::lines(list.lines(room, words))),
            Fact::Count(count) => FactValue::Count(*count),
        };
        self.0.iter().map(move |(name, fact)| (name.as_str(), value(fact)))
    }
}

fn list(items: impl IntoIterator<Item = String>, rest: impl Into<Phrase>) -> Fact {
    Fact::List(List::new(items, rest))
}

fn fact(name: &str, step: Step, checkout: &mut Checkout) -> Result<Fact> {
    let (change, workspace, state) = (step.change, step.change.workspace, &step.change.state);
    let project = &workspace.project;
    Ok(match name {
        "change" => Fact::Exact(change.name.clone()),
        "goal" => Fact::Prose(state.start.goal.clone()),
        "folder" => Fact::Exact(change.shown("").trim_end_matches('/').to_owned()),
        "documents" => Fact::Exact(sources::documents(change)),
        "project_files" => Fact::Exact(sources::present(project, sources::PROJECT_FILES)),
        "open_changes" => {
            let all = if change.others_are_open() { index::summaries(workspace)? } else { Vec::new() };
            let others = all.into_iter().filter(|other| other.is_open() && other.name != change.name);
            list(
                others.map(|other| format!("{} ({}) {}", other.name, other.stage, other.goal)),
                Invocation::of("change").word("list"),
            )
        }
        "needs" => Fact::Prose(
            state.needs.iter().map(|name| project.shown(&project.change_folder(name))).collect::<Vec<_>>().join(", "),
        ),
        "templates" => {
            let names = files::names_in(&project.path("knowledge/templates"))?;
            let paths = names.iter().map(|name| project.shown(&project.path("knowledge/templates").join(name)));
            list(paths, Invocation::of("knowledge").word("index"))
        }
        "sections" => list(sources::key_sections(step)?, Invocation::of("brief")),
        "position" => Fact::Exact(sources::position(step)),
        "reader" => Fact::Exact(change.stages[step.stage].reader.clone()),
        "persona" => {
            Fact::Exact(sources::role(step)?.iter().map(|part| text::line(part, 400)).collect::<Vec<_>>().join(" "))
        }
        "waves" => list(waves(change), Invocation::of("tasks")),
        "tasks" => list(tasks(step), Invocation::of("tasks")),
        "task" => Fact::Prose(step.tasks().next().map_or_default(|task| format!("{} {}", task.id, task.title))),
        "packages" => Fact::Prose(change.readable_plan().map_or_default(|plan| plan.packages.clone())),
        "test" => Fact::Prose(
            workspace.config.command_for(Purpose::Tests).map_or_default(|(_, suites)| config::shown(suites)),
        ),
        "knowledge" => Fact::List(
            List::new(related::knowledge(change, |_| true)?, Invocation::of("knowledge").word("index")).brief(),
        ),
        "related" => list(related::all(change)?, Invocation::of("brief")),
        "memory" => list(
            state
                .memory
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(|line| line.trim_start_matches("- ").to_owned()),
            Invocation::of("memory").word("get"),
        ),
        "scenarios" => list(sources::scenarios(change, checkout), Invocation::of("scenario").word("list")),
        "failing" => {
            let failing =
                state.scenarios.iter().filter(|(_, scenario)| scenario.status(None) == ScenarioStatus::Failed);
            Fact::Exact(text::listed(&failing.map(|(name, _)| name).collect::<Vec<_>>(), 5))
        }
        "notes_since_test" => Fact::Count(state.notes_since_test),
        "unreflected" => Fact::Count(state.unreflected.into()),
        "git" => Fact::Exact(checkout.tree().map_or_else(
            |_| String::new(),
            |(work, tree)| {
                let branch = work.repository.as_ref().and_then(git::branch).unwrap_or_else(|| "HEAD".to_owned());
                fill(change.words().git_state, &[&text::line(&branch, 80), &tree.dirty.len().to_string()])
            },
        )),
        "unpushed" => {
            list(git::open(&project.root).map_or_default(|repository| git::unpushed(&repository)), "git log @{u}..")
        }
        "changed_files" => Fact::Prose(text::listed(
            &edits(step, checkout).files.iter().map(|file| &file.path).collect::<Vec<_>>(),
            12,
        )),
        "unplanned_files" => Fact::Prose(text::listed(&latest_edits(step, checkout).unplanned, 12)),
        "markers" => list(latest_edits(step, checkout).markers, "git diff"),
        "acceptance" => list(acceptance(step), Invocation::of("report")),
        "capabilities" => Fact::Prose(text::listed(&SpecFolder::living(project).capabilities(), 12)),
        "spec_changes" => list(spec_changes(change), change.shown("")),
        "evidence" => list(evidence(change), Invocation::of("status")),
        "changelog" => {
            let rules = step.definition.checks.iter().filter(|check| check.if_exists).map(|check| &check.rule);
            let globs = rules.filter_map(|rule| if let Rule::Changed(rule) = rule { Some(&rule.globs) } else { None });
            Fact::Exact(text::listed(
                &globs.flat_map(|globs| comparison::files_matching(change, globs)).collect::<Vec<_>>(),
                3,
            ))
        }
        _ => anyhow::bail!("a prompt uses `{name}`, which has no value"),
    })
}

fn waves(change: &Change) -> Vec<String> {
    let Some(plan) = change.readable_plan() else { return Vec::new() };
    let line = |(at, wave): (usize, &crate::formats::plan::Wave)| {
        let titles = wave.tasks.iter().take(8).map(|&task| text::clip(&plan.tasks[task].title, 60));
        format!("Wave {} ({}): {}", at + 1, wave.tasks.len(), titles.collect::<Vec<_>>().join("; "))
    };
    plan.waves.iter().enumerate().map(line).collect()
}

/// The step's open tasks, or the whole plan's for a step that is not repeated.
fn tasks(step: Step) -> Vec<String> {
    let sees = |section| step.definition.sees(&Context::Task) || step.definition.sees(&Context::TaskSection(section));
    let (with_files, with_verification) = (sees(Section::Files), step.is_repeated() && sees(Section::Verification));
    let line = |task: &Task| {
        let unnamed: Vec<_> = task.files.iter().filter(|file| with_files && !task.title.contains(*file)).collect();
        let files = if unnamed.is_empty() { String::new() } else { format!(" ({})", text::listed(&unnamed, 4)) };
        let tag =
            task.model.as_ref().filter(|_| !task.title.contains("[model:")).map(|model| format!(" [model:{model}]"));
        let verification = Some(&task.verification).filter(|text| with_verification && !text.is_empty());
        let verification = verification.map(|text| fill(step.change.words().verified_by, &[text]));
        format!("{} {}{}{files}{}", task.id, task.title, tag.unwrap_or_default(), verification.unwrap_or_default())
    };
    match step.change.readable_plan() {
        Some(plan) if !step.is_repeated() => plan.tasks.iter().map(line).collect(),
        _ => step.open_tasks().map(line).collect(),
    }
}

fn edits(step: Step, checkout: &mut Checkout) -> Edits {
    edits::now(step.change, checkout).unwrap_or_default()
}

/// As the last step left them, unless this one has the tree scanned anyway.
fn latest_edits(step: Step, checkout: &mut Checkout) -> Edits {
    if step.definition.watches_tree() { edits(step, checkout) } else { step.change.state.proof.edits.clone() }
}

/// The items by their numbers, each with the tests that it has already, and then the shown tests that none has.
fn acceptance(step: Step) -> Vec<String> {
    let (words, all) = (step.change.words(), outlook::of(step));
    let line = |(outlook, number): (&Outlook, usize)| {
        let tests =
            if outlook.tests.is_empty() { String::new() } else { format!(" → {}", text::listed(&outlook.tests, 1)) };
        format!("{number}. {}{tests}", text::clip(&outlook.item.text, 200))
    };
    let shown = step.change.state.proof.comparison.iter().flat_map(|comparison| comparison.tests.proving());
    let free: Vec<_> = shown.filter(|id| !all.iter().any(|outlook| outlook.tests.contains(id))).collect();
    let is_useful = !free.is_empty() && all.iter().any(|outlook| outlook.needs_flag);
    all.iter()
        .zip(1..)
        .map(line)
        .chain(is_useful.then(|| fill(words.tests_shown, &[&text::listed(&free, 8)])))
        .collect()
}

/// What finishing will do to the living spec, down to the scenarios that it drops.
fn spec_changes(change: &Change) -> Vec<String> {
    let (words, mut names) = (change.words(), <[Vec<String>; 4]>::default());
    for amendment in amendment::all(change).unwrap_or_default() {
        let ([added, modified, removed, renamed], delta) = (&mut names, &amendment.delta);
        let placed = |name: &str| format!("{}/{name}", amendment.capability);
        added.extend(delta.added.iter().map(|requirement| placed(requirement.name())));
        modified.extend(delta.modified.iter().map(|requirement| placed(requirement.name())));
        removed.extend(delta.removed.iter().chain(&amendment.dropped()).map(|name| placed(name)));
        renamed.extend(delta.renamed.iter().map(|(from, to)| format!("{} → {to}", placed(from))));
    }
    let all = [words.spec_adds, words.spec_modifies, words.spec_removes, words.spec_renames].into_iter().zip(names);
    all.filter(|(_, names)| !names.is_empty()).map(|(said, names)| fill(said, &[&text::listed(&names, 6)])).collect()
}

/// The latest run of each command.
fn evidence(change: &Change) -> Vec<String> {
    let project = &change.workspace.project;
    let evidence = change.steps().filter_map(Step::record).flat_map(|record| &record.evidence);
    let runs: BTreeMap<_, _> =
        evidence.filter_map(|evidence| evidence.run.as_ref()).map(|run| (&run.command, run)).collect();
    let line = |run: &Run| {
        let log =
            Some(log::path(project, run)).filter(|log| log.exists()).map(|log| format!(": {}", project.shown(&log)));
        format!("`{}`, exit {}{}", run.command, run.exit.unwrap_or(-1), log.unwrap_or_default())
    };
    runs.into_values().map(line).collect()
}
