//! Damaged lines in a change's journal, and segments that cannot apply.

use anyhow::Result;

use super::examination::{Examination, keep_copy};
use crate::{
    base::{code::Code, files, phrase::say, problem::Problem, project::Project},
    store::journal::{self, lines, segment},
};

pub fn examine(project: &Project, change: &str, found: &mut Examination) -> Result<()> {
    let folder = project.change_folder(change);
    for path in segment::all(&folder).unwrap_or_default().into_iter().map(|segment| folder.join(segment.file)) {
        match lines::read(&path, |_, _| ()).map_err(Problem::from) {
            Err(problem) if found.may_repair && problem.code == Code::BadJournal => {
                let (kept, dropped) = lines::salvage(&path)?;
                let copy =
                    keep_copy(project, &path, &format!("{change}.{}", path.file_name().unwrap_or_default().display()))?;
                files::save(&path, &kept)?;
                found.repairs.push(format!(
                    "✓ Kept every event of {change}, and took out {dropped} other line(s). The damaged file is {copy}"
                ));
            }
            Err(problem) => found.failures.push(problem),
            Ok(_) => {}
        }
    }
    for segment in journal::replay(&folder, |_, _, _| ()).unwrap_or_default().dormant.into_iter().take(3) {
        let file = project.shown(&folder.join(segment.file));
        found.warnings.push(say!("{0} follows events that this branch lacks, so its own do not apply here", file));
    }
    Ok(())
}
