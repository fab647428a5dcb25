use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use super::session::{Session, text_or_file};
use crate::{engine::records, limits, notice::Notice, render::Output};

#[derive(clap::Args)]
pub struct NoteArgs {
    /// think, code, test, verify, reflect, info, issue or error
    #[arg(long, default_value = "info")]
    kind: String,
    /// What to record
    #[arg(allow_hyphen_values = true)]
    text: String,
}

#[derive(Subcommand)]
pub enum MemoryCommand {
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

pub fn note(NoteArgs { kind, text }: NoteArgs, session: &Session) -> Result<Output> {
    Ok(session.show(&records::note(&Session::workspace()?, session.change(), &kind, &text)?))
}

pub fn memory(command: MemoryCommand, session: &Session) -> Result<Output> {
    match command {
        MemoryCommand::Get => {
            session.look(|change| Ok(Notice::value("memory", &change.state.memory, &change.state.memory)))
        }
        MemoryCommand::Put { text, file } => {
            let file = file.or_else(|| text.as_ref().filter(|text| *text == "-").map(PathBuf::from));
            let text = text_or_file(text, file.as_deref(), limits::SUMMARY)?.unwrap_or_default();
            Ok(session.show(&records::remember(&Session::workspace()?, session.change(), &text)?))
        }
    }
}
