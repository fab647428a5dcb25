use anyhow::Result;

use super::session::Session;
use crate::front::{drive, render::Output};

#[derive(clap::Args)]
pub struct Args {
    /// Stop, with exit 4, after this many steps
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// The time limit of each agent process; by default drive.timeout
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
}

pub fn drive(args: &Args, session: &Session) -> Result<Output> {
    let options = drive::DriveOptions {
        change: session.change(),
        max_steps: args.max_steps,
        timeout: args.timeout,
        report: &|line| session.caller.remark(line),
    };
    Ok(session.show(&drive::drive(session.workspace()?, &options)?))
}
