//! Rewriting printed commands as tool calls. A tool's arguments have the names of its command's flags.

use serde_json::{Map, Value};

use crate::base::text;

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

/// A command with no tool, such as `doctor`, is left for the user to run.
pub fn as_tool_calls(text: &str) -> String {
    let text = text::map_commands(text, |command| call(command).unwrap_or_else(|| command.to_owned()));
    let flags_alone = |(at, part): (usize, &str)| {
        let arguments = (at > 0 && part.starts_with("--") && !part.contains('\n'))
            .then(|| arguments(part, &[], Map::new()))
            .flatten();
        arguments.map_or_else(|| part.to_owned(), |arguments| arguments.to_string())
    };
    text.split('`').enumerate().map(flags_alone).collect::<Vec<_>>().join("`")
}

fn call(command: &str) -> Option<String> {
    let line = command.strip_prefix("steprail ")?;
    let after = |words: &str| line.strip_prefix(words).filter(|rest| rest.is_empty() || rest.starts_with(' '));
    let ((_, tool, fixed, operands), rest) = FORMS.iter().find_map(|form| Some((form, after(form.0)?)))?;
    let fixed = fixed.iter().map(|&(key, value)| (key.to_owned(), value.into())).collect();
    Some(format!("{tool}({})", arguments(rest, operands, fixed)?))
}

fn arguments(line: &str, operands: &[&str], mut arguments: Map<String, Value>) -> Option<Value> {
    let (mut words, mut operands) = (shlex::split(line)?.into_iter(), operands.iter());
    while let Some(word) = words.next() {
        let (key, value): (&str, Value) = match word.strip_prefix("--") {
            Some("") => ("args", words.by_ref().collect()),
            Some("needs") => ("needs", words.next().into_iter().collect()),
            Some(flag) if SWITCHES.contains(&flag) => (flag, true.into()),
            Some(flag) => (flag, words.next().unwrap_or_else(|| "…".to_owned()).into()),
            None => (operands.next()?, word.as_str().into()),
        };
        arguments.insert(key.replace('-', "_"), value);
    }
    Some(arguments.into())
}
