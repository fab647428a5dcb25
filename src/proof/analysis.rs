//! Whether a linter's or type checker's failure is one that the old tree had too.

use anyhow::Result;

use super::{
    lab::{Lab, Venue},
    memo,
    trees::Trees,
};
use crate::{
    base::project::Project,
    formats::config::Command,
    model::Tree,
    run::{Checkout, Ran, Reuse, RunResult, log},
    store::Workspace,
};

/// For each of these files, how many lines of the output point into it, as `path:12` or `path(12` does.
fn complaints(project: &Project, ran: &Ran, paths: &[&str]) -> Result<Vec<usize>> {
    let is_place =
        |rest: &str| rest.strip_prefix([':', '(']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let mut counts = vec![0; paths.len()];
    log::each_line(&log::path(project, &ran.run), |line| {
        for (count, path) in counts.iter_mut().zip(paths) {
            *count += usize::from(line.split(path).skip(1).any(is_place));
        }
    })?;
    Ok(counts)
}

/// What `is_old` gave for this run, with nothing run.
pub fn recalled(workspace: &Workspace, old: &Tree, ran: &Ran) -> Option<bool> {
    memo::of(workspace, Some(old), [ran].into_iter()).value
}

/// It failed there with the same exit code, and has no more to say about any file that the work touched.
pub fn is_old(
    workspace: &Workspace,
    (name, command): (&str, &Command),
    checkout: &mut Checkout,
    old: &Tree,
    ran: &Ran,
) -> Result<bool> {
    let trees = Trees::of(workspace, checkout.scan()?, old, &[])?;
    let prefix = command.prefix();
    let paths = trees.difference.paths().filter(|path| command.depends_on(path));
    let paths: Vec<_> = paths.map(|path| path.trim_prefix(&prefix)).collect();
    let is_old = paths.is_empty() || {
        let (copy, old_tree) = trees.copy()?;
        let lab = Lab { workspace, name, command: command.clone(), args: &[], lone_test: None };
        let before = lab.run(Venue::Copy(copy, old_tree), None, Reuse::PassOrFailure)?.ran;
        let (then, now) =
            (complaints(&copy.workspace.project, &before, &paths), complaints(&workspace.project, ran, &paths)?);
        let is_no_worse = then.is_ok_and(|then| then.iter().zip(now).all(|(then, now)| now <= *then));
        before.result == RunResult::Failed && before.run.exit == ran.run.exit && is_no_worse
    };
    memo::keep(workspace, memo::of(workspace, Some(old), [ran].into_iter()), is_old);
    Ok(is_old)
}
