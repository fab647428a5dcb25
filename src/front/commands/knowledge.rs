use anyhow::Result;
use clap::Subcommand;

use super::session::{self, Session};
use crate::{engine::views::reading, front::render::Output};

#[derive(Subcommand)]
pub enum Command {
    /// List the documents by title
    Index,
    /// Print one
    Show { name: String },
}

pub fn knowledge(command: Command, session: &Session) -> Result<Output> {
    let name = if let Command::Show { name } = command { Some(name) } else { None };
    Ok(session.show(&reading::knowledge(&session::project()?, name.as_deref())?))
}
