//! Ticking the boxes of finished tasks.

use std::{fs, path::Path};

use anyhow::Result;

use super::{Plan, Task};
use crate::{
    base::{files, text},
    formats::markdown::with_marks,
};

/// Ticks the finished tasks in the file as it is now, which may differ from when the step began.
pub fn tick(path: &Path, finished: impl Fn(&Task) -> bool) -> Result<()> {
    let (saved, file) = (fs::read(path)?, files::label(path));
    let source = files::decode(&saved, &file)?;
    let Ok(plan) = Plan::parse(&source, &file) else { return Ok(()) };
    let ticked = with_ticks(&source, &plan, finished);
    if ticked == source {
        return Ok(());
    }
    files::save(path, &text::encoded_like(&saved, &ticked))
}

/// The text that `plan` was read from, with the finished tasks ticked.
pub fn with_ticks(source: &str, plan: &Plan, finished: impl Fn(&Task) -> bool) -> String {
    let boxes = plan.tasks.iter().filter(|task| finished(task)).flat_map(|task| &task.boxes);
    with_marks(
        source,
        boxes.filter(|checkbox| !checkbox.ticked).collect(),
        if plan.mark.is_empty() { "x" } else { plan.mark },
    )
}
