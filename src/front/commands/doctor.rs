use anyhow::Result;

use super::session::{self, Session};
use crate::{
    base::phrase::Phrase,
    engine::upkeep::doctor,
    front::{hosts::install, render::Output},
};

#[derive(clap::Args)]
pub struct Args {
    /// Repair what can be repaired, keeping a copy of each damaged file
    #[arg(long)]
    fix: bool,
}

pub fn doctor(args: &Args, session: &Session) -> Result<Output> {
    let mut notice = doctor::examine(&session::project()?, args.fix)?;
    if let Ok(workspace) = session.settings() {
        notice.warnings.extend(install::outdated(&workspace)?.into_iter().map(Phrase::from));
    }
    Ok(session.show(&notice))
}
