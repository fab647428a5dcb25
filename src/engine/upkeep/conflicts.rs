//! Conflict markers in a change's plan: naming them, and settling those that are only of ticks.

use std::fs;

use anyhow::Result;

use super::examination::{Examination, keep_copy};
use crate::{
    base::{files, limits, project::Project, text},
    formats::{markdown::conflict, plan},
};

pub fn examine(project: &Project, change: &str, found: &mut Examination) -> Result<()> {
    for file in plan::FILES {
        let path = project.change_folder(change).join(file);
        // A plan that cannot be read is for the step that needs it to report.
        let Ok(Some(source)) = files::read(&path, limits::DOCUMENT) else { continue };
        let (mut conflicts, shown) = (conflict::find(&source), project.shown(&path));
        if found.may_repair && conflicts.iter().any(conflict::Conflict::is_of_ticks) {
            let (settled, copy) =
                (conflict::settled(&source, &conflicts), keep_copy(project, &path, &format!("{change}.{file}"))?);
            files::save(&path, &text::encoded_like(&fs::read(&path)?, &settled))?;
            found.repairs.push(format!("✓ Kept the ticks of both sides in {shown}. The damaged file is {copy}"));
            conflicts = conflict::find(&settled);
        }
        found.failures.extend(conflicts.iter().take(10).map(|conflict| conflict.problem(&shown)));
    }
    Ok(())
}
