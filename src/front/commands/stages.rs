use anyhow::Result;
use clap::Subcommand;

use super::{completions, session::Session};
use crate::{
    engine::{notice::Notice, upkeep::customise, views::listing::Catalogue},
    front::render::Output,
};

#[derive(Subcommand)]
pub enum Command {
    /// List the flows and stages
    List,
    /// Print a stage's file
    Show {
        #[arg(add = completions::stages())]
        stage: String,
    },
    /// Copy a built-in stage or brief fragment into the project, to edit
    Eject {
        #[arg(add = completions::stages())]
        stage: String,
    },
    /// Check the project's stage files and flows
    Validate,
}

pub fn stages(command: Command, session: &Session) -> Result<Output> {
    let mut workspace = session.settings()?;
    Ok(match command {
        Command::List => session.show(&Catalogue::of(&workspace)?),
        Command::Show { stage } => {
            let source = workspace.library.source(&stage)?;
            session.show(&Notice::value("source", &source, &source).with("stage", stage))
        }
        Command::Eject { stage } => session.show(&customise::eject(&mut workspace, &stage)?),
        Command::Validate => session.show(&customise::validate(&workspace)),
    })
}
