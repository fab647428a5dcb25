use anyhow::Result;
use clap::Subcommand;

use super::{completions, session::Session, status};
use crate::{
    engine::{Action, Request},
    front::render::Output,
};

#[derive(Subcommand)]
pub enum Command {
    /// The same as `status`
    Show(status::Args),
    /// Complete the stage's remaining steps, if all their checks hold
    CompleteStage {
        #[arg(add = completions::stages())]
        stage: String,
    },
}

pub fn progress(command: Command, session: &Session) -> Result<Output> {
    match command {
        Command::Show(args) => status::status(&args, session),
        Command::CompleteStage { stage } => {
            session.perform(Request { stage: Some(stage), action: Action::CompleteStage, ..Request::default() })
        }
    }
}
