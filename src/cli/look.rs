use std::path::PathBuf;

use anyhow::Result;

use super::session::Session;
use crate::{
    command::Bench,
    plan::Plan,
    render::Output,
    view::{history::History, listing::Tasks, reading, report::Report},
};

#[derive(clap::Args)]
pub struct TasksArgs {
    /// A plan to read, which needs no project; by default the change's
    file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct LogArgs {
    /// Only the last N events
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<usize>,
}

pub fn tasks(TasksArgs { file }: TasksArgs, session: &Session) -> Result<Output> {
    match file {
        Some(file) => Ok(session.show(&Tasks::from(&Plan::read(&file)?))),
        None => session.look(Tasks::of),
    }
}

pub fn log(args: &LogArgs, session: &Session) -> Result<Output> {
    session.look(|change| History::of(change, args.last))
}

pub fn report(session: &Session) -> Result<Output> {
    session.look(|change| Report::of(change, &mut Bench::new(change.workspace)))
}

pub fn brief(session: &Session) -> Result<Output> {
    session.look(reading::brief)
}
