use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use super::session::Session;
use crate::{
    base::cores,
    engine::{
        prove::leaving_no_trace,
        upkeep::{spec, spec_merge},
        views::spec::SpecView,
    },
    front::render::{Output, WholeSpec},
};

#[derive(Subcommand)]
pub enum Command {
    /// List each requirement as proved, failing, untested or manual, by the last test run
    List,
    /// Print a capability or a requirement, with each scenario's tests
    Show { name: String },
    /// Run the tests, and fail if one that backs a scenario fails, is skipped or is gone
    Check,
    /// Tie a scenario to passing tests, in place of any that it had
    Link {
        /// Its name, or REQUIREMENT/SCENARIO, or CAPABILITY/REQUIREMENT/SCENARIO
        scenario: String,
        /// A test's id, or any part that picks out one
        #[arg(value_name = "TEST", required_unless_present = "manual")]
        tests: Vec<String>,
        /// No test can decide it
        #[arg(long, conflicts_with = "tests")]
        manual: bool,
    },
    /// Merge a change's deltas into a folder of specs; needs no project
    Merge {
        #[arg(value_name = "CHANGE_FOLDER")]
        source: PathBuf,
        /// The folder that holds CAPABILITY/spec.md
        #[arg(long, value_name = "SPECS_FOLDER")]
        into: PathBuf,
        /// The specs that the deltas were written against; by default, the change's base/ folder
        #[arg(long, value_name = "SPECS_FOLDER")]
        base: Option<PathBuf>,
    },
}

pub fn spec(command: Command, session: &Session) -> Result<Output> {
    let workspace = || leaving_no_trace(session.settings()?);
    Ok(match command {
        Command::List => {
            let view = SpecView::of(&workspace()?);
            let output = session.show(&view);
            cores::discard(view);
            output
        }
        Command::Show { name } => session.show(&WholeSpec(SpecView::of(&workspace()?).narrowed_to(&name)?)),
        Command::Check => session.show(&spec::check(&workspace()?)?),
        Command::Link { scenario, tests, .. } => session.show(&spec::link(&workspace()?, &scenario, &tests)?),
        Command::Merge { source, into, base } => session.show(&spec_merge::merge(&source, &into, base.as_deref())?),
    })
}
