//! Reading a tool call as its command, through the same parser as the command line.

use anyhow::Result;
use clap::{
    Arg, FromArgMatches,
    error::{ContextKind, ContextValue, ErrorKind},
};
use serde_json::{Map, Value, json};

use super::{
    schema,
    tools::{self, Form, Shape, Tool, key},
};
use crate::{
    base::{
        code::Code,
        problem::{Problem, fail, suggest},
        syntax,
    },
    front::commands,
};

/// The command, and the change that the call names.
pub fn read(tool: &Tool, mut given: Map<String, Value>) -> Result<(commands::Command, Option<String>)> {
    given.retain(|_, value| ![Value::Null, json!(""), json!(false), json!([])].contains(value));
    validate(tool, &given)?;
    let change = given.shift_remove("change").as_ref().map(syntax::word);
    let selected = tool.selector.and_then(|selector| given.get(selector)).map(syntax::word);
    let is_selected = |form: &&Form| form.selected_by.is_none() || form.selected_by == selected.as_deref();
    let stray = |form: &Form| {
        let is_selector = |name: &str| form.selected_by.is_some() && tool.selector == Some(name);
        given.keys().find(|name| !is_selector(name) && form.argument(name).is_none())
    };
    let candidates = || tool.forms.iter().filter(is_selected);
    let Some(form) = candidates().find(|form| stray(form).is_none()) else {
        let name = candidates().find_map(stray).map_or("", String::as_str);
        return fail(
            Code::Usage,
            format!("{} {} takes no `{name}`", tool.name, selected.unwrap_or_default()),
            "Leave it out.",
        );
    };
    let matches = tools::parser().try_get_matches_from(line(form, &given)?);
    let command = matches.and_then(|matches| commands::Command::from_arg_matches(&matches));
    Ok((command.map_err(|error| explain(tool, form, &error))?, change))
}

fn validate(tool: &Tool, given: &Map<String, Value>) -> Result<()> {
    if let Some(missing) = schema::required(tool).iter().find(|name| !given.contains_key(**name)) {
        return fail(Code::Usage, format!("{} needs `{missing}`", tool.name), "Add it.");
    }
    let properties = schema::properties(tool);
    for (name, value) in given {
        let Some(property) = properties.get(name) else {
            return fail(Code::Usage, format!("{} takes no `{name}`", tool.name), suggest(name, properties.keys()));
        };
        if let Some(allowed) = property["enum"].as_array().filter(|allowed| !allowed.contains(value)) {
            let fix = suggest(&syntax::word(value), allowed.iter().map(syntax::word));
            return fail(Code::Usage, format!("{value} is no value of `{name}`"), fix);
        }
    }
    Ok(())
}

/// Each value is joined to its flag or comes after `--`, so that none can be taken for a flag.
fn line(form: &Form, given: &Map<String, Value>) -> Result<Vec<String>> {
    let (mut line, mut operands): (Vec<_>, _) = (form.line.iter().map(|&word| word.to_owned()).collect(), Vec::new());
    let has_rest = form.arguments().any(Arg::is_last_set);
    for (argument, value) in form.arguments().filter_map(|argument| Some((argument, given.get(key(argument))?))) {
        let values = match (Shape::of(argument), value) {
            (Shape::Many, Value::Array(items)) => items.iter().map(syntax::word).collect(),
            _ => vec![syntax::word(value)],
        };
        match argument.get_long() {
            Some(flag) if Shape::of(argument) != Shape::Switch => {
                line.extend(values.iter().map(|value| format!("--{flag}={value}")));
            }
            Some(flag) if *value == true => line.push(format!("--{flag}")),
            Some(_) => {
                return fail(Code::Usage, format!("{value} is no value of `{}`", key(argument)), "Give true or false.");
            }
            // Here `--` begins the arguments that are passed on, and the operand before it is a name.
            None if has_rest && !argument.is_last_set() => line.extend(values),
            None => operands.extend(values),
        }
    }
    Ok(line.into_iter().chain(["--".to_owned()]).chain(operands).collect())
}

/// The parser's error, with the arguments by the names that the tool gives them.
fn explain(tool: &Tool, form: &Form, error: &clap::Error) -> Problem {
    let named = |kind| {
        let spelled = match error.get(kind) {
            Some(ContextValue::String(one)) => one.clone(),
            Some(ContextValue::Strings(several)) => several.join(" "),
            _ => String::new(),
        };
        let words: Vec<_> = spelled.split([' ', '|', '<', '>', '[', ']']).collect();
        let is_meant = |argument: &&Arg| match argument.get_long() {
            Some(flag) => words.contains(&format!("--{flag}").as_str()),
            None => words.contains(&key(argument).to_uppercase().as_str()) && !spelled.contains("--"),
        };
        form.arguments()
            .filter(is_meant)
            .map(|argument| format!("`{}`", key(argument)))
            .collect::<Vec<_>>()
            .join(" or ")
    };
    let (message, fix) = match error.kind() {
        ErrorKind::MissingRequiredArgument => {
            (format!("{} needs {}", tool.name, named(ContextKind::InvalidArg)), "Add it.")
        }
        ErrorKind::ArgumentConflict => (
            format!("{} cannot go with {}", named(ContextKind::InvalidArg), named(ContextKind::PriorArg)),
            "Leave one out.",
        ),
        kind => (format!("{}: {kind}", tool.name), "Correct the call."),
    };
    Problem::new(Code::Usage, message, fix)
}
