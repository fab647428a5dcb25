use anyhow::Result;

use super::session::Session;
use crate::{engine, front::render::Output};

#[derive(clap::Args)]
pub struct Args {
    /// Compare with the merge base of this revision; by default, of the branch that the work will merge into
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Run the tests with this, in place of the command that is set or detected
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    command: Option<String>,
}

pub fn prove(args: &Args, session: &Session) -> Result<Output> {
    Ok(session.show(&engine::prove::prove(session.settings()?, args.base.as_deref(), args.command.as_deref())?))
}
