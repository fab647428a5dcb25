use anyhow::Result;

use super::session::Session;
use crate::{engine::views::report::Report, front::render::Output, run::Checkout};

pub fn report(session: &Session) -> Result<Output> {
    session.look(|change| Report::of(change, &mut Checkout::new(change.workspace)))
}
