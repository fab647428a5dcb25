use std::time::Duration;

use anyhow::Result;

use super::session::Session;
use crate::{
    base::{code::Code, problem::fail},
    front::{
        drive::{self, Driven, Watcher},
        render::Output,
    },
    run::lane::trash,
};

#[derive(clap::Args)]
pub struct Args {
    /// Do so many tasks at once, each in a git worktree of its own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// Work through every open change, each after those that it needs
    #[arg(long)]
    all: bool,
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

impl Watcher for Session<'_> {
    fn line(&self, line: &str) {
        self.caller.remark(line);
    }

    fn jobs(&self, lines: &[String]) {
        self.caller.pin(lines);
    }
}

pub fn drive(args: &Args, session: &Session) -> Result<Output> {
    let options = drive::DriveOptions {
        jobs: args.jobs.into(),
        max_steps: args.max_steps,
        most_time: args.max_minutes,
        timeout: args.timeout,
    };
    if args.all && session.change().is_some() {
        return fail(
            Code::Usage,
            "`--all` takes every open change, so it names none",
            "Leave out `--all` or `--change`.",
        );
    }
    let driven = if args.all { Driven::All } else { Driven::Change(session.change()) };
    Ok(session.show(&drive::drive(&session.workspace()?, &driven, &options, session)?))
}

pub fn sweep() -> Result<Output> {
    trash::empty().map(|()| Output::default())
}
