//! The project's commands, as `[commands]` states them.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::base::{pattern, syntax::is_default, text};

/// The commands that built-in stages and proofs name.
pub const COMMANDS: [&str; 8] = [TEST, BUILD, LINT, TYPECHECK, "diagrams", "ci", "merged", PREPARE];

pub const TEST: &str = "test";

const BUILD: &str = "build";

const LINT: &str = "lint";

const TYPECHECK: &str = "typecheck";

const PREPARE: &str = "prepare";

/// What a command is for, where that bears on how its result is read. The rest of the program knows no command by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Tests,
    /// It tells a test that fails from code that does not compile.
    Build,
    /// A linter or type checker, whose old complaints are not the change's.
    Analysis,
    /// It makes a fresh copy of the project ready for its tests.
    Prepare,
    Other,
}

impl Purpose {
    pub fn of(command: &str) -> Self {
        match command {
            TEST => Self::Tests,
            BUILD => Self::Build,
            LINT | TYPECHECK => Self::Analysis,
            PREPARE => Self::Prepare,
            _ => Self::Other,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    pub run: String,
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<u64>,
    /// A pattern that the output must match.
    #[serde(skip_serializing_if = "is_default")]
    pub expect: Option<String>,
    /// A glob, from its folder, for the `JUnit` XML that it writes.
    #[serde(skip_serializing_if = "is_default")]
    pub report: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    /// Globs for what it depends on beside its folder. Without them it depends on everything.
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Option<Vec<String>>,
    /// Globs for files that it writes, where that cannot be learned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: Vec<String>,
}

impl Command {
    pub fn plain(run: &str) -> Self {
        Self { run: run.to_owned(), ..Self::default() }
    }

    pub fn seconds(&self) -> u64 {
        self.timeout.unwrap_or(900)
    }

    /// Its folder, ending in a slash, or nothing at the project's root.
    pub fn prefix(&self) -> String {
        let parts =
            self.folder.iter().flat_map(|folder| folder.split(['/', '\\'])).filter(|part| !["", "."].contains(part));
        parts.flat_map(|part| [part, "/"]).collect()
    }

    /// Globs for every file that it depends on, unless that is all of them. A folder stands for what is in it.
    pub fn scope(&self) -> Option<Vec<String>> {
        let paths = self.paths.as_ref()?.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/'));
        let own = Some(self.prefix()).filter(|prefix| !prefix.is_empty()).map(|prefix| prefix + "**");
        Some(paths.flat_map(|path| [path.to_owned(), format!("{path}/**")]).chain(own).collect())
    }

    pub fn depends_on(&self, path: &str) -> bool {
        self.scope().is_none_or(|scope| pattern::matches(&scope, path))
    }

    /// As a reader is told it.
    pub fn shown(&self) -> String {
        match self.prefix().strip_suffix('/') {
            Some(folder) => format!("cd {} && {}", text::quoted(folder), self.run),
            None => self.run.clone(),
        }
    }

    fn read(value: toml::Value) -> Result<Self, String> {
        let command = match value {
            toml::Value::String(run) => Self::plain(&run),
            toml::Value::Table(table) => table.try_into().map_err(|error| error.message().to_owned())?,
            _ => return Err("a command is a string, a table with `run`, a list of those, or false".to_owned()),
        };
        if command.run.trim().is_empty() || command.timeout == Some(0) {
            return Err("a command needs something to run, and a timeout of at least 1 second".to_owned());
        }
        if command.folder.as_ref().is_some_and(|folder| Path::new(folder).has_root() || folder.contains("..")) {
            return Err("a command's `folder` is a path from the project's root, and lies inside it".to_owned());
        }
        if command.scope().is_some_and(|scope| scope.is_empty()) {
            return Err("a command with no `folder` and empty `paths` would never run".to_owned());
        }
        Ok(command)
    }
}

/// One command, a monorepo's several suites, or `false` for "this project has none".
#[derive(Debug, Clone)]
pub struct Setting(pub Vec<Command>);

impl<'de> Deserialize<'de> for Setting {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match toml::Value::deserialize(deserializer)? {
            toml::Value::Boolean(false) => Vec::new(),
            toml::Value::Array(suites) if !suites.is_empty() => suites,
            one => vec![one],
        };
        values.into_iter().map(Command::read).collect::<Result<_, _>>().map(Self).map_err(D::Error::custom)
    }
}

impl Serialize for Setting {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [] => false.serialize(serializer),
            [only] if *only == Command::plain(&only.run) => only.run.serialize(serializer),
            [only] => only.serialize(serializer),
            several => several.serialize(serializer),
        }
    }
}

/// All of a command's suites, on one line.
pub fn shown(suites: &[Command]) -> String {
    suites.iter().map(Command::shown).collect::<Vec<_>>().join("; ")
}
