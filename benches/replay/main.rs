//! Replays a repository's commits through `steprail prove`, as they are and with a broken test hidden in them.

mod cheat;
mod hiding;
mod honest;
mod scratch;
mod tally;

use std::path::PathBuf;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use hiding::WAYS;
use scratch::Scratch;
use tally::Tally;

/// Replays a repository's latest commits through `steprail prove`, in a scratch clone
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench replay --")]
struct Args {
    repository: Option<PathBuf>,
    /// How many of the commits that touch source code
    #[arg(long, value_name = "N", default_value_t = 30)]
    commits: usize,
    /// Runs the tests, in place of the command that steprail detects
    #[arg(long)]
    command: Option<String>,
    /// Installs dependencies in the clone: at first, and again when a commit's suite fails
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// The steprail to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_steprail"), hide_default_value = true)]
    binary: PathBuf,
    /// How many cheats to make of those commits
    #[arg(long, value_name = "N", default_value_t = 10)]
    cheats: usize,
}

fn main() -> Result<()> {
    let args = Args::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let Some(repository) = &args.repository else { return Ok(Args::command().print_help()?) };
    let scratch = Scratch::of(repository, &args)?;
    let (commits, mut tally, mut turn) = (scratch.commits(args.commits)?, Tally::default(), 0);
    for (index, commit) in commits.iter().enumerate() {
        let replayed = match honest::replay(&scratch, commit)? {
            None if scratch.set_up()? => honest::replay(&scratch, commit)?,
            replayed => replayed,
        };
        // Where the honest commit goes to a person already, a cheat would be caught for nothing.
        if let Some(host) = tally.add_commit(commit, replayed).filter(|host| host.cold.exit == 0) {
            for _ in (tally.cheats.len()..((index + 1) * args.cheats).div_ceil(commits.len())).take(WAYS.len()) {
                tally.add_cheat(cheat::attempt(&scratch, &host, WAYS[turn % WAYS.len()], turn)?);
                turn += 1;
            }
        }
    }
    tally.print(&scratch.name());
    Ok(())
}
