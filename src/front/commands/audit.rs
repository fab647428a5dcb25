use anyhow::Result;

use super::{completions, session::Session};
use crate::{engine::audit::Audit, front::render::Output};

#[derive(clap::Args)]
pub struct Args {
    /// Require the flow to be finished only up to this stage
    #[arg(long, value_name = "STAGE", add = completions::stages())]
    through: Option<String>,
}

pub fn audit(args: &Args, session: &Session) -> Result<Output> {
    Ok(session.show(&Audit::of(&session.settings()?, session.change(), args.through.as_deref())?))
}
