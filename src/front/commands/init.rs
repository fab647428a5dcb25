use std::path::PathBuf;

use anyhow::{Context, Result};

use super::session::Session;
use crate::front::{
    hosts::install::{self, Choices, InitOptions},
    render::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// claude, codex, cursor, gemini, opencode or copilot; by default those detected
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',')]
    hosts: Vec<String>,
    /// Also register hooks: resume on start, a nudge on stop, and a guard before edits
    #[arg(long)]
    hooks: bool,
    /// Also register the MCP server
    #[arg(long)]
    mcp: bool,
    /// en or zh
    #[arg(long)]
    language: Option<String>,
    /// Write a Claude Code plugin and marketplace into DIR instead
    #[arg(long, value_name = "DIR", conflicts_with = "hosts")]
    plugin: Option<PathBuf>,
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace generated files that were edited
    #[arg(long)]
    force: bool,
    /// Remove all that init generated; settings and changes stay
    #[arg(long, conflicts_with_all = ["hosts", "hooks", "mcp", "language"])]
    uninstall: bool,
}

pub fn init(
    Args { hosts, hooks, mcp, language, plugin, dry_run, force, uninstall }: Args,
    session: &Session,
) -> Result<Output> {
    let plugin = plugin.map(std::path::absolute).transpose()?;
    let options = InitOptions {
        choices: Choices { hosts, hooks, mcp, installed_in: None },
        language,
        plugin,
        dry_run,
        force,
        uninstall,
    };
    let folder = std::env::current_dir().context("cannot read the working directory")?;
    Ok(session.show(&install::init(&folder, &options)?))
}
