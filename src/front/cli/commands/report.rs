use anyhow::Result;

use crate::{
    engine::views::report::Report,
    front::{cli::session::Session, render::Output},
    run::Checkout,
};

pub fn report(session: &Session) -> Result<Output> {
    session.look(|change| Report::of(change, &mut Checkout::new(change.workspace)))
}
