//! The commands that hand over to another front end.

use anyhow::Result;

use super::{session::Session, terminal};
use crate::{drive, mcp, notice::Notice, question::Channel, render::Output, web};

#[derive(clap::Args)]
pub struct UiArgs {
    /// The loopback port; by default page.port, or a free one
    #[arg(long)]
    port: Option<u16>,
    /// Only print the link, also on a terminal
    #[arg(long)]
    no_open: bool,
    /// End once nothing is left to answer, or after page.idle seconds without a request
    #[arg(long)]
    until_answered: bool,
}

#[derive(clap::Args)]
pub struct DriveArgs {
    /// Stop, with exit 4, after this many steps
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// The time limit of each agent process; by default drive.timeout
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
}

pub fn ui(args: &UiArgs, session: &Session) -> Result<Output> {
    let announce = |link: &str| {
        terminal::print(&session.show(&Notice::value("link", link, link)));
        if !args.no_open && terminal::channel() == Channel::Terminal {
            open::that_detached(link).ok();
        }
    };
    web::serve(&Session::workspace()?, args.port, args.until_answered, announce).map(|()| Output::default())
}

pub fn drive(args: &DriveArgs, session: &Session) -> Result<Output> {
    let options = drive::Options {
        change: session.change(),
        max_steps: args.max_steps,
        timeout: args.timeout,
        report: &terminal::remark,
    };
    Ok(session.show(&drive::drive(Session::workspace()?, &options)?))
}

pub fn mcp() -> Result<Output> {
    mcp::serve(std::env::current_dir()?).map(|()| Output::default())
}
