use anyhow::Result;
use clap::Subcommand;

use super::session::Session;
use crate::{engine::upkeep::probes, front::render::Output};

#[derive(Subcommand)]
pub enum Command {
    /// Run the probes under [env] in config.toml
    Ensure {
        /// Run the fix of each probe that fails
        #[arg(long)]
        fix: bool,
    },
}

pub fn env(Command::Ensure { fix }: &Command, session: &Session) -> Result<Output> {
    Ok(session.show(&probes::ensure(&session.settings()?, *fix)?))
}
