use std::io;

use anyhow::Result;

use super::session;
use crate::{base::syntax, front::render::Output, run::job};

pub fn job() -> Result<Output> {
    let ended = job::supervise(&session::project()?, &io::read_to_string(io::stdin())?);
    Ok(Output { stdout: syntax::json(&ended), ..Output::default() })
}
