//! `prove`: comparing a branch's tests with its base, in a project that need know nothing of steprail.

use anyhow::Result;

use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail},
    formats::config::{self, Command, Purpose, detect},
    proof::{self, Proof},
    run::copy,
    store::Workspace,
};

/// Where the project has no runtime files yet, none are put there.
pub fn prove(mut workspace: Workspace, base: Option<&str>, command: Option<&str>) -> Result<Proof> {
    if !workspace.project.runtime("").is_dir() {
        workspace.project = workspace.project.kept_in(copy::shelf(&workspace.project)?.join("runtime"));
    }
    let configured = || workspace.config.command_for(Purpose::Tests).map(|(_, suites)| suites.to_vec());
    let detected = || {
        let mut all =
            detect::commands(&workspace.project.root).into_iter().filter(|_| !workspace.config.has_no_tests());
        all.find(|(name, _)| *name == config::TEST).map(|(_, run)| vec![Command::plain(&run)])
    };
    let Some(suites) = command.map(|run| vec![Command::plain(run)]).or_else(configured).or_else(detected) else {
        let fix = say!("Name it: `{0}`", Invocation::of("prove").flag("command").blank("command"));
        return fail(Code::NoCommand, "no command that runs this project's tests is set, and none was detected", fix);
    };
    proof::prove(&workspace, config::TEST, &suites, command.is_some(), base)
}
