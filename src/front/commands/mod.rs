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
    #[command(subcommand)]
    Scenario(scenario::Command),
    /// Read or replace the change's working notes
    #[command(subcommand)]
    Memory(memory::Command),
    /// List or read the project's knowledge documents
    #[command(subcommand)]
    Knowledge(knowledge::Command),
    /// Show the waves and tasks of a plan
    Tasks(tasks::Args),
    /// Prove a change in CI: replay its journal and run its closing commands
    Audit(audit::Args),
    /// Print a Markdown account of the change, for a pull request
    Report,
    /// Print the change's history
    Log(log::Args),
    /// List, switch, order, claim or abandon changes
    #[command(subcommand)]
    Change(change::Command),
    /// Show progress, or complete a stage whose checks all hold
    #[command(subcommand)]
    Progress(progress::Command),
    /// Run a change unattended, with a fresh agent process for each step
    Drive(drive::Args),
    /// Read or change settings
    #[command(subcommand)]
    Config(config::Command),
    /// See and customise the workflows
    #[command(subcommand)]
    Stages(stages::Command),
    /// Probe what the project needs around it
    #[command(subcommand)]
    Env(env::Command),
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
        Command::Prove(args) => prove::prove(&args, session),
        Command::Check => check::check(session),
        Command::Test(args) => test::test(&args, session),
        Command::Job => job::job(),
        Command::Brief => brief::brief(session),
        Command::Decide(args) => decide::decide(args, session),
        Command::Note(args) => note::note(args, session),
        Command::Scenario(command) => scenario::scenario(command, session),
        Command::Memory(command) => memory::memory(command, session),
        Command::Knowledge(command) => knowledge::knowledge(command, session),
        Command::Tasks(args) => tasks::tasks(args, session),
        Command::Log(args) => log::log(&args, session),
        Command::Report => report::report(session),
        Command::Change(command) => change::change(command, session),
        Command::Progress(command) => progress::progress(command, session),
        Command::Config(command) => config::config(command, session),
        Command::Stages(command) => stages::stages(command, session),
        Command::Env(command) => env::env(&command, session),
        Command::Doctor(args) => doctor::doctor(&args, session),
        Command::Import(args) => import::import(&args, session),
        Command::Init(args) => init::init(args, session),
        Command::Hook(args) => Ok(hook::hook(&args, session)),
        Command::Ui(args) => ui::ui(&args, session),
        Command::Drive(args) => drive::drive(&args, session),

        Command::Completions(args) => completions::completions(&args, session),
    }
}
