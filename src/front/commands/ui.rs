use anyhow::Result;

use super::session::Session;
use crate::{
    engine::notice::Notice,
    front::{render::Output, terminal, web},
    model::Channel,
};

#[derive(clap::Args)]
pub struct Args {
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

pub fn ui(args: &Args, session: &Session) -> Result<Output> {
    let announce = |link: &str| {
        terminal::print(&session.show(&Notice::value("link", link, link)));
        if !args.no_open && session.caller.channel() == Channel::Terminal {
            open::that_detached(link).ok();
        }
    };
    web::serve(&session.workspace()?, args.port, args.until_answered, announce).map(|()| Output::default())
}
