//! `config get` and `config set`.

use anyhow::Result;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::{COMMANDS, Command, Config, FILE};
use crate::base::{
    code::Code,
    files,
    invocation::Invocation,
    limits, pattern,
    phrase::say,
    problem::{Problem, fail, suggest},
    project::Project,
    syntax, text,
};

/// Every key, with `*` for a name of the user's choosing.
const KEYS: [&str; 27] = [
    "checks",
    "approvals",
    "language",
    "tests",
    "commands.*",
    "commands.*.run",
    "commands.*.timeout",
    "commands.*.expect",
    "commands.*.report",
    "commands.*.folder",
    "commands.*.paths",
    "commands.*.outputs",
    "git.commit",
    "prompts.*",
    "context.constraints",
    "context.test_conventions",
    "roles.*.persona",
    "roles.*.guardrails",
    "env.*.probe",
    "env.*.fix",
    "drive.agent",
    "drive.timeout",
    "drive.pause",
    "drive.notify",
    "page.start",
    "page.port",
    "page.idle",
];

/// A key may be typed as the file has it.
fn unquoted(key: &str) -> String {
    key.replace(['"', '\''], "")
}

/// The pattern of a key that is known. A near miss of a standard command is a typo, unless it is already set.
fn known(key: &str, config: &Config) -> Result<&'static str> {
    let parts: Vec<_> = key.split('.').collect();
    if let ["commands", name, ..] = parts[..]
        && !config.commands.contains_key(name)
        && let Some(meant) =
            COMMANDS.iter().find(|known| known.len() > 2 && strsim::damerau_levenshtein(known, name) == 1)
    {
        return fail(
            Code::UnknownKey,
            format!("`{key}` looks like a typo"),
            format!("Did you mean `commands.{meant}`?"),
        );
    }
    let fill = |pattern: &str| pattern.replace('*', parts.get(1).filter(|name| !name.is_empty()).unwrap_or(&"NAME"));
    if let Some(pattern) = KEYS.iter().find(|pattern| fill(pattern) == key) {
        return Ok(pattern);
    }
    let keys = || COMMANDS.iter().map(|name| format!("commands.{name}")).chain(KEYS.iter().map(|key| fill(key)));
    let unqualified = keys().find(|known| known.ends_with(&format!(".{key}")) || known.starts_with(&format!("{key}.")));
    let fix = suggest(unqualified.as_deref().unwrap_or(key), keys());
    fail(Code::UnknownKey, format!("there is no setting `{}`", text::line(key, 80)), fix)
}

/// The value in force, defaults included. Without a key, all of them.
pub fn get(config: &Config, key: Option<&str>) -> Result<Value> {
    let all = serde_json::to_value(config)?;
    let Some(key) = &key.map(unquoted) else { return Ok(all) };
    if let Some(value) = key.split('.').try_fold(&all, |value, part| value.get(part)) {
        return Ok(value.clone());
    }
    let command = key.split('.').nth(1).and_then(|name| config.command(name));
    match (known(key, config)?, command) {
        ("commands.*.run", Some([command])) => Ok(command.run.clone().into()),
        ("commands.*.timeout", Some([command])) => Ok(command.seconds().into()),
        _ => {
            fail(Code::NotSet, format!("`{key}` is not set"), say!("Set it: `{0}`", Invocation::set(key).word("VALUE")))
        }
    }
}

/// The config's text with one value changed, and every comment kept.
pub fn with_value(source: &str, file: &str, key: &str, typed: &str) -> Result<String> {
    let key = &unquoted(key);
    let parsed = syntax::toml::<toml::Table>(source, file).and_then(|_| Ok(syntax::straighten(source).parse()?));
    let mut document: DocumentMut = parsed?;
    let pattern = known(key, &Config::parse(source, file).unwrap_or_default())?;
    let literal = typed.parse::<toml_edit::Value>().ok();
    let mut value = match (pattern, literal) {
        ("commands.*", Some(value))
            if value.as_bool() == Some(false) || value.is_inline_table() || value.is_array() =>
        {
            value
        }
        ("tests" | "commands.*.paths" | "commands.*.outputs", Some(value)) if value.is_array() => value,
        ("tests" | "commands.*.paths" | "commands.*.outputs", _) => typed.split_whitespace().collect(),
        (
            "git.commit" | "commands.*.timeout" | "drive.timeout" | "drive.pause" | "page.start" | "page.port"
            | "page.idle",
            Some(value),
        ) => value,
        _ => typed.into(),
    };
    let mut item = document.as_item_mut();
    for part in key.split('.') {
        if let Some(run) = item.as_value().filter(|value| !value.is_inline_table() && !value.is_array()).cloned() {
            let mut table: toml_edit::Value = [("run", run.clone().decorated(" ", ""))].into_iter().collect();
            *table.decor_mut() = run.decor().clone();
            *item = Item::Value(table);
        } else if item.is_none() {
            let mut table = Table::new();
            table.set_implicit(true);
            *item = Item::Table(table);
        }
        let Some(table) = item.as_table_like_mut() else {
            return fail(Code::BadFile, format!("{file}: `{key}` is not inside a table"), "Correct it there.");
        };
        item = table.entry(part).or_insert(Item::None);
    }
    if value.is_str() && item.get("run").is_some() {
        item = &mut item["run"];
    }
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
    let edited = document.to_string();
    Config::parse(&edited, file).and_then(|config| validate_patterns(&config)).map_err(|error| {
        let problem = Problem::from(error);
        Problem { message: say!("`{0}` was not set: {1}", key, problem.message), ..problem }
    })?;
    Ok(text::with_endings_of(source, edited))
}

/// Patterns are compiled where they are used, so that other calls do not pay for it. This tries them all.
pub fn validate_patterns(config: &Config) -> Result<()> {
    pattern::validate_globs(&config.tests)?;
    config.commands.values().flat_map(|setting| &setting.0).try_for_each(validate_command)
}

pub fn validate_command(command: &Command) -> Result<()> {
    pattern::validate_globs(
        &[command.scope().unwrap_or_default(), command.outputs.clone(), Vec::from_iter(command.report.clone())]
            .concat(),
    )?;
    command.expect.iter().try_for_each(|pattern| pattern::regex(pattern).map(drop))
}

pub fn set(project: &Project, key: &str, typed: &str) -> Result<()> {
    let path = project.path(FILE);
    let edited = || {
        let source = files::read(&path, limits::SETTINGS)?.unwrap_or_else(|| super::initial(&project.root));
        with_value(&source, &project.shown(&path), key, typed)
    };
    // Tried first, so that a bad value does not leave a new project behind.
    edited()?;
    let _lock = super::set_up(project)?.lock()?;
    files::save(&path, edited()?.as_bytes())
}
