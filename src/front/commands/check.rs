use anyhow::Result;

use super::session::Session;
use crate::{engine::Action, front::render::Output};

pub fn check(session: &Session) -> Result<Output> {
    session.perform(Action::Check)
}
