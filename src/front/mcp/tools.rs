//! Which commands are tools. Their arguments come from the commands' own definitions.

use std::sync::LazyLock;

use clap::{Arg, Subcommand};

use crate::front::commands;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// The argument whose value picks one of its commands.
    pub selector: Option<&'static str>,
    /// The first that fits a call is run.
    pub forms: &'static [Form],
    /// The arguments whose help is worth its tokens.
    pub explained: &'static [&'static str],
    pub takes_change: bool,
}

pub struct Form {
    /// The command, with any flags that are always given.
    pub line: &'static [&'static str],
    /// The selector's value.
    pub selected_by: Option<&'static str>,
}

const fn always(line: &'static [&'static str]) -> Form {
    Form { line, selected_by: None }
}

const fn when(value: &'static str, line: &'static [&'static str]) -> Form {
    Form { line, selected_by: Some(value) }
}

/// Arguments that serve only a terminal or a script.
const LEFT_OUT: [&str; 8] = ["help", "status", "output_file", "file", "line", "watch", "last", "all"];

const PLAIN: Tool = Tool { name: "", description: "", selector: None, forms: &[], explained: &[], takes_change: true };

pub static TOOLS: [Tool; 8] = [
    Tool {
        name: "start",
        description: "Begin a change and get its first step. Use the smallest flow that fits: quick (a one-liner), \
                      fix (a defect), feature (default), spec (large or unclear), tdd, sdlc, deliver, scan.",
        forms: &[always(&["start"])],
        explained: &["from", "plan"],
        takes_change: false,
        ..PLAIN
    },
    Tool {
        name: "run",
        description: "With no arguments, resume. Otherwise get a stage's current step, or report on it with one of \
                      done, skip, blocked, back, reset, task. Each result ends with the next call.",
        forms: &[always(&["run"])],
        explained: &["output", "no_change", "blocked", "back", "task"],
        ..PLAIN
    },
    Tool {
        name: "answer",
        description: "Relay the user's answer to an open question, with their words as note. Never answer for them.",
        forms: &[always(&["answer"])],
        ..PLAIN
    },
    Tool {
        name: "decide",
        description: "Put choices to the user. input is a file, or JSON: \
                      {items:[{id,title,options:[{value,label,score?,pros?,cons?}],recommend?}]}. \
                      input \"result\" gets the answers.",
        forms: &[always(&["decide"])],
        ..PLAIN
    },
    Tool {
        name: "scenario",
        description: "Acceptance scenarios. A case is a configured command with args, or manual.",
        selector: Some("action"),
        forms: &[
            when("add", &["scenario", "add"]),
            when("list", &["scenario", "list"]),
            when("run", &["scenario", "run"]),
            when("waive", &["scenario", "waive"]),
        ],
        ..PLAIN
    },
    Tool {
        name: "note",
        description: "Record a note. Kind memory replaces the working notes.",
        selector: Some("kind"),
        forms: &[when("memory", &["memory", "put"]), always(&["note"])],
        ..PLAIN
    },
    Tool {
        name: "show",
        description: "Look without advancing. brief is the step for a fresh helper; check tries its checks; \
                      name picks a document or requirement.",
        selector: Some("what"),
        forms: &[
            when("status", &["status"]),
            when("brief", &["brief"]),
            when("check", &["check"]),
            when("tasks", &["tasks"]),
            when("log", &["log", "--last=100"]),
            when("report", &["report"]),
            when("memory", &["memory", "get"]),
            when("knowledge", &["knowledge", "index"]),
            when("knowledge", &["knowledge", "show"]),
            when("spec", &["spec", "list"]),
            when("spec", &["spec", "show"]),
            when("changes", &["change", "list"]),
        ],
        ..PLAIN
    },
    Tool {
        name: "config",
        description: "Read a setting, or set it. A change under way then waits for the user to accept it.",
        forms: &[always(&["config", "get"]), always(&["config", "set"])],
        takes_change: false,
        ..PLAIN
    },
];

pub fn parser() -> clap::Command {
    commands::Command::augment_subcommands(clap::Command::new("steprail").no_binary_name(true))
}

impl Form {
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.line.iter().copied().filter(|word| !word.starts_with('-'))
    }

    pub fn arguments(&self) -> impl Iterator<Item = &'static Arg> {
        static BUILT: LazyLock<clap::Command> = LazyLock::new(|| {
            let mut all = parser();
            all.build();
            all
        });
        let command = self.words().try_fold(&*BUILT, clap::Command::find_subcommand);
        let all = command.into_iter().flat_map(clap::Command::get_arguments);
        all.filter(|argument| !LEFT_OUT.contains(&key(argument)))
    }

    pub fn argument(&self, name: &str) -> Option<&'static Arg> {
        self.arguments().find(|argument| key(argument) == name)
    }
}

pub fn key(argument: &Arg) -> &str {
    argument.get_id().as_str()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Switch,
    One,
    Many,
}

impl Shape {
    pub fn of(argument: &Arg) -> Self {
        match argument.get_action() {
            clap::ArgAction::Append => Self::Many,
            action if action.takes_values() => Self::One,
            _ => Self::Switch,
        }
    }
}
