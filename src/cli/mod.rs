//! The command line. Each command is a struct of arguments and one function.

mod answer;
mod audit;
mod change;
mod completions;
mod config;
mod decide;
mod hosts;
mod knowledge;
mod look;
mod records;
mod run;
mod scenario;
mod serve;
mod session;
mod stages;
mod start;
mod status;
mod terminal;
mod upkeep;

use std::{ffi::OsString, path::PathBuf};

use anyhow::Result;
use clap::{Parser, Subcommand, error::ErrorKind};

use self::session::Session;
use crate::{
    engine::{Action, Outcome, Request},
    notice::{Exit, Notice},
    problem::Problem,
    render::Output,
};

/// Walks an AI coding agent through a workflow, and advances only on work that it has checked.
#[derive(Parser)]
#[command(name = "steprail", bin_name = "steprail", version, disable_help_subcommand = true)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, help_heading = "Global options")]
    folder: Vec<PathBuf>,
    /// Address this change, not the current one
    #[arg(long, value_name = "NAME", global = true, help_heading = "Global options", add = completions::changes())]
    change: Option<String>,
    /// Print one JSON document
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Set the project up for your agent hosts
    Init(hosts::InitArgs),
    /// Begin a change and print its first step
    Start(start::Args),
    /// Print the current step, or report on it; with no stage, resume
    Run(run::Args),
    /// Show the stages, what was proved and what waits
    Status(status::Args),
    /// Answer an open question
    Answer(answer::Args),
    /// Serve a live page of progress, evidence and decisions
    Ui(serve::UiArgs),
    /// Evaluate the current step's checks without advancing
    Check,
    /// Print the current step as a prompt for a fresh helper agent
    Brief,
    /// Put questions to the user, or get their answers
    Decide(decide::Args),
    /// Record a note in the journal
    Note(records::NoteArgs),
    /// Add, list, run or waive acceptance scenarios
    #[command(subcommand)]
    Scenario(scenario::Command),
    /// Read or replace the change's working notes
    #[command(subcommand)]
    Memory(records::MemoryCommand),
    /// List or read the project's knowledge documents
    #[command(subcommand)]
    Knowledge(knowledge::Command),
    /// Show the waves and tasks of a plan
    Tasks(look::TasksArgs),
    /// Prove a change in CI: replay its journal and run its closing commands
    Audit(audit::Args),
    /// Print a Markdown account of the change, for a pull request
    Report,
    /// Print the change's history
    Log(look::LogArgs),
    /// List, switch, order, claim or abandon changes
    #[command(subcommand)]
    Change(change::Command),
    /// Show progress, or complete a stage whose checks all hold
    #[command(subcommand)]
    Progress(status::ProgressCommand),
    /// Run a change unattended, with a fresh agent process for each step
    Drive(serve::DriveArgs),
    /// Read or change settings
    #[command(subcommand)]
    Config(config::Command),
    /// See and customise the workflows
    #[command(subcommand)]
    Stages(stages::Command),
    /// Probe what the project needs around it
    #[command(subcommand)]
    Env(upkeep::EnvCommand),
    /// Find damaged or outdated files, and repair them
    Doctor(upkeep::DoctorArgs),
    /// Bring over a change from sillyspec
    Import(upkeep::ImportArgs),
    /// Print the script that completes commands, stages and changes
    Completions(completions::Args),
    /// Serve the workflow as MCP tools over stdio
    Mcp,
    /// Answer an agent host's hook; `init --hooks` registers it
    Hook(hosts::HookArgs),
}

/// Each group's title in the help, and the command that opens it.
const GROUPS: [(&str, &str); 4] =
    [("Everyday", "init"), ("Within a step", "check"), ("Supervising", "audit"), ("Set-up", "config")];

pub fn run(arguments: Vec<OsString>) -> Exit {
    if completions::answer_shell(&arguments) {
        return Exit::Success;
    }
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let output = match Cli::try_parse_from(arguments) {
        Ok(cli) => {
            let session = Session { change: cli.change, json: cli.json };
            let output = Session::enter(&cli.folder).and_then(|()| dispatch(cli.command, &session));
            output.unwrap_or_else(|error| session.show(&Outcome::error(error.into())))
        }
        Err(error) => usage(&error, wants_json),
    };
    terminal::print(&output);
    output.exit
}

fn dispatch(command: Command, session: &Session) -> Result<Output> {
    match command {
        Command::Start(args) => start::start(args, session),
        Command::Run(args) => run::run(args, session),
        Command::Status(args) => status::status(&args, session),
        Command::Answer(args) => answer::answer(args, session),
        Command::Audit(args) => audit::audit(&args, session),
        Command::Check => session.transition(Request { action: Action::Check, ..Request::default() }),
        Command::Brief => look::brief(session),
        Command::Decide(args) => decide::decide(args, session),
        Command::Note(args) => records::note(args, session),
        Command::Scenario(command) => scenario::scenario(command, session),
        Command::Memory(command) => records::memory(command, session),
        Command::Knowledge(command) => knowledge::knowledge(command, session),
        Command::Tasks(args) => look::tasks(args, session),
        Command::Log(args) => look::log(&args, session),
        Command::Report => look::report(session),
        Command::Change(command) => change::change(command, session),
        Command::Progress(command) => status::progress(command, session),
        Command::Config(command) => config::config(command, session),
        Command::Stages(command) => stages::stages(command, session),
        Command::Env(command) => upkeep::env(&command, session),
        Command::Doctor(args) => upkeep::doctor(&args, session),
        Command::Import(args) => upkeep::import(&args, session),
        Command::Init(args) => hosts::init(args, session),
        Command::Hook(args) => Ok(hosts::hook(&args)),
        Command::Ui(args) => serve::ui(&args, session),
        Command::Drive(args) => serve::drive(&args, session),
        Command::Mcp => serve::mcp(),
        Command::Completions(args) => completions::script(&args, session),
    }
}

/// A usage error exits with 1, since clap's 2 means "complete" here.
fn usage(error: &clap::Error, json: bool) -> Output {
    let mut text = error.render().to_string();
    if text.contains("\nCommands:\n  init ") {
        for (title, first) in GROUPS {
            text = text.replace(&format!("\n  {first} "), &format!("\n\n{title}:\n  {first} "));
        }
        text = text.replace("\nCommands:\n\n", "\n");
    }
    if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        return Output::of(&Notice::value("text", &text, text.clone()), json);
    }
    if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand && !json {
        return Output { stderr: text, exit: Exit::Error, ..Output::default() };
    }
    let (cause, rest) = text.split_once("\n\n").unwrap_or((&text, ""));
    let tip = rest.lines().find_map(|line| line.trim().strip_prefix("tip: ").filter(|tip| tip.contains("similar")));
    let usage = rest.lines().find_map(|line| line.strip_prefix("Usage: "));
    let words = usage.unwrap_or("steprail").split(' ').take_while(|word| word.starts_with(char::is_lowercase));
    let help = format!("See `{} --help`", words.collect::<Vec<_>>().join(" "));
    let fix = tip.map_or_else(|| help.clone(), |tip| format!("{tip}. {help}"));
    Output::of(&Outcome::error(Problem::new("usage", cause.trim_start_matches("error: "), fix)), json)
}
