//! Ticking boxes, and no other byte.

use std::{fs, path::Path};

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::{Plan, Task};
use crate::{
    base::files,
    formats::markdown::{self, Checkbox},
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
    let (encoding, mark_length) = Encoding::for_bom(&saved).unwrap_or((UTF_8, 0));
    let mut bytes = saved[..mark_length].to_vec();
    if encoding == UTF_8 {
        bytes.extend(ticked.bytes());
    } else {
        let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(ticked.encode_utf16().flat_map(order));
    }
    files::save(path, &bytes)
}

/// The text that `plan` was read from, with the finished tasks ticked.
pub fn with_ticks(source: &str, plan: &Plan, finished: impl Fn(&Task) -> bool) -> String {
    let boxes = plan.tasks.iter().filter(|task| finished(task)).flat_map(|task| &task.boxes);
    with_marks(source, boxes.filter(|checkbox| !checkbox.ticked).collect(), 'x')
}

/// The text with every box open.
pub fn without_ticks(source: &str) -> String {
    let boxes: Vec<_> = markdown::lines(source).filter_map(|(_, line)| line.checkbox).collect();
    with_marks(source, boxes.iter().collect(), ' ')
}

fn with_marks(source: &str, mut boxes: Vec<&Checkbox>, mark: char) -> String {
    boxes.sort_by_key(|checkbox| checkbox.mark.start);
    let mut marked = String::with_capacity(source.len());
    let mut copied = 0;
    for checkbox in boxes {
        marked.push_str(&source[copied..checkbox.mark.start]);
        marked.push(mark);
        copied = checkbox.mark.end;
    }
    marked + &source[copied..]
}
