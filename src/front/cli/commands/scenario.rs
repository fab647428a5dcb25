use anyhow::Result;
use clap::Subcommand;

use crate::{
    engine::{scenarios, views::reading},
    front::{cli::session::Session, render::Output},
    model::Case,
};

#[derive(Subcommand)]
pub enum Command {
    /// Add a scenario, or another case to one
    Add {
        name: String,
        /// What a user sees when it holds
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        description: Option<String>,
        /// The configured command that the case runs
        #[arg(long, value_name = "NAME", default_value = "test")]
        command: String,
        /// What a person is to try, for a case that no command can judge
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["command", "args"])]
        manual: Option<String>,
        /// Arguments for the command; no shell reads them
        #[arg(last = true)]
        args: Vec<String>,
    },
    /// Show where each scenario stands on this work tree
    List,
    /// Run these scenarios, or all; a manual case becomes a question
    Run { names: Vec<String> },
    /// Ask the user to waive a scenario
    Waive {
        name: String,
        /// Why it cannot be met
        #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
        reason: String,
    },
}

pub fn scenario(command: Command, session: &Session) -> Result<Output> {
    let change = session.change();
    match command {
        Command::Add { name, description, command, manual, args } => {
            let case = manual.map_or(Case::Command { name: command, args }, Case::Manual);
            Ok(session.show(&scenarios::add(
                &Session::workspace()?,
                change,
                &name,
                &description.unwrap_or_default(),
                case,
            )?))
        }
        Command::List => session.look(|change| Ok(reading::scenarios(change))),
        Command::Run { names } => Ok(session.show(&scenarios::run(&Session::workspace()?, change, &names)?)),
        Command::Waive { name, reason } => {
            Ok(session.show(&scenarios::waive(&Session::workspace()?, change, &name, &reason)?))
        }
    }
}
