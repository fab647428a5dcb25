use anyhow::Result;

use super::{completions, session::Session};
use crate::{
    base::{code::Code, problem::fail},
    engine::audit::{Audit, BranchAudit},
    front::render::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// Require the flow to be finished only up to this stage
    #[arg(long, value_name = "STAGE", add = completions::stages())]
    through: Option<String>,
    /// Audit every change since the merge base with this revision, and prove the whole diff afresh
    #[arg(long, value_name = "REF", conflicts_with = "through")]
    base: Option<String>,
    /// Fail if a file changed outside any change
    #[arg(long, requires = "base")]
    strict: bool,
}

pub fn audit(args: &Args, session: &Session) -> Result<Output> {
    match (&args.base, session.change()) {
        (Some(_), Some(_)) => fail(Code::Usage, "`--base` audits every change on the branch", "Leave out `--change`."),
        (Some(base), None) => Ok(session.show(&BranchAudit::of(session.settings()?, base, args.strict)?)),
        (None, change) => Ok(session.show(&Audit::of(&session.settings()?, change, args.through.as_deref())?)),
    }
}
