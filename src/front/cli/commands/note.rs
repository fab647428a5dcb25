use anyhow::Result;

use crate::{
    engine::records,
    front::{cli::session::Session, render::Output},
};

#[derive(clap::Args)]
pub struct Args {
    /// think, code, test, verify, reflect, info, issue or error
    #[arg(long, default_value = "info")]
    kind: String,
    /// What to record
    #[arg(allow_hyphen_values = true)]
    text: String,
}

pub fn note(Args { kind, text }: Args, session: &Session) -> Result<Output> {
    Ok(session.show(&records::note(&Session::workspace()?, session.change(), &kind, &text)?))
}
