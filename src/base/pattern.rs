//! Globs and regular expressions from settings and stage files.

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};

use super::code::Code;
use crate::base::problem::fail;

/// `*` stays within one folder and `**` crosses them. Nothing is compiled, so a hook can afford it.
pub fn matches(globs: &[String], path: &str) -> bool {
    globs.iter().any(|glob| fast_glob::glob_match(glob, path))
}

pub fn validate_globs(globs: &[String]) -> Result<()> {
    match globs.iter().find_map(|glob| Some((glob, fast_glob::validate(glob).err()?))) {
        Some((glob, error)) => fail(Code::BadPattern, format!("`{glob}` is no valid glob: {error}"), "Correct it."),
        None => Ok(()),
    }
}

/// `^` and `$` match at each line.
pub fn regex(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).build().or_else(|error| {
        let cause = error.to_string().lines().last().unwrap_or_default().to_owned();
        fail(Code::BadPattern, format!("`{pattern}` is no regular expression ({cause})"), "Correct the pattern.")
    })
}
