use std::path::PathBuf;

use anyhow::Result;

use super::session::Session;
use crate::{
    engine::{Action, GivenAnswer},
    front::render::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// The question's id
    id: String,
    /// The chosen option
    value: String,
    /// The person's words; an agent that passes on an answer must give them
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Read the note from a file, or from - for stdin
    #[arg(long, value_name = "PATH", conflicts_with = "note")]
    note_file: Option<PathBuf>,
}

pub fn answer(args: Args, session: &Session) -> Result<Output> {
    let note = session.text_or_file(args.note, args.note_file.as_deref())?.unwrap_or_default();
    let reply =
        GivenAnswer { question: args.id, value: args.value, note, channel: session.caller.channel(), shown: None };
    session.perform(Action::Answer(reply))
}
