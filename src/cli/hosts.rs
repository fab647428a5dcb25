use std::path::PathBuf;

use anyhow::Result;

use super::session::{self, Session};
use crate::{
    engine::Outcome,
    hosts::{
        hook,
        install::{self, Choices, Options},
    },
    limits,
    notice::Exit,
    render::Output,
};

#[derive(clap::Args)]
pub struct InitArgs {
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

#[derive(clap::Args)]
pub struct HookArgs {
    /// The host whose formats to use
    host: String,
    /// start, stop or edit
    moment: String,
}

pub fn init(
    InitArgs { hosts, hooks, mcp, language, plugin, dry_run, force, uninstall }: InitArgs,
    session: &Session,
) -> Result<Output> {
    let plugin = plugin.map(std::path::absolute).transpose()?;
    let options = Options { choices: Choices { hosts, hooks, mcp }, language, plugin, dry_run, force, uninstall };
    Ok(session.show(&install::init(Session::settings()?, &options)?))
}

/// Always exits with 0, since hosts read other codes as "refuse the tool" or "keep going".
pub fn hook(HookArgs { host, moment }: &HookArgs) -> Output {
    let input = session::read("-".as_ref(), limits::DOCUMENT).unwrap_or_default();
    match hook::reply(host, moment, &input, &std::env::current_dir().unwrap_or_default()) {
        Ok(stdout) => Output { stdout, ..Output::default() },
        Err(error) => Output { exit: Exit::Success, ..Output::of(&Outcome::error(error.into()), false) },
    }
}
