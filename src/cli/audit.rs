use anyhow::Result;

use super::session::Session;
use crate::{render::Output, view::audit::Audit};

#[derive(clap::Args)]
pub struct Args {
    /// Require the flow to be finished only up to this stage
    #[arg(long, value_name = "STAGE", add = super::completions::stages())]
    through: Option<String>,
}

pub fn audit(args: &Args, session: &Session) -> Result<Output> {
    Ok(session.show(&Audit::of(&Session::settings()?, session.change(), args.through.as_deref())?))
}
