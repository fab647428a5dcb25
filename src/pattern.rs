//! Globs and regular expressions from settings and stage files.

use anyhow::Result;
use globset::{GlobBuilder, GlobSet};
use regex::bytes::{Regex, RegexBuilder};

use crate::problem::fail;

/// As in `.gitignore`, `*` stays within one folder and `**` crosses them.
pub fn globs(patterns: &[String]) -> Result<GlobSet> {
    let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
    let set = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
    set.or_else(|error| fail("bad-pattern", error.to_string(), "Correct the glob."))
}

/// `^` and `$` match at each line.
pub fn regex(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).build().or_else(|error| {
        let cause = error.to_string().lines().last().unwrap_or_default().to_owned();
        fail("bad-pattern", format!("`{pattern}` is no regular expression ({cause})"), "Correct the pattern.")
    })
}
