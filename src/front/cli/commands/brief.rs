use anyhow::Result;

use crate::{
    engine::views::reading,
    front::{cli::session::Session, render::Output},
};

pub fn brief(session: &Session) -> Result<Output> {
    session.look(reading::brief)
}
