use anyhow::Result;

use super::session::Session;
use crate::{
    base::{code::Code, invocation::Invocation, limits, phrase::say, problem::fail},
    engine::{self, Action, views::decisions::Decisions},
    formats::questions::is_inline,
    front::{render::Output, web::link},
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
        ("result", false) => return session.look(Decisions::of),
        ("result", true) => return session.look(|change| Decisions::awaited(change.workspace, &change.name)),
        (_, true) => {
            let (result, wait) = (Invocation::of("decide").word("result"), Invocation::flagged("wait"));
            return fail(
                Code::Usage,
                say!("`{0}` goes with `{1}`", wait, &result),
                say!("Ask first, then run `{0}`", result.flag("wait")),
            );
        }
        _ => {}
    }
    let json = if is_inline(&input) { input } else { session.read(input.as_ref(), limits::QUESTIONS)? };
    let workspace = &mut session.workspace()?;
    let request = session.request(Action::Decide(json));
    let outcome = engine::perform(workspace, &request)?.into_outcome();
    Ok(session.show(&link::offer(workspace, outcome)))
}
