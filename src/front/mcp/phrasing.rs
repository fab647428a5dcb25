//! Spelling commands as tool calls. A tool's arguments have the names of its command's flags.

use serde_json::{Map, Value};

use crate::{
    base::invocation::{Argument, Invocation},
    front::render::Format,
};

/// The words that begin a command, the tool, its fixed argument, and the names of its operands.
type Form = (&'static str, &'static str, Option<(&'static str, &'static str)>, &'static [&'static str]);

const FORMS: [Form; 19] = [
    ("start", "start", None, &["name"]),
    ("run", "run", None, &["stage"]),
    ("answer", "answer", None, &["id", "value"]),
    ("decide", "decide", None, &["input"]),
    ("scenario", "scenario", None, &["action", "name"]),
    ("note", "note", None, &["text"]),
    ("memory put", "note", Some(("kind", "memory")), &["text"]),
    ("config set", "config", None, &["key", "value"]),
    ("config get", "config", None, &["key"]),
    ("memory get", "show", Some(("what", "memory")), &[]),
    ("knowledge index", "show", Some(("what", "knowledge")), &[]),
    ("knowledge show", "show", Some(("what", "knowledge")), &["name"]),
    ("change list", "show", Some(("what", "changes")), &[]),
    ("status", "show", Some(("what", "status")), &[]),
    ("brief", "show", Some(("what", "brief")), &[]),
    ("check", "show", Some(("what", "check")), &[]),
    ("tasks", "show", Some(("what", "tasks")), &[]),
    ("log", "show", Some(("what", "log")), &[]),
    ("report", "show", Some(("what", "report")), &[]),
];

const SWITCHES: [&str; 4] = ["done", "skip", "reset", "wait"];

pub const FORMAT: Format = Format::Text(|command| as_call(command).unwrap_or_else(|| command.to_string()));

/// A command with no tool, such as `doctor`, is left for the user to run.
fn as_call(command: &Invocation) -> Option<String> {
    if command.command.is_empty() {
        return Some(arguments(command, 0, &[], Map::new())?.to_string());
    }
    let fits = |form: &&Form| match form.0.split_once(' ') {
        Some((name, second)) => {
            name == command.command && command.arguments.first() == Some(&Argument::Word(second.to_owned()))
        }
        None => form.0 == command.command,
    };
    let (words, tool, fixed, operands) = FORMS.iter().find(fits)?;
    let fixed = fixed.iter().map(|&(key, value)| (key.to_owned(), value.into())).collect();
    Some(format!("{tool}({})", arguments(command, words.matches(' ').count(), operands, fixed)?))
}

fn arguments(
    command: &Invocation,
    skipped: usize,
    operands: &[&str],
    mut arguments: Map<String, Value>,
) -> Option<Value> {
    let value = |argument: &Argument| match argument {
        Argument::Word(word) => word.clone(),
        Argument::Blank(description) => format!("<{description}>"),
        _ => "…".to_owned(),
    };
    let (mut given, mut operands) = (command.arguments.iter().skip(skipped), operands.iter());
    while let Some(argument) = given.next() {
        let (key, value): (&str, Value) = match argument {
            Argument::Rest => ("args", given.by_ref().map(value).collect()),
            Argument::Flag(flag) if flag == "needs" => (flag, given.next().map(value).into_iter().collect()),
            Argument::Flag(flag) if SWITCHES.contains(&flag.as_str()) => (flag, true.into()),
            Argument::Flag(flag) => (flag, given.next().map_or_else(|| "…".to_owned(), value).into()),
            operand => (operands.next()?, value(operand).into()),
        };
        arguments.insert(key.replace('-', "_"), value);
    }
    arguments.extend(command.change.iter().map(|change| ("change".to_owned(), change.as_str().into())));
    Some(arguments.into())
}
