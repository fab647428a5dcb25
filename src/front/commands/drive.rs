use std::time::Duration;

use anyhow::Result;

use super::session::Session;
use crate::front::{drive, render::Output};

#[derive(clap::Args)]
pub struct Args {
    /// Stop, with exit 4, after this many steps
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// Stop, with exit 4, after this many minutes
    #[arg(long, value_name = "N", value_parser = minutes)]
    max_minutes: Option<Duration>,
    /// The time limit of each agent process; by default drive.timeout
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
}

fn minutes(typed: &str) -> Result<Duration, String> {
    let time = typed.parse::<f64>().ok().and_then(|minutes| Duration::try_from_secs_f64(minutes * 60.0).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "give a number above 0".to_owned())
}

pub fn drive(args: &Args, session: &Session) -> Result<Output> {
    let options = drive::DriveOptions {
        change: session.change(),
        max_steps: args.max_steps,
        most_time: args.max_minutes,
        timeout: args.timeout,
        report: &|line| session.caller.remark(line),
    };
    Ok(session.show(&drive::drive(session.workspace()?, &options)?))
}
