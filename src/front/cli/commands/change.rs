use anyhow::Result;
use clap::Subcommand;

use super::completions;
use crate::{
    engine::{changes, notice::Notice, views::listing::Changes},
    front::{cli::session::Session, render, render::Output},
    store::{index, schedule::Schedule},
};

#[derive(Subcommand)]
pub enum Command {
    /// List the open changes
    List {
        /// Finished and abandoned ones too
        #[arg(long)]
        all: bool,
    },
    /// Make a change the current one
    Switch {
        #[arg(add = completions::changes())]
        name: String,
    },
    /// Make the change wait for others; with none, show what it needs
    Needs {
        #[arg(add = completions::changes())]
        others: Vec<String>,
        /// Drop these needs
        #[arg(long, requires = "others")]
        remove: bool,
    },
    /// Show parallel layers, the critical path, and what is blocked by what
    Schedule {
        /// As a Mermaid flowchart
        #[arg(long)]
        mermaid: bool,
    },
    /// Reserve a change for this checkout, or for the worker named in `STEPRAIL_WORKER`
    Claim {
        #[arg(add = completions::changes())]
        name: Option<String>,
        /// Take it from another worker
        #[arg(long)]
        takeover: bool,
    },
    /// Give up the claim
    Release {
        #[arg(add = completions::changes())]
        name: Option<String>,
    },
    /// Close a change unfinished; its journal and documents stay
    Abandon {
        #[arg(add = completions::changes())]
        name: Option<String>,
        /// Why, for the record
        #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
        reason: Option<String>,
    },
}

pub fn change(command: Command, session: &Session) -> Result<Output> {
    let workspace = &Session::workspace()?;
    let named = |name: Option<String>| name.or_else(|| session.change.clone());
    let notice = match command {
        Command::List { all } => return Ok(session.show(&Changes::of(workspace, all)?)),
        Command::Schedule { mermaid: false } => return Ok(session.show(&Schedule::of(&index::summaries(workspace)?)?)),
        Command::Schedule { mermaid: true } => {
            let chart = render::mermaid(&Schedule::of(&index::summaries(workspace)?)?);
            Notice::value("mermaid", &chart, &chart)
        }
        Command::Switch { name } => changes::switch(workspace, &name)?,
        Command::Needs { others, remove } => changes::needs(workspace, session.change(), &others, remove)?,
        Command::Claim { name, takeover } => changes::claim(workspace, named(name).as_deref(), takeover)?,
        Command::Release { name } => changes::release(workspace, named(name).as_deref())?,
        Command::Abandon { name, reason } => {
            changes::abandon(workspace, named(name).as_deref(), &reason.unwrap_or_default())?
        }
    };
    Ok(session.show(&notice))
}
