use std::{fs::File, io::Write, path::PathBuf};

use anyhow::{Context, Result};

use super::session::Session;
use crate::{
    engine::audit::PullRequest,
    front::render::{Output, github},
};

#[derive(clap::Args)]
pub struct Args {
    /// Compare with the merge base of this revision
    #[arg(long, value_name = "REF")]
    base: String,
    /// Fail if a file changed outside any change
    #[arg(long)]
    strict: bool,
}

pub fn github(args: &Args, session: &Session) -> Result<Output> {
    let judged = PullRequest::of(session.settings()?, &args.base, args.strict)?;
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from) {
        let file = File::options().create(true).append(true).open(&path);
        let written = file.and_then(|mut file| file.write_all(github::summary(&judged).as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(session.show(&judged))
}
