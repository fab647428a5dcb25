use anyhow::Result;

use super::session::Session;
use crate::{
    base::{
        code::Code,
        problem::{fail, has_code},
    },
    engine::{
        Outcome,
        notice::Notice,
        views::{listing::Changes, status::ChangeView},
    },
    front::{
        render::{self, Output},
        terminal,
    },
    store::Workspace,
};

#[derive(clap::Args, Default)]
pub struct Args {
    /// One line, for a shell prompt or a status bar; empty where there is no change
    #[arg(long)]
    line: bool,
    /// Redraw whenever the state changes, until interrupted
    #[arg(long)]
    watch: bool,
}

pub fn status(args: &Args, session: &Session) -> Result<Output> {
    let workspace = if args.line { session.settings()? } else { session.workspace()? };
    if !args.watch {
        return snapshot(args, &workspace, session);
    }
    if session.format.is_json() {
        return fail(
            Code::Usage,
            "`--watch` prints many views, and `--json` only one",
            "Watch .steprail/.runtime/progress.json instead.",
        );
    }
    let mut shown = String::new();
    loop {
        let view = session.settings().and_then(|workspace| snapshot(args, &workspace, session));
        let view = view.unwrap_or_else(|error| session.show(&Outcome::error(error.into())));
        let view = view.stdout + &view.stderr;
        if view != shown && terminal::redraw(&view).is_err() {
            return Ok(Output::default());
        }
        shown = view;
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
}

fn snapshot(args: &Args, workspace: &Workspace, session: &Session) -> Result<Output> {
    let line = |line: String| session.show(&Notice::value("line", &line, line.clone()));
    match workspace.store().open(session.change()) {
        Ok(change) if args.line => Ok(line(render::one_line(&change))),
        Ok(change) => Ok(session.show(&ChangeView::of(&change))),
        Err(error) if args.line && (has_code(&error, Code::NoChange) || has_code(&error, Code::WhichChange)) => {
            Ok(line(String::new()))
        }
        Err(error) if has_code(&error, Code::NoChange) => Ok(session.show(&Changes::of(workspace, false)?)),
        Err(error) => Err(error),
    }
}
