//! The reports that our own reporters for Node and Mocha write: a line of JSON for each test.

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::Deserialize;

use super::{TestOutcome, TestResult, runner::Remains, test::failed_unless_other};
use crate::base::files;

#[derive(Deserialize)]
struct Reported {
    file: String,
    line: Option<u32>,
    /// None where the file itself failed.
    titles: Vec<String>,
    outcome: TestOutcome,
    #[serde(default)]
    kind: String,
    #[serde(default)]
    message: String,
    #[serde(default)]
    trace: String,
}

/// Puts a reporter into the report's folder, where it writes a file for each process.
pub fn install(report: &Path, name: &str, source: &str) -> Result<PathBuf> {
    let path = report.join(name);
    files::replace(&path, source.as_bytes()).map(|()| path)
}

pub fn read(remains: &Remains) -> Result<Vec<TestResult>> {
    let mut tests = Vec::new();
    for name in files::names_in(remains.report)?.iter().filter(|name| name.starts_with("results")) {
        let source = BufReader::new(File::open(remains.report.join(name))?);
        for reported in serde_json::Deserializer::from_reader(source).into_iter() {
            let Reported { file, line, titles, outcome, kind, message, trace } = reported?;
            let (file, outcome) = (
                remains.relative(&file),
                if outcome == TestOutcome::Failed { failed_unless_other(&kind) } else { outcome },
            );
            let test = if titles.is_empty() {
                TestResult::new(file.clone(), Some(file), outcome)
            } else {
                TestResult::titled(&file, &titles, outcome)
            };
            tests.push(TestResult { line, ..test }.explained(&message, &trace));
        }
    }
    Ok(tests)
}
