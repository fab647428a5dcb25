//! The template language of prompts. Users' text only ever enters as a value.

use std::collections::{BTreeMap, HashSet};

use minijinja::{Environment, Error, Value, syntax::SyntaxConfig};

use crate::base::{
    invocation::{Argument, Invocation},
    name,
    phrase::{Part, Phrase},
    text,
};

/// The values that a prompt can use. `crate::prompt::facts` supplies them.
pub const FACTS: [&str; 34] = [
    "change",
    "goal",
    "folder",
    "documents",
    "project_files",
    "open_changes",
    "needs",
    "templates",
    "sections",
    "position",
    "reader",
    "persona",
    "waves",
    "tasks",
    "task",
    "packages",
    "test",
    "knowledge",
    "memory",
    "scenarios",
    "failing",
    "notes_since_test",
    "unreflected",
    "git",
    "unpushed",
    "changed_files",
    "markers",
    "unplanned_files",
    "acceptance",
    "evidence",
    "changelog",
    "capabilities",
    "spec_changes",
    "related",
];

/// The flags that a prompt can name without their command. Any other may well be the project's own.
const LONE_FLAGS: [&str; 7] = ["done", "blocked", "no-change", "test", "tests-changed", "back", "note-file"];

/// Jinja yields plain text, so a command passes through it as its number between two of these. No value holds one.
const MARK: char = '\0';

pub enum FactValue {
    Said(Phrase),
    Count(u32),
}

/// A prompt's source, with its commands taken out.
pub struct Template {
    source: String,
    commands: Vec<Invocation>,
}

fn environment() -> Result<Environment<'static>, Error> {
    // The built-in filters cost start-up time, and values arrive ready to print.
    let mut environment = Environment::empty();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    Ok(environment)
}

/// The command in a code span. One that needs a shell to mean something stays text.
fn command(span: &str) -> Option<Invocation> {
    let mut words = shlex::split(&span.replace("{{ ", "{{").replace(" }}", "}}"))?.into_iter().peekable();
    let mut command = match words.next_if_eq("steprail") {
        Some(_) => Invocation::of(&words.next().filter(|word| name::is_valid(word))?),
        None => {
            words.peek()?.strip_prefix("--").filter(|flag| LONE_FLAGS.contains(flag)).map(|_| Invocation::default())?
        }
    };
    for word in words {
        let blank = word.strip_circumfix('<', '>');
        command.arguments.push(match (blank, word.strip_prefix("--")) {
            _ if word == "--change"
                || word.contains("{%")
                || word.matches("{{").count() != word.matches("}}").count() =>
            {
                return None;
            }
            (Some(description), _) => Argument::Blank(description.to_owned()),
            _ if word.contains(|c| "|&;<>$*(=".contains(c)) => return None,
            (_, Some("")) => Argument::Rest,
            (_, Some(flag)) => Argument::Flag(flag.to_owned()),
            (None, None) => Argument::Word(word),
        });
    }
    Some(command)
}

fn marked(commands: &mut Vec<Invocation>, command: Invocation) -> String {
    commands.push(command);
    format!("{MARK}{}{MARK}", commands.len() - 1)
}

fn restored(text: &str, commands: &[Invocation]) -> Vec<Phrase> {
    let piece = |(at, piece): (usize, &str)| {
        let command = piece.parse().ok().filter(|_| at % 2 == 1).and_then(|number: usize| commands.get(number));
        command.map_or_else(|| Phrase::from(piece), Phrase::from)
    };
    text.trim().lines().map(|line| Phrase::join(line.trim_end().split(MARK).enumerate().map(piece), "")).collect()
}

fn has_values(word: &str) -> bool {
    word.contains("{{")
}

impl Template {
    pub fn new(source: &str) -> Self {
        let (source, mut commands) = (source.replace(MARK, ""), Vec::new());
        let mut is_span = true;
        let pieces = source.split('`').map(|piece| {
            is_span = !is_span;
            let found = (is_span && !piece.contains('\n')).then(|| command(piece)).flatten();
            found.map_or_else(|| piece.to_owned(), |command| marked(&mut commands, command))
        });
        Self { source: pieces.collect::<Vec<_>>().join("`"), commands }
    }

    /// The lines as they stand, for text that is no Jinja.
    pub fn verbatim(&self) -> Vec<Phrase> {
        restored(&self.source, &self.commands)
    }

    /// The names of the values that it uses.
    pub fn facts(&self) -> Result<HashSet<String>, Error> {
        let arguments = self.commands.iter().flat_map(|command| &command.arguments);
        let in_commands = arguments.filter_map(|argument| match argument {
            Argument::Word(word) | Argument::Blank(word) if has_values(word) => Some(word),
            _ => None,
        });
        let (environment, mut facts) = (environment()?, HashSet::new());
        for source in in_commands.chain([&self.source]) {
            facts.extend(environment.template_from_str(source)?.undeclared_variables(false));
        }
        Ok(facts)
    }

    pub fn render<'a>(&self, facts: impl Iterator<Item = (&'a str, FactValue)>) -> Result<Vec<Phrase>, Error> {
        let (environment, mut commands) = (environment()?, self.commands.clone());
        let mut part = |part: &Part| match part {
            Part::Words(words) => text::inert(words).into_owned(),
            Part::Command(command) => marked(&mut commands, command.clone()),
        };
        let values = facts.map(|(name, fact)| match fact {
            FactValue::Said(phrase) => (name, Value::from(phrase.parts().iter().map(&mut part).collect::<String>())),
            FactValue::Count(count) => (name, count.into()),
        });
        let values = Value::from(values.collect::<BTreeMap<_, _>>());
        for argument in commands[..self.commands.len()].iter_mut().flat_map(|command| &mut command.arguments) {
            if let Argument::Word(word) | Argument::Blank(word) = argument
                && has_values(word)
            {
                *word = environment.render_str(word, &values)?;
            }
        }
        Ok(restored(&environment.render_str(&self.source, &values)?, &commands))
    }
}
