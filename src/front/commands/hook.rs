use super::session::Session;
use crate::{
    base::limits,
    engine::{Outcome, notice::Exit},
    front::{
        hosts::hook,
        render::{Format, Output},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// The host whose formats to use
    host: String,
    /// start, stop or edit
    moment: String,
}

/// Always exits with 0, since hosts read other codes as "refuse the tool" or "keep going".
pub fn hook(Args { host, moment }: &Args, session: &Session) -> Output {
    let input = session.read("-".as_ref(), limits::DOCUMENT).unwrap_or_default();
    match hook::reply(host, moment, &input, &std::env::current_dir().unwrap_or_default()) {
        Ok(stdout) => Output { stdout, ..Output::default() },
        Err(error) => Output { exit: Exit::Success, ..Output::of(&Outcome::error(error.into()), Format::SHELL) },
    }
}
