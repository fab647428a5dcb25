//! What is stored to know a file again: a digest of its text, and for Markdown one of its meaning, after a colon.
//! Format 1 stored only the first, so its imprints hold for the very same text.

use std::path::Path;

use super::meaning;
use crate::base::text::digest;

pub fn is_markdown(file: &str) -> bool {
    Path::new(file)
        .extension()
        .is_some_and(|suffix| ["md", "markdown"].iter().any(|known| suffix.eq_ignore_ascii_case(known)))
}

pub fn of(file: &str, text: &str) -> String {
    if is_markdown(file) { format!("{}:{}", digest(text), digest(meaning::of(text))) } else { digest(text) }
}

/// The part that a formatter leaves as it is.
pub fn lasting(imprint: &str) -> &str {
    imprint.split_once(':').map_or(imprint, |(_, meaning)| meaning)
}

/// A text that is unchanged is not parsed.
pub fn fits(imprint: &str, text: &str) -> bool {
    match imprint.split_once(':') {
        Some((exact, lasting)) => exact == digest(text) || lasting == digest(meaning::of(text)),
        None => imprint == digest(text),
    }
}

pub fn have_one_meaning(one: &str, other: &str) -> bool {
    meaning::of(one) == meaning::of(other)
}
