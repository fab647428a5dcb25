use anyhow::Result;

use crate::{
    base::{code::Code, limits, problem::fail},
    engine,
    engine::{Action, Request, views::decisions::Decisions},
    formats::questions::is_inline,
    front::{
        cli::{session, session::Session},
        render::Output,
        web::link,
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// The questions as JSON, a file that holds them, or - for stdin; or `result` for the answers
    #[arg(value_name = "JSON|FILE|-|result")]
    input: String,
    /// With `result`: return once every question is answered
    #[arg(long)]
    wait: bool,
}

pub fn decide(Args { input, wait }: Args, session: &Session) -> Result<Output> {
    match (input.as_str(), wait) {
        ("result", false) => return session.look(|change| Ok(Decisions::of(change))),
        ("result", true) => return session.look(|change| Decisions::awaited(change.workspace, &change.name)),
        (_, true) => {
            return fail(
                Code::Usage,
                "`--wait` goes with `decide result`",
                "Ask first, then run `steprail decide result --wait`",
            );
        }
        _ => {}
    }
    let json = if is_inline(&input) { input } else { session::read(input.as_ref(), limits::QUESTIONS)? };
    let workspace = &mut Session::workspace()?;
    let request = Request { change: session.change.clone(), action: Action::Decide(json), ..Request::default() };
    let outcome = engine::transition(workspace, &request)?;
    Ok(session.show(&link::offer(workspace, outcome)))
}
