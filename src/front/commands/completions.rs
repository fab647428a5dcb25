//! Shell completion. The script asks the binary each time, so it knows this project's stages and changes.

use anyhow::{Context, Result};
use clap_complete::{ArgValueCandidates, CompletionCandidate, env::Shells};

use super::session::{self, Session};
use crate::{
    base::name,
    engine::notice::Notice,
    front::render::Output,
    store::{Workspace, index},
};

pub const VARIABLE: &str = "STEPRAIL_COMPLETE";

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = ["bash", "zsh", "fish", "powershell"])]
    shell: String,
}

pub fn completions(Args { shell }: &Args, session: &Session) -> Result<Output> {
    let mut script = Vec::new();
    Shells::builtins().completer(shell).context("no such shell")?.write_registration(
        VARIABLE,
        "steprail",
        "steprail",
        "steprail",
        &mut script,
    )?;
    let script = String::from_utf8(script)?;
    Ok(session.show(&Notice::value("script", &script, &script)))
}

fn candidates(names: fn(&Workspace) -> Result<Vec<String>>) -> ArgValueCandidates {
    ArgValueCandidates::new(move || {
        let names =
            session::project().and_then(Workspace::of).and_then(|workspace| names(&workspace)).unwrap_or_default();
        names.into_iter().filter(|name| name::is_valid(name)).map(CompletionCandidate::new).collect()
    })
}

pub fn stages() -> ArgValueCandidates {
    candidates(|workspace| workspace.library.names())
}

pub fn flows() -> ArgValueCandidates {
    candidates(|workspace| Ok(workspace.library.flows()?.into_keys().collect()))
}

pub fn changes() -> ArgValueCandidates {
    candidates(|workspace| Ok(index::summaries(workspace)?.into_iter().map(|change| change.name).collect()))
}
