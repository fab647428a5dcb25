use std::path::PathBuf;

use anyhow::Result;

use super::session::Session;
use crate::{
    engine::{self, Action},
    front::render::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// sillyspec's progress.json, or its project's folder; by default this project
    path: Option<PathBuf>,
}

pub fn import(args: &Args, session: &Session) -> Result<Output> {
    let path = args.path.as_ref().map(std::path::absolute).transpose()?;
    Ok(session.show(&engine::perform(&mut session.settings()?, &session.request(Action::Import(path)))?))
}
