use anyhow::Result;
use clap::Subcommand;

use super::session::{self, Session};
use crate::{engine::upkeep::customise, front::render::Output};

#[derive(Subcommand)]
pub enum Command {
    /// Print a setting, such as commands.test, or all of them
    Get { key: Option<String> },
    /// Change a setting, keeping the file's comments
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

pub fn config(command: Command, session: &Session) -> Result<Output> {
    let project = session::project()?;
    Ok(session.show(&match command {
        Command::Get { key } => customise::get(&project, key.as_deref())?,
        Command::Set { key, value } => customise::set(&project, &key, &value)?,
    }))
}
