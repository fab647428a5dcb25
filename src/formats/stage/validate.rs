//! What a stage or flow file must get right beyond its syntax.

use std::rc::Rc;

use anyhow::Result;
use indexmap::IndexMap;
use toml_edit::{Document, Item};

use super::{
    Check, Context, Flow, Rule, Stage, StepDefinition, built_in,
    check::{DELTAS, SCENARIOS, SINCE_COMMIT, SINCE_START},
    template::{FACTS, Template},
};
use crate::{
    base::{
        code::Code,
        name, pattern,
        problem::{Problem, fail, suggest},
        syntax,
    },
    formats::{
        acceptance,
        config::Purpose,
        plan::{self, Section},
    },
};

/// A step's key, what is wrong with it, and the fix.
type Fault = (&'static str, String, String);

/// Reports a fault at the line of the item that `find` picks.
fn fail_at<T>(
    source: &str,
    file: &str,
    find: impl Fn(&Item) -> Option<&Item>,
    message: &str,
    fix: String,
) -> Result<T> {
    let source = syntax::straighten(source);
    let document = Document::parse(source.as_ref())?;
    let offset = find(document.as_item()).and_then(Item::span).map_or(0, |span| span.start);
    fail(Code::BadStage, format!("{file}:{}: {message}", syntax::line_at(&source, offset)), fix)
}

fn fail_in_step<T>(source: &str, file: &str, step: usize, (key, message, fix): Fault) -> Result<T> {
    fail_at(source, file, |root| root.get("steps")?.get(step)?.get(key), &message, fix)
}

pub fn stage(stage: &Stage, source: &str, file: &str) -> Result<()> {
    if stage.steps.is_empty() {
        return fail(
            Code::BadStage,
            format!("{file}:1: the stage has no steps"),
            "Add a `[[steps]]` with id, name and prompt.",
        );
    }
    for (at, step) in stage.steps.iter().enumerate() {
        if let Err(fault) = self::step(step, &stage.steps[..at]) {
            return fail_in_step(source, file, at, fault);
        }
    }
    Ok(())
}

/// Apart from the rest, since it depends on other files.
pub fn methods(stage: &Stage, source: &str, file: &str, has_fragment: impl Fn(&str) -> bool) -> Result<()> {
    for (at, step) in stage.steps.iter().enumerate() {
        if let Some(method) = step.methods.iter().find(|method| !has_fragment(&format!("method-{method}"))) {
            let fix = suggest(
                method,
                built_in::FRAGMENTS.iter().filter_map(|fragment| fragment.name.strip_prefix("method-")),
            );
            return fail_in_step(source, file, at, ("methods", format!("there is no method `{method}`"), fix));
        }
    }
    Ok(())
}

fn step(step: &StepDefinition, earlier: &[StepDefinition]) -> Result<(), Fault> {
    if !name::is_valid(&step.id) {
        return Err(("id", format!("`{}` cannot be a step's id", step.id), name::RULE.to_owned()));
    }
    if earlier.iter().any(|other| other.id == step.id) {
        return Err(("id", format!("two steps have the id `{}`", step.id), "Give each its own.".to_owned()));
    }
    let used = Template::new(&step.prompt).facts();
    let used =
        used.map_err(|error| ("prompt", format!("the prompt is no valid template: {error}"), "Correct it.".into()))?;
    if let Some(unknown) = used.iter().filter(|fact| !FACTS.contains(&fact.as_str())).min() {
        return Err(("prompt", format!("the prompt uses `{unknown}`, which has no value"), suggest(unknown, FACTS)));
    }
    step.edits.iter().try_for_each(|file| document(file)).map_err(|(message, fix)| ("edits", message, fix))?;
    for context in &step.context {
        match context {
            Context::Task | Context::TaskSection(_) if step.for_each.is_none() => {
                Err(("only a repeated step has a task".to_owned(), "Add `for_each`, or remove this.".to_owned()))
            }
            Context::Document { file, .. } => document(file),
            Context::Diff(Some(source)) => watched(source, earlier),
            _ => Ok(()),
        }
        .map_err(|(message, fix)| ("context", message, fix))?;
    }
    step.checks.iter().try_for_each(|each| check(each, earlier)).map_err(|(message, fix)| ("checks", message, fix))
}

fn check(check: &Check, earlier: &[StepDefinition]) -> Result<(), (String, String)> {
    let wrong = |message: &str, fix: &str| Err((message.to_owned(), fix.to_owned()));
    let comparison = |globs: &[String], since: Option<&str>| {
        pattern::validate_globs(globs)
            .map_err(Problem::from)
            .map_err(|problem| (problem.message.to_string(), problem.fix.to_string()))?;
        since.filter(|since| ![SINCE_START, SINCE_COMMIT].contains(since)).map_or(Ok(()), |step| watched(step, earlier))
    };
    match &check.rule {
        Rule::Command(command)
            if Purpose::of(&command.name) == Purpose::Tests && (check.advisory || check.if_exists) =>
        {
            wrong("`test` is always enforced", "Remove the option. A project without tests sets `test = false`.")
        }
        Rule::Command(command) if !name::is_valid(&command.name) => {
            wrong("`command` takes a name from config.toml, not a command line", "Define it under `[commands]` there.")
        }
        Rule::Plan(super::check::PlanRule { enabled: false, .. })
        | Rule::Scenarios(super::check::ScenariosRule { scenarios: false, .. })
        | Rule::TaskFiles(super::check::TaskFilesRule { task_files: false }) => {
            wrong("a check cannot be false", "Remove it.")
        }
        Rule::Plan(rule) if rule.file.as_ref().is_some_and(|file| !plan::FILES.contains(&file.as_str())) => {
            wrong("a plan's file is plan.md or tasks.md", "Use one of them.")
        }
        Rule::Plan(rule) => match rule.require.iter().find(|name| Section::named(name).is_none()) {
            Some(name) => wrong(&format!("a task has no section `{name}`"), &suggest(name, Section::names())),
            None => Ok(()),
        },
        Rule::Document(rule) => document(&rule.file),
        Rule::Requirements(rule) => document(&rule.file),
        Rule::Knowledge(rule) => document(&rule.file),
        Rule::Acceptance(rule) => rule
            .lists
            .iter()
            .filter(|list| ![SCENARIOS, DELTAS].contains(&list.as_str()))
            .try_for_each(|list| document(acceptance::place(list).0)),
        Rule::Approved(rule) => rule.files.iter().filter(|file| *file != DELTAS).try_for_each(|file| document(file)),
        Rule::Changed(rule) => comparison(&rule.globs, rule.since.as_deref()),
        Rule::Unchanged(rule) => comparison(&rule.globs, rule.since.as_deref()),
        Rule::Verdict(rule) if !rule.all().into_iter().all(name::is_valid) => {
            wrong("a verdict must be a name", name::RULE)
        }
        _ => Ok(()),
    }
}

fn document(file: &str) -> Result<(), (String, String)> {
    let fix = "Name a file in the change's folder, such as design.md.";
    if file.split('/').all(name::is_valid) {
        Ok(())
    } else {
        Err((format!("`{file}` cannot be a document"), fix.into()))
    }
}

/// A step can be compared with only if the engine looked at the work tree around it.
fn watched(id: &str, earlier: &[StepDefinition]) -> Result<(), (String, String)> {
    let watched = || earlier.iter().filter(|step| step.reads_tree());
    if watched().any(|step| step.id == id) {
        return Ok(());
    }
    Err((format!("`{id}` is no earlier step that checks the work tree"), suggest(id, watched().map(|step| &step.id))))
}

/// Every route must lead back to a step of the flow. `file_of` gives a stage's source and the name of its file.
pub fn routes(stages: &[Rc<Stage>], file_of: impl Fn(&Stage) -> Result<(String, String)>) -> Result<()> {
    let mut passed = Vec::new();
    for stage in stages {
        for (at, step) in stage.steps.iter().enumerate() {
            passed.push(format!("{}/{}", stage.name, step.id));
            let full =
                |route: &String| if route.contains('/') { route.clone() } else { format!("{}/{route}", stage.name) };
            let mut routes = step.rules().flat_map(Rule::routes);
            if let Some(route) = routes.find(|route| !passed.contains(&full(route))) {
                let fault =
                    ("checks", format!("`{route}` is no earlier step of the flow"), suggest(&full(route), &passed));
                let (source, file) = file_of(stage)?;
                return fail_in_step(&source, &file, at, fault);
            }
        }
    }
    Ok(())
}

pub fn flows(flows: &IndexMap<String, Flow>, source: &str, file: &str, stages: &[String]) -> Result<()> {
    for (at, (name, flow)) in flows.iter().enumerate() {
        let repeated = flow.stages.iter().enumerate().find(|(at, stage)| flow.stages[..*at].contains(stage));
        let (key, message, fix) = if let Some(unknown) = flow.stages.iter().find(|stage| !stages.contains(stage)) {
            ("stages", format!("there is no stage `{unknown}`"), suggest(unknown, stages))
        } else if let Some((_, stage)) = repeated {
            ("stages", format!("`{stage}` is listed twice"), "List it once.".to_owned())
        } else if flow.stages.is_empty() {
            ("stages", "the flow has no stages".to_owned(), "List at least one.".to_owned())
        } else if !name::is_valid(name) {
            ("stages", format!("`{name}` cannot name a flow"), name::RULE.to_owned())
        } else if flow.default && flows.values().take(at).any(|other| other.default) {
            ("default", "two flows are the default".to_owned(), "Keep `default = true` on one.".to_owned())
        } else {
            continue;
        };
        return fail_at(source, file, |root| root.get(name)?.get(key), &message, fix);
    }
    Ok(())
}
