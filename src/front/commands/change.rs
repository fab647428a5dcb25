use anyhow::Result;
use clap::Subcommand;

use super::{completions, session::Session};
use crate::{
    engine::{
        Action, Request,
        notice::Notice,
        views::{listing::Changes, reading},
    },
    front::render::{self, Output},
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
    /// Give the change another name, and part it from any twin that a merge brought
    Rename {
        /// With one name, the new one; with two, the old and the new
        #[arg(required = true, num_args = 1..=2, value_name = "NAME", add = completions::changes())]
        names: Vec<String>,
    },
    /// Take a change out of the project, so that it is not restored
    Remove {
        #[arg(add = completions::changes())]
        name: String,
    },
}

pub fn change(command: Command, session: &Session) -> Result<Output> {
    let (change, action) = match command {
        Command::List { all } => return Ok(session.show(&Changes::of(&session.workspace()?, all)?)),
        Command::Schedule { mermaid } => return schedule(mermaid, session),
        Command::Needs { others, .. } if others.is_empty() => return session.look(|change| Ok(reading::needs(change))),
        Command::Needs { others, remove: true } => (None, Action::DropNeeds(others)),
        Command::Needs { others, remove: false } => (None, Action::AddNeeds(others)),
        Command::Switch { name } => (Some(name), Action::Switch),
        Command::Claim { name, takeover } => (name, Action::Claim { takeover }),
        Command::Rename { mut names } => {
            let new = names.pop().unwrap_or_default();
            (names.pop(), Action::Rename(new))
        }
        Command::Remove { name } => (Some(name), Action::Remove),
        Command::Release { name } => (name, Action::Release),
        Command::Abandon { name, reason } => (name, Action::Abandon(reason.unwrap_or_default())),
    };
    session.perform(Request { change, ..action.into() })
}

fn schedule(mermaid: bool, session: &Session) -> Result<Output> {
    let schedule = Schedule::of(&index::summaries(&session.workspace()?)?)?;
    if !mermaid {
        return Ok(session.show(&schedule));
    }
    let chart = render::mermaid(&schedule);
    Ok(session.show(&Notice::value("mermaid", &chart, &chart)))
}
