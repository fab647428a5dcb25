//! `drive`: changes run unattended, with a fresh agent process for each step.

mod agent;
mod all;
mod course;
mod driver;
mod jobs;
mod notify;
mod orders;
mod pace;
mod post;
pub mod reply;

use anyhow::Result;

use self::orders::Orders;
pub use self::{driver::Watcher, orders::DriveOptions};
use crate::{base::problem::Problem, engine::Outcome, store::Workspace};

pub enum Driven<'a> {
    /// The current one, unless it is named.
    Change(Option<&'a str>),
    All,
}

pub fn drive(workspace: &Workspace, driven: &Driven, options: &DriveOptions, watcher: &dyn Watcher) -> Result<Outcome> {
    let name = match driven {
        Driven::Change(name) => Some(workspace.store().open(*name)?.name),
        Driven::All => None,
    };
    let orders = Orders::new(&workspace.config, options)?;
    let outcome = match &name {
        Some(name) => course::drive(workspace.reopened()?, name, &orders, watcher),
        None => all::drive(workspace, &orders, watcher),
    };
    let outcome = outcome.map_err(Problem::from);
    notify::tell(workspace, &orders, name.as_deref(), outcome.as_ref(), watcher);
    Ok(outcome?)
}
