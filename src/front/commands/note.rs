use anyhow::Result;

use super::session::Session;
use crate::{engine::Action, front::render::Output, model::NoteKind};

#[derive(clap::Args)]
pub struct Args {
    /// What it is about
    #[arg(long, default_value = "info")]
    kind: NoteKind,
    /// What to record
    #[arg(allow_hyphen_values = true)]
    text: String,
}

pub fn note(Args { kind, text }: Args, session: &Session) -> Result<Output> {
    session.perform(Action::Note { kind, text })
}
