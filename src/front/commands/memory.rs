use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use super::session::Session;
use crate::{
    engine::{Action, notice::Notice},
    front::render::Output,
};

#[derive(Subcommand)]
pub enum Command {
    /// Print the working notes
    Get,
    /// Replace them; at most 10,000 characters
    Put {
        /// The notes, or - for stdin
        #[arg(allow_hyphen_values = true, required_unless_present = "file")]
        text: Option<String>,
        /// Read them from a file
        #[arg(long, value_name = "PATH", conflicts_with = "text")]
        file: Option<PathBuf>,
    },
}

pub fn memory(command: Command, session: &Session) -> Result<Output> {
    match command {
        Command::Get => session.look(|change| Ok(Notice::value("memory", &change.state.memory, &change.state.memory))),
        Command::Put { text, file } => {
            let file = file.or_else(|| text.as_ref().map(PathBuf::from).filter(|path| session.is_input(path)));
            let text = session.text_or_file(text, file.as_deref())?.unwrap_or_default();
            session.perform(Action::Remember(text))
        }
    }
}
