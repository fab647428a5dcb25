//! Mocha. It takes one reporter only, so a listener of ours is loaded beside the project's.

use std::path::Path;

use anyhow::Result;

use super::{
    Chosen, TestResult, lines,
    runner::{Additions, Remains, RunnerStart, TestRunner},
    test::count_of,
};
use crate::{
    base::{files, text},
    run::log,
};

pub struct Mocha;

impl TestRunner for Mocha {
    fn name(&self) -> &'static str {
        "Mocha"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        ["mocha", "_mocha", "ts-mocha"].contains(&words[0]).then_some(1)
    }

    fn additions(&self, start: &RunnerStart, report: &Path) -> Result<Additions> {
        let listener =
            files::slashed(&lines::install(report, "mocha_listener.cjs", include_str!("mocha_listener.cjs"))?);
        if !start.takes_arguments {
            return Ok(Additions::options("MOCHA_OPTIONS", &format!("--require {}", text::quoted(&listener))));
        }
        let mut additions = Additions::trailing(&[&format!("--require={listener}")]);
        additions.trailing.extend(start.has(&["--bail", "-b"]).then(|| "--no-bail".to_owned()));
        additions.trailing.extend(start.has(&["--watch", "-w"]).then(|| "--no-watch".to_owned()));
        Ok(additions)
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let tests = lines::read(remains)?;
        if !tests.is_empty() {
            return Ok(tests);
        }
        // One file that does not load ends the whole run, with no report.
        let end = log::end(remains.log, 32 << 10)?;
        let Some((_, said)) = end.split_once("Exception during run: ") else { return Ok(tests) };
        let local = said.replace(&format!("{}/", files::slashed(remains.folder)), "");
        let paths = local
            .split(|c: char| c.is_whitespace() || "()'".contains(c))
            .filter_map(|word| word.trim_start_matches("file://").split(':').next());
        let file = paths
            .map(|path| remains.relative(path))
            .find(|file| Path::new(file).is_relative() && !file.contains("node_modules") && remains.has(file));
        Ok(file
            .map(|file| TestResult::unloaded(&file, said).explained(said.lines().next().unwrap_or_default(), ""))
            .into_iter()
            .collect())
    }

    fn select(&self, _: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        Some(chosen.files_and_titles("--grep"))
    }

    fn passes(&self, line: &str) -> Option<i64> {
        count_of(line.strip_prefix(' ')?, " passing (")
    }
}
