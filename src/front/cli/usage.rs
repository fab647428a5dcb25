//! Help, and mistakes on the command line.

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::{
    base::{
        code::Code,
        problem::{Problem, suggest},
    },
    engine::{
        Outcome,
        notice::{Exit, Notice},
    },
    front::{
        commands::GROUPS,
        render::{Format, Output},
    },
};

/// A usage error exits with 1, since clap's 2 means "complete" here.
pub fn usage(error: &clap::Error, format: Format) -> Output {
    let mut text = error.render().to_string();
    if text.contains("\nCommands:\n  init ") {
        for (title, first) in GROUPS {
            text = text.replace(&format!("\n  {first} "), &format!("\n\n{title}:\n  {first} "));
        }
        text = text.replace("\nCommands:\n\n", "\n");
    }
    if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        return Output::of(&Notice::value("text", &text, text.clone()), format);
    }
    if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand && !format.is_json() {
        return Output { stderr: text, exit: Exit::Error, ..Output::default() };
    }
    if let [Some(ContextValue::String(name)), Some(ContextValue::String(typed)), Some(ContextValue::Strings(known))] =
        [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::ValidValue].map(|kind| error.get(kind))
        && !known.is_empty()
    {
        let problem = Problem::new(Code::Usage, format!("{name}: unknown value `{typed}`"), suggest(typed, known));
        return Output::of(&Outcome::error(problem), format);
    }
    let (cause, rest) = text.split_once("\n\n").unwrap_or((&text, ""));
    let tip = rest.lines().find_map(|line| line.trim().strip_prefix("tip: ").filter(|tip| tip.contains("similar")));
    let usage = rest.lines().find_map(|line| line.strip_prefix("Usage: "));
    let words = usage.unwrap_or("steprail").split(' ').take_while(|word| word.starts_with(char::is_lowercase));
    let help = format!("See `{} --help`", words.collect::<Vec<_>>().join(" "));
    let fix = tip.map_or_else(|| help.clone(), |tip| format!("{tip}. {help}"));
    let cause = cause.trim_start_matches("error: ").lines().map(str::trim).collect::<Vec<_>>().join(" ");
    Output::of(&Outcome::error(Problem::new(Code::Usage, cause, fix)), format)
}
