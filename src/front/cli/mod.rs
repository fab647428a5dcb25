//! The command line.

mod commands;
mod session;
mod terminal;
mod usage;

use std::{ffi::OsString, path::PathBuf};

use clap::Parser;

use self::{
    commands::{Command, completions, dispatch},
    session::Session,
    usage::usage,
};
use super::render::Format;
use crate::engine::{Outcome, notice::Exit};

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

pub fn run(arguments: Vec<OsString>) -> Exit {
    if completions::answer_shell(&arguments) {
        return Exit::Success;
    }
    let format = |json| if json { Format::Json } else { Format::SHELL };
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let output = match Cli::try_parse_from(arguments) {
        Ok(cli) => {
            let session = Session { change: cli.change, format: format(cli.json) };
            let output = Session::enter(&cli.folder).and_then(|()| dispatch(cli.command, &session));
            output.unwrap_or_else(|error| session.show(&Outcome::error(error.into())))
        }
        Err(error) => usage(&error, format(wants_json)),
    };
    terminal::print(&output);
    output.exit
}
