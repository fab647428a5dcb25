use std::io;

use anyhow::Result;

use crate::{base::syntax, front::render::Output, run::job};

pub fn job() -> Result<Output> {
    let ended = job::supervise(std::env::current_dir()?, &io::read_to_string(io::stdin())?);
    Ok(Output { stdout: syntax::json(&ended), ..Output::default() })
}
