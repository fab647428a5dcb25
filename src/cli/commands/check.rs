use anyhow::Result;

use crate::{
    cli::session::Session,
    engine::{Action, Request},
    render::Output,
};

pub fn check(session: &Session) -> Result<Output> {
    session.transition(Request { action: Action::Check, ..Request::default() })
}
