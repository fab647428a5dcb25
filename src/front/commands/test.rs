use anyhow::Result;

use super::session::Session;
use crate::{engine::testing::TestReport, front::render::Output};

#[derive(clap::Args)]
pub struct Args {
    /// Only these: files, or parts of tests' ids
    #[arg(value_name = "TEST|FILE")]
    names: Vec<String>,
}

pub fn test(args: &Args, session: &Session) -> Result<Output> {
    let mut workspace = session.settings()?;
    if !workspace.project.exists {
        workspace.create()?;
    }
    Ok(session.show(&TestReport::of(&workspace, &args.names)?))
}
