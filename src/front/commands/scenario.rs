use anyhow::Result;
use clap::Subcommand;

use super::session::Session;
use crate::{
    engine::{Action, views::reading},
    formats::config,
    front::render::Output,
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
        #[arg(long, value_name = "NAME", default_value = config::TEST)]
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
    Run {
        #[arg(value_name = "NAMES")]
        name: Vec<String>,
    },
    /// Ask the user to waive a scenario
    Waive {
        name: String,
        /// Why it cannot be met
        #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
        reason: String,
    },
}

pub fn scenario(command: Command, session: &Session) -> Result<Output> {
    match command {
        Command::Add { name, description, command, manual, args } => {
            let case = manual.map_or(Case::Command { name: command, args }, Case::Manual);
            session.perform(Action::AddScenario { name, description: description.unwrap_or_default(), case })
        }
        Command::List => session.look(|change| Ok(reading::scenarios(change))),
        Command::Run { name } => session.perform(Action::RunScenarios(name)),
        Command::Waive { name, reason } => session.perform(Action::WaiveScenario { name, reason }),
    }
}
