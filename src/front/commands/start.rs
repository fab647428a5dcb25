use std::path::PathBuf;

use anyhow::Result;

use super::{completions, session::Session};
use crate::{
    engine::{Action, NewChange},
    front::render::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// The change's name, such as add-login
    name: String,
    /// feature (the default), quick, fix, spec, tdd, sdlc, deliver, scan, or one of your own
    #[arg(long, add = completions::flows())]
    flow: Option<String>,
    /// What the change is for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    goal: Option<String>,
    /// Begin at this stage, passing over those before it
    #[arg(long, value_name = "STAGE", add = completions::stages())]
    from: Option<String>,
    /// Adopt this plan, or another tool's whole change, and begin at the stage that carries it out
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Wait until this change is finished
    #[arg(long, value_name = "CHANGE", value_delimiter = ',', add = completions::changes())]
    needs: Vec<String>,
}

pub fn start(Args { name, flow, goal, from, plan, needs }: Args, session: &Session) -> Result<Output> {
    let plan = plan.map(|plan| session.caller.file(&plan)).transpose()?;
    let new = NewChange { name, flow, goal: goal.unwrap_or_default(), from, plan, needs };
    session.perform(Action::Start(new))
}
