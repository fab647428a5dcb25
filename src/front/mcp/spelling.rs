//! Spelling a command as a call of its tool.

use serde_json::{Map, Value};

use super::tools::{Form, Shape, TOOLS, Tool, key};
use crate::base::invocation::{Argument, Invocation};

/// A command with no tool, such as `doctor`, is left for the user to run.
pub fn spell(command: &Invocation) -> String {
    let mut forms = TOOLS.iter().flat_map(|tool| tool.forms.iter().map(move |form| (tool, form)));
    forms.find_map(|(tool, form)| call(tool, form, command)).unwrap_or_else(|| command.to_string())
}

fn value(argument: &Argument) -> Value {
    match argument {
        Argument::Word(word) => word.as_str().into(),
        Argument::Blank(description) => format!("<{description}>").into(),
        Argument::Keyed(key, description) => format!("{key}=<{description}>").into(),
        Argument::Flag(_) | Argument::Rest => "…".into(),
    }
}

fn call(tool: &Tool, form: &Form, command: &Invocation) -> Option<String> {
    let (mut given, mut arguments, mut words) = (command.arguments.iter(), Map::new(), form.words());
    let is_whole = !command.command.is_empty();
    if is_whole {
        let is_next = |word| matches!(given.next(), Some(Argument::Word(next)) if next == word);
        (words.next()? == command.command && words.all(is_next)).then_some(())?;
        arguments.extend(tool.selector.zip(form.selected_by).map(|(name, value)| (name.to_owned(), value.into())));
    }
    let mut operands = form.arguments().filter(|argument| argument.is_positional());
    while let Some(next) = given.next() {
        let (argument, value) = match next {
            Argument::Rest => (operands.next()?, given.by_ref().map(value).collect()),
            Argument::Flag(flag) => {
                let argument = form.arguments().find(|argument| argument.get_long() == Some(flag))?;
                let mut one = || value(given.next().unwrap_or(next));
                (
                    argument,
                    match Shape::of(argument) {
                        Shape::Switch => true.into(),
                        Shape::One => one(),
                        Shape::Many => {
                            let earlier = arguments.get(key(argument)).and_then(Value::as_array).into_iter().flatten();
                            earlier.cloned().chain([one()]).collect()
                        }
                    },
                )
            }
            operand => (operands.next()?, value(operand)),
        };
        arguments.insert(key(argument).to_owned(), value);
    }
    arguments.extend(command.change.iter().map(|change| ("change".to_owned(), change.as_str().into())));
    let arguments = Value::from(arguments);
    Some(if is_whole { format!("{}({arguments})", tool.name) } else { arguments.to_string() })
}
