use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use crate::{
    base::limits,
    engine::{notice::Notice, records},
    front::{
        cli::session::{Session, text_or_file},
        render::Output,
    },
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
            let file = file.or_else(|| text.as_ref().filter(|text| *text == "-").map(PathBuf::from));
            let text = text_or_file(text, file.as_deref(), limits::SUMMARY)?.unwrap_or_default();
            Ok(session.show(&records::remember(&Session::workspace()?, session.change(), &text)?))
        }
    }
}
