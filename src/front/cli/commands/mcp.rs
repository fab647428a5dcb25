use anyhow::Result;

use crate::front::{mcp, render::Output};

pub fn mcp() -> Result<Output> {
    mcp::serve(std::env::current_dir()?).map(|()| Output::default())
}
