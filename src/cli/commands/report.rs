use anyhow::Result;

use crate::{cli::session::Session, command::Bench, render::Output, view::report::Report};

pub fn report(session: &Session) -> Result<Output> {
    session.look(|change| Report::of(change, &mut Bench::new(change.workspace)))
}
