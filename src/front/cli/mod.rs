//! The command line.

mod usage;

use std::{ffi::OsString, path::PathBuf};

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::CompleteEnv;

use self::usage::usage;
use super::{
    commands::{
        completions,
        session::Session,
        {self},
    },
    mcp,
    render::{Format, Output},
    terminal::{
        Shell, {self},
    },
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
    for folder in folders.iter().filter(|folder| !folder.as_os_str().is_empty()) {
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

pub fn run(arguments: Vec<OsString>) -> Exit {
    if answer_shell(&arguments) {
        return Exit::Success;
    }
    let format = |json| if json { Format::Json } else { Format::SHELL };
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let output = match Cli::try_parse_from(arguments) {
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
