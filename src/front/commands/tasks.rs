use std::path::PathBuf;

use anyhow::Result;

use super::session::Session;
use crate::{engine::views::listing::PlanView, formats::plan::Plan, front::render::Output};

#[derive(clap::Args)]
pub struct Args {
    /// A plan to read, which needs no project; by default the change's
    file: Option<PathBuf>,
}

pub fn tasks(Args { file }: Args, session: &Session) -> Result<Output> {
    match file {
        Some(file) => Ok(session.show(&PlanView::from(&Plan::read(&file)?))),
        None => session.look(PlanView::of),
    }
}
