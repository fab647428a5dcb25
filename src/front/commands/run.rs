use std::path::PathBuf;

use anyhow::Result;
use clap::ArgGroup;

use super::{completions, session::Session};
use crate::{
    base::{code::Code, problem::has_code},
    engine::{self, Action, Request, views::status::StageView},
    front::render::Output,
    model::Submission,
};

#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("action").args(["done", "skip", "blocked", "status", "reset", "back", "task"])),
    group(ArgGroup::new("reports").args(["done", "skip", "back"])),
    group(ArgGroup::new("finishes").args(["done", "skip", "blocked"])),
    group(ArgGroup::new("text").args(["output", "output_file"]).requires("reports").conflicts_with_all(["blocked", "status", "reset", "task"])),
)]
pub struct Args {
    /// The stage; by default the current one
    #[arg(add = completions::stages())]
    stage: Option<String>,
    /// Check the step's work and, if it holds, go on to the next
    #[arg(long)]
    done: bool,
    /// The step meant, which makes a retry safe
    #[arg(long, value_name = "ID", requires = "finishes", conflicts_with_all = ["status", "reset", "back", "task"])]
    step: Option<String>,
    /// A summary of the work, or the reason for going back
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    output: Option<String>,
    /// Read the summary from a file, or from - for stdin
    #[arg(long, value_name = "PATH")]
    output_file: Option<PathBuf>,
    /// The verdict of a review step
    #[arg(long, requires = "done", conflicts_with_all = ["skip", "blocked", "status", "reset", "back", "task"])]
    verdict: Option<String>,
    /// Why the step needed no edit, or no test can show it; goes on record
    #[arg(long, value_name = "WHY", allow_hyphen_values = true, requires = "done", conflicts_with_all = ["skip", "blocked", "status", "reset", "back", "task"])]
    no_change: Option<String>,
    /// The test of acceptance item N, or an old failing test to take as red; repeatable
    #[arg(long, value_name = "[N=]NAME", allow_hyphen_values = true, requires = "done", conflicts_with_all = ["skip", "blocked", "status", "reset", "back", "task"])]
    test: Vec<String>,
    /// Why old tests were rewritten or lost; the user weighs it
    #[arg(long, value_name = "WHY", allow_hyphen_values = true, requires = "done", conflicts_with_all = ["skip", "blocked", "status", "reset", "back", "task"])]
    tests_changed: Option<String>,
    /// Pass over an optional step
    #[arg(long)]
    skip: bool,
    /// The step cannot be finished: put that to the user
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    blocked: Option<String>,
    /// Draw the stage's progress bar and list its steps
    #[arg(long)]
    status: bool,
    /// Make the stage's steps, and all later ones, pending again
    #[arg(long, requires = "stage")]
    reset: bool,
    /// Reopen this step and all after it
    #[arg(long, value_name = "ID")]
    back: Option<String>,
    /// Do this task next, once those that it needs are done
    #[arg(long, value_name = "ID")]
    task: Option<String>,
}

pub fn run(args: Args, session: &Session) -> Result<Output> {
    if args.status {
        return stage_status(args.stage.as_deref(), session);
    }
    let output = session.text_or_file(args.output, args.output_file.as_deref())?;
    let action = match (args.back, args.blocked, args.task) {
        (Some(step), ..) => Action::Back { step, reason: output.unwrap_or_default() },
        (_, Some(reason), _) => Action::Blocked(reason),
        (.., Some(task)) => Action::Focus(task),
        _ if args.done => Action::Done(Submission {
            output,
            verdict: args.verdict,
            no_change: args.no_change,
            tests: args.test,
            tests_changed: args.tests_changed,
        }),
        _ if args.skip => Action::Skip(output),
        _ if args.reset => Action::Reset,
        _ => Action::Show,
    };
    session.perform(Request { stage: args.stage, step: args.step, action, change: None })
}

/// `--status` also works before any change has started.
fn stage_status(stage: Option<&str>, session: &Session) -> Result<Output> {
    let workspace = session.workspace()?;
    let change = match (workspace.store().open(session.change()), stage) {
        (Err(error), Some(stage)) if has_code(&error, Code::NoChange) => engine::preview(&workspace, stage)?,
        (opened, _) => opened?,
    };
    let named = stage.map(|stage| change.stage_index(stage)).transpose()?;
    Ok(session.show(&StageView::of(&change, change.stage_or_current(named))))
}
