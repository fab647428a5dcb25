//! Changing the marks in boxes, and no other byte.

use super::{Checkbox, lines};

/// The text with every box open.
pub fn without_ticks(source: &str) -> String {
    let boxes: Vec<_> = lines(source).filter_map(|(_, line)| line.checkbox).collect();
    with_marks(source, boxes.iter().collect(), " ")
}

pub fn with_marks(source: &str, mut boxes: Vec<&Checkbox>, mark: &str) -> String {
    boxes.sort_by_key(|checkbox| checkbox.mark.start);
    let mut marked = String::with_capacity(source.len());
    let mut copied = 0;
    for checkbox in boxes {
        marked.push_str(&source[copied..checkbox.mark.start]);
        marked.push_str(mark);
        copied = checkbox.mark.end;
    }
    marked + &source[copied..]
}
