//! The command line.

mod usage;

use std::{ffi::OsString, path::PathBuf};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser};
use clap_complete::CompleteEnv;

use self::usage::usage;
use super::{
    commands::{self, completions, session::Session},
    mcp,
    render::{Format, Output},
    terminal::{self, Shell},
};
use crate::{
    base::{code::Code, problem::fail},
    engine::{Outcome, notice::Exit},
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
    command: Entrance,
}

#[derive(clap::Subcommand)]
enum Entrance {
    #[command(flatten)]
    Command(Box<commands::Command>),
    /// Serve the workflow as MCP tools over stdio
    Mcp,
}

/// Whether this call came from a completion script, which has then had its answer.
fn answer_shell(arguments: &[OsString]) -> bool {
    let complete = || {
        CompleteEnv::with_factory(Cli::command)
            .var(commands::completions::VARIABLE)
            .try_complete(arguments, std::env::current_dir().ok().as_deref())
    };
    std::env::var_os(commands::completions::VARIABLE).is_some() && complete().unwrap_or(true)
}

/// Applies `-C`, as git does.
fn enter(folders: &[PathBuf]) -> Result<()> {
    for folder in folders.iter().filter(|folder| !folder.is_empty()) {
        if let Err(error) = std::env::set_current_dir(folder) {
            return fail(
                Code::NoFolder,
                format!("cannot enter {}: {error}", folder.display()),
                "Give `-C` a folder that exists.",
            );
        }
    }
    Ok(())
}

/// clap copies the global options into every command that it has, so it gets just the one that is called.
fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let all = Cli::command();
    let only = |called: &clap::Command| {
        let top = clap::Command::new("steprail").bin_name("steprail").disable_help_subcommand(true);
        top.args(all.get_arguments()).subcommand(called)
    };
    let parser = arguments.get(1).and_then(|name| all.find_subcommand(name)).map(only).unwrap_or(all);
    Cli::from_arg_matches_mut(&mut parser.try_get_matches_from(arguments)?)
}

pub fn run(arguments: Vec<OsString>) -> Exit {
    if answer_shell(&arguments) {
        return Exit::Success;
    }
    let format = |json| if json { Format::Json } else { Format::SHELL };
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let output = match parse(arguments) {
        Ok(cli) => {
            let session = Session { caller: &Shell, change: cli.change, format: format(cli.json) };
            let output = enter(&cli.folder).and_then(|()| match cli.command {
                Entrance::Command(command) => commands::dispatch(*command, &session),
                Entrance::Mcp => mcp::serve().map(|()| Output::default()),
            });
            output.unwrap_or_else(|error| session.show(&Outcome::error(error.into())))
        }
        Err(error) => usage(&error, format(wants_json)),
    };
    terminal::print(&output);
    output.exit
}
