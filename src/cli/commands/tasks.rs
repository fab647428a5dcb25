use std::path::PathBuf;

use anyhow::Result;

use crate::{cli::session::Session, plan::Plan, render::Output, view::listing::Tasks};

#[derive(clap::Args)]
pub struct Args {
    /// A plan to read, which needs no project; by default the change's
    file: Option<PathBuf>,
}

pub fn tasks(Args { file }: Args, session: &Session) -> Result<Output> {
    match file {
        Some(file) => Ok(session.show(&Tasks::from(&Plan::read(&file)?))),
        None => session.look(Tasks::of),
    }
}
