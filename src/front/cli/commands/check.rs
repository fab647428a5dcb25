use anyhow::Result;

use crate::{
    engine::{Action, Request},
    front::{cli::session::Session, render::Output},
};

pub fn check(session: &Session) -> Result<Output> {
    session.transition(Request { action: Action::Check, ..Request::default() })
}
