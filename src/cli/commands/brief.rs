use anyhow::Result;

use crate::{cli::session::Session, render::Output, view::reading};

pub fn brief(session: &Session) -> Result<Output> {
    session.look(reading::brief)
}
