//! A steprail command that is to be shown to somebody. Each front end spells it in its own way.

use std::fmt;

use serde::{Serialize, Serializer};

use super::text;

/// The commands that concern one change, and so name it.
const ABOUT_A_CHANGE: [&str; 14] = [
    "run", "answer", "decide", "check", "brief", "note", "memory", "scenario", "status", "tasks", "log", "report",
    "audit", "drive",
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// Empty where this is only flags, to add to a command that the reader already has.
    pub command: String,
    pub arguments: Vec<Argument>,
    pub change: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A subcommand, an operand or a flag's value.
    Word(String),
    /// A value for the reader to fill in, by its description.
    Blank(String),
    /// The same, after a key and `=`.
    Keyed(String, String),
    /// By its name, without the dashes.
    Flag(String),
    /// All that follows is passed on as it is.
    Rest,
}

impl Invocation {
    pub fn of(command: &str) -> Self {
        Self { command: command.to_owned(), ..Self::default() }
    }

    pub fn with(mut self, argument: Argument) -> Self {
        self.arguments.push(argument);
        self
    }

    pub fn word(self, word: &str) -> Self {
        self.with(Argument::Word(word.to_owned()))
    }

    pub fn blank(self, description: &str) -> Self {
        self.with(Argument::Blank(description.to_owned()))
    }

    pub fn flag(self, name: &str) -> Self {
        self.with(Argument::Flag(name.to_owned()))
    }

    pub fn option(self, name: &str, value: &str) -> Self {
        self.flag(name).word(value)
    }

    pub fn on(self, change: &str) -> Self {
        Self { change: Some(change.to_owned()), ..self }
    }

    /// Names the change, if the command concerns one and names no other.
    pub fn address(&mut self, change: &str) {
        if self.change.is_none() && ABOUT_A_CHANGE.contains(&self.command.as_str()) {
            self.change = Some(change.to_owned());
        }
    }

    /// A flag by itself.
    pub fn flagged(name: &str) -> Self {
        Self::default().flag(name)
    }

    pub fn resume() -> Self {
        Self::of("run")
    }

    pub fn run(stage: &str) -> Self {
        Self::resume().word(stage)
    }

    pub fn start() -> Self {
        Self::of("start").word("NAME")
    }

    pub fn set(key: &str) -> Self {
        Self::of("config").word("set").word(key)
    }

    pub fn blocked() -> Self {
        Self::flagged("blocked").blank("why")
    }
}

/// As a shell takes it, which is also its form in JSON.
impl fmt::Display for Invocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = |argument: &Argument| match argument {
            Argument::Word(word) => text::quoted(word),
            Argument::Blank(description) => format!("\"<{description}>\""),
            Argument::Keyed(key, description) => format!("{key}=\"<{description}>\""),
            Argument::Flag(name) => format!("--{name}"),
            Argument::Rest => "--".to_owned(),
        };
        let rest = self.arguments.iter().position(|argument| *argument == Argument::Rest);
        let (own, rest) = self.arguments.split_at(rest.unwrap_or(self.arguments.len()));
        let mut words = Vec::from_iter((!self.command.is_empty()).then(|| format!("steprail {}", self.command)));
        words.extend(own.iter().map(spelled));
        words.extend(self.change.iter().map(|change| format!("--change {change}")));
        words.extend(rest.iter().map(spelled));
        formatter.write_str(&words.join(" "))
    }
}

impl Serialize for Invocation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
