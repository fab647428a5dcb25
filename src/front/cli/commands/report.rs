use anyhow::Result;

use crate::{
    engine::views::report::Report,
    front::{cli::session::Session, render::Output},
    run::Bench,
};

pub fn report(session: &Session) -> Result<Output> {
    session.look(|change| Report::of(change, &mut Bench::new(change.workspace)))
}
