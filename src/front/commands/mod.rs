//! Each command is its arguments and one function, in a file of its name. The CLI and MCP both run these.

mod answer;
mod audit;
mod brief;
mod change;
mod check;
pub mod completions;
mod config;
mod decide;
mod doctor;
mod drive;
mod env;
mod github;
mod hook;
mod import;
mod init;
mod job;
mod knowledge;
mod log;
mod memory;
mod note;
mod progress;
mod prove;
mod report;
mod run;
mod scenario;
pub mod session;
mod spec;
mod stages;
mod start;
mod status;
mod tasks;
mod test;
mod ui;

use anyhow::Result;
use clap::Subcommand;

use self::session::Session;
use crate::front::render::Output;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Set the project up for your agent hosts
    Init(init::Args),
    /// Begin a change and print its first step
    Start(start::Args),
    /// Print the current step, or report on it; with no stage, resume
    Run(run::Args),
    /// Show the stages, what was proved and what waits
    Status(status::Args),
    /// Compare each test with the branch's base: what shows the work, and what it broke or lost
    Prove(prove::Args),
    /// Answer an open question
    Answer(answer::Args),
    /// Serve a live page of progress, evidence and decisions
    Ui(ui::Args),
    /// Evaluate the current step's checks without advancing
    Check,
    /// Run the tests, or some of them, and give each one's result
    Test(test::Args),
    /// Print the current step as a prompt for a fresh helper agent
    Brief,
    /// Put questions to the user, or get their answers
    Decide(decide::Args),
    /// Record a note in the journal
    Note(note::Args),
    /// Add, list, run or waive acceptance scenarios
    Scenario(Nested<scenario::Command>),
    /// Read or replace the change's working notes
    Memory(Nested<memory::Command>),
    /// List or read the project's knowledge documents
    Knowledge(Nested<knowledge::Command>),
    /// Show the waves and tasks of a plan
    Tasks(tasks::Args),
    /// Prove a change in CI: replay its journal and run its closing commands
    Audit(audit::Args),
    /// Audit or prove a pull request in GitHub Actions, with annotations and a summary
    Github(github::Args),
    /// List, check or link the living spec's requirements, or merge deltas
    Spec(Nested<spec::Command>),
    /// Print a Markdown account of the change, for a pull request
    Report,
    /// Print the change's history
    Log(log::Args),
    /// List, switch, order, claim or abandon changes
    Change(Nested<change::Command>),
    /// Show progress, or complete a stage whose checks all hold
    Progress(Nested<progress::Command>),
    /// Run a change unattended, with a fresh agent process for each step
    Drive(drive::Args),
    /// Read or change settings
    Config(Nested<config::Command>),
    /// See and customise the workflows
    Stages(Nested<stages::Command>),
    /// Probe what the project needs around it
    Env(Nested<env::Command>),
    /// Find damaged or outdated files, and repair them
    Doctor(doctor::Args),
    /// Bring over a change from sillyspec
    Import(import::Args),
    /// Print the script that completes commands, stages and changes
    Completions(completions::Args),

    /// Answer an agent host's hook; `init --hooks` registers it
    #[command(hide = true)]
    Hook(hook::Args),
    /// Run one command for another call of steprail, and outlive that call
    #[command(hide = true)]
    Job,
    /// Delete the worktrees that `drive` is done with, and outlive it
    #[command(hide = true)]
    Sweep,
}

// As arguments, a command's own subcommands are built only when it is the one called.
#[derive(clap::Args)]
pub struct Nested<T: Subcommand> {
    #[command(subcommand)]
    command: T,
}

/// Each group's title in the help, and the command that opens it.
pub const GROUPS: [(&str, &str); 4] =
    [("Everyday", "init"), ("Within a step", "check"), ("Supervising", "audit"), ("Set-up", "config")];

pub fn dispatch(command: Command, session: &Session) -> Result<Output> {
    match command {
        Command::Start(args) => start::start(args, session),
        Command::Run(args) => run::run(args, session),
        Command::Status(args) => status::status(&args, session),
        Command::Answer(args) => answer::answer(args, session),
        Command::Audit(args) => audit::audit(&args, session),
        Command::Github(args) => github::github(&args, session),
        Command::Prove(args) => prove::prove(&args, session),
        Command::Check => check::check(session),
        Command::Test(args) => test::test(&args, session),
        Command::Job => job::job(),
        Command::Sweep => drive::sweep(),
        Command::Brief => brief::brief(session),
        Command::Decide(args) => decide::decide(args, session),
        Command::Note(args) => note::note(args, session),
        Command::Scenario(Nested { command }) => scenario::scenario(command, session),
        Command::Memory(Nested { command }) => memory::memory(command, session),
        Command::Knowledge(Nested { command }) => knowledge::knowledge(command, session),
        Command::Spec(Nested { command }) => spec::spec(command, session),
        Command::Tasks(args) => tasks::tasks(args, session),
        Command::Log(args) => log::log(&args, session),
        Command::Report => report::report(session),
        Command::Change(Nested { command }) => change::change(command, session),
        Command::Progress(Nested { command }) => progress::progress(command, session),
        Command::Config(Nested { command }) => config::config(command, session),
        Command::Stages(Nested { command }) => stages::stages(command, session),
        Command::Env(Nested { command }) => env::env(&command, session),
        Command::Doctor(args) => doctor::doctor(&args, session),
        Command::Import(args) => import::import(&args, session),
        Command::Init(args) => init::init(args, session),
        Command::Hook(args) => Ok(hook::hook(&args, session)),
        Command::Ui(args) => ui::ui(&args, session),
        Command::Drive(args) => drive::drive(&args, session),

        Command::Completions(args) => completions::completions(&args, session),
    }
}
