//! The test that the agent names with `--test`.

use crate::{
    base::{
        code::Code,
        problem::{self, Problem},
        text,
        words::tell,
    },
    proof::naming::{self, Miss},
    run::runners::TestResult,
};

pub fn pick<'a>(tests: &'a [TestResult], name: &str) -> Result<Vec<&'a TestResult>, Problem> {
    naming::pick(tests, name.trim()).map_err(|miss| {
        let name = text::line(name, 120);
        let (message, fix) = match miss {
            Miss::Unknown(nearest) => (tell!(no_such_test, name), tell!(nearest, text::listed(&nearest, 5))),
            Miss::Ambiguous(all) => (tell!(ambiguous_test, name, all.len()), tell!(name_one, text::listed(&all, 8))),
        };
        Problem::new(Code::UnknownTest, message, fix)
    })
}

/// Every name that missed in one refusal, so that they cost one attempt together.
pub fn all_of(misses: Vec<Problem>) -> Result<(), Problem> {
    let mut misses = problem::distinct(misses).into_iter();
    let Some(first) = misses.next() else { return Ok(()) };
    Err(first.with_detail(misses.map(|miss| format!("{}. {}", miss.message, miss.fix)).collect()))
}
