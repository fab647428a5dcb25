use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use super::session::Session;
use crate::{
    engine::import,
    render::Output,
    upkeep::{doctor, probes},
};

#[derive(Subcommand)]
pub enum EnvCommand {
    /// Run the probes under [env] in config.toml
    Ensure {
        /// Run the fix of each probe that fails
        #[arg(long)]
        fix: bool,
    },
}

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Repair what can be repaired, keeping a copy of each damaged file
    #[arg(long)]
    fix: bool,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// sillyspec's progress.json, or its project's folder; by default this project
    path: Option<PathBuf>,
}

pub fn env(EnvCommand::Ensure { fix }: &EnvCommand, session: &Session) -> Result<Output> {
    Ok(session.show(&probes::ensure(&Session::settings()?, *fix)?))
}

pub fn doctor(args: &DoctorArgs, session: &Session) -> Result<Output> {
    let mut notice = doctor::examine(&Session::project()?, args.fix)?;
    if let Ok(workspace) = Session::settings() {
        notice.warnings.extend(crate::hosts::install::outdated(&workspace)?);
    }
    Ok(session.show(&notice))
}

pub fn import(args: &ImportArgs, session: &Session) -> Result<Output> {
    let path = args.path.as_ref().map(std::path::absolute).transpose()?;
    Ok(session.show(&import::import(&mut Session::settings()?, path.as_deref(), session.change())?))
}
