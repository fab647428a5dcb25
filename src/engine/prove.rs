//! `prove`: comparing a branch's tests with its base, in a project that need know nothing of steprail.

use anyhow::Result;

use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail},
    formats::config::{self, Command, Purpose, detect},
    proof::{self, BranchProof, base::Base},
    run::{Checkout, Reuse, copy},
    store::Workspace,
};

/// Where the project has no runtime files yet, none are put there.
pub fn leaving_no_trace(mut workspace: Workspace) -> Result<Workspace> {
    if !workspace.project.runtime("").is_dir() {
        workspace.project = workspace.project.kept_in(copy::shelf(&workspace.project)?.join("runtime"));
    }
    Ok(workspace)
}

/// The suites that are set, or else the one that is detected.
pub(super) fn suites(workspace: &Workspace) -> Option<Vec<Command>> {
    let detected = || {
        let mut all =
            detect::commands(&workspace.project.root).into_iter().filter(|_| !workspace.config.has_no_tests());
        all.find(|(name, _)| *name == config::TEST).map(|(_, run)| vec![Command::plain(&run)])
    };
    workspace.config.command_for(Purpose::Tests).map(|(_, suites)| suites.to_vec()).or_else(detected)
}

pub fn prove(workspace: Workspace, base: Option<&str>, command: Option<&str>) -> Result<BranchProof> {
    let workspace = &leaving_no_trace(workspace)?;
    let Some(suites) = command.map(|run| vec![Command::plain(run)]).or_else(|| suites(workspace)) else {
        let fix = say!("Name it: `{0}`", Invocation::of("prove").flag("command").blank("command"));
        return fail(Code::NoCommand, "no command that runs this project's tests is set, and none was detected", fix);
    };
    let checkout = &mut Checkout::new(workspace);
    let base = Base::of(checkout.tree()?.0, base)?;
    proof::prove(workspace, checkout, (&suites, command.is_some()), base, Reuse::Pass)
}
