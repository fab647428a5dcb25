use anyhow::Result;

use crate::{mcp, render::Output};

pub fn mcp() -> Result<Output> {
    mcp::serve(std::env::current_dir()?).map(|()| Output::default())
}
