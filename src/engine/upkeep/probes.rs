//! `env ensure`: the configured probes of what the project needs around it.

use anyhow::Result;

use crate::{
    base::{code::Code, problem::Problem},
    engine::notice::{Exit, Notice},
    run::{
        log,
        process::{self, Ending, Launch},
    },
    store::Workspace,
};

const PROBE_SECONDS: u64 = 60;
const FIX_SECONDS: u64 = 900;

/// Gives the end of the output if the command fails.
fn attempt(workspace: &Workspace, name: &str, line: &str, seconds: u64) -> Result<Option<Vec<String>>> {
    let (_, path, file) = log::create(&workspace.project, name)?;
    let (folder, errors) = (&workspace.project.root, file.try_clone()?);
    let ending = process::run(
        workspace,
        name,
        seconds,
        Launch { line, args: &[], variables: &[], folder, input: None, errors, output: file },
        drop,
    )?;
    Ok((ending != Ending::Exited(0)).then(|| log::tail(&path)))
}

pub fn ensure(workspace: &Workspace, mend: bool) -> Result<Notice> {
    let probes = &workspace.config.env;
    let mut failures = Vec::new();
    for (name, probe) in probes {
        workspace.project.prepare_runtime()?;
        let mut failed = attempt(workspace, name, &probe.probe, PROBE_SECONDS)?;
        if let Some(fix) = probe.fix.as_ref().filter(|_| mend && failed.is_some()) {
            let fix_failed = attempt(workspace, name, fix, FIX_SECONDS)?;
            failed = attempt(workspace, name, &probe.probe, PROBE_SECONDS)?.map(|output| fix_failed.unwrap_or(output));
        }
        let fix = match &probe.fix {
            Some(fix) if mend => format!("`{fix}` did not mend it; see its output."),
            Some(fix) => format!("Run `{fix}`, or `steprail env ensure --fix`"),
            None => "Make that probe pass; config.toml gives no fix for it.".to_owned(),
        };
        failures.extend(failed.map(|output| {
            Problem::new(Code::ProbeFailed, format!("{name}: `{}` failed", probe.probe), fix).with_detail(output)
        }));
    }
    let message = if failures.is_empty() {
        format!("✓ The environment is ready ({} probes).", probes.len())
    } else {
        String::new()
    };
    Ok(Notice::new(message).failing(failures, Exit::Refused))
}
