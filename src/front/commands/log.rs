use anyhow::Result;

use super::session::Session;
use crate::{engine::views::history::History, front::render::Output};

#[derive(clap::Args)]
pub struct Args {
    /// Only the last N events
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<usize>,
}

pub fn log(args: &Args, session: &Session) -> Result<Output> {
    session.look(|change| History::of(change, args.last))
}
