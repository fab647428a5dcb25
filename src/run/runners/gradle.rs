//! Gradle, which writes reports unasked, and leaves them as they are where it finds a task up to date.

use std::path::Path;

use anyhow::Result;

use super::{
    Chosen, TestResult, junit, maven,
    runner::{Additions, Remains, RunnerStart, TestRunner},
};
use crate::run::log;

pub struct Gradle;

/// From `> Task :app:test UP-TO-DATE`: the folder of its reports, and what became of it.
fn task(line: &str) -> Option<(String, &str)> {
    let line = line.strip_prefix("> Task ")?;
    let (path, state) = line.split_once(' ').unwrap_or((line, ""));
    let (project, name) = path.rsplit_once(':').filter(|(_, name)| *name == "test" || name.ends_with("Test"))?;
    Some((format!("{}/build/test-results/{name}/", project.replace(':', "/")), state))
}

impl TestRunner for Gradle {
    fn name(&self) -> &'static str {
        "Gradle"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        ["gradle", "gradlew"].contains(&words[0]).then_some(1)
    }

    fn additions(&self, start: &RunnerStart, _: &Path) -> Result<Additions> {
        Ok(Additions { never_ends: start.has(&["--continuous", "-t"]), ..Additions::default() })
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let (mut tests, mut kept) = (maven::unbuilt(remains)?, Vec::new());
        log::each_line(remains.log, |line| {
            kept.extend(
                task(line).filter(|(_, state)| ["UP-TO-DATE", "FROM-CACHE"].contains(state)).map(|(folder, _)| folder),
            );
        })?;
        for (path, is_fresh) in junit::reports(remains, "**/build/test-results/*/TEST-*.xml") {
            let inside = format!("/{}", remains.relative(&path.to_string_lossy()));
            if is_fresh || kept.iter().any(|folder| inside.starts_with(folder)) {
                tests.extend(junit::read_jvm(remains, &path, 4)?);
            }
        }
        Ok(tests)
    }

    fn select(&self, start: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        let names = junit::jvm_choices(chosen)
            .map(|(class, method)| method.map_or_else(|| class.to_owned(), |method| format!("{class}.{method}")));
        // The option belongs to the task before it.
        let last_task = start.words.iter().rfind(|word| !word.starts_with('-'))?;
        last_task.ends_with("test").then(|| names.flat_map(|name| ["--tests".to_owned(), name]).collect())
    }

    fn passes(&self, line: &str) -> Option<i64> {
        task(line).map(|(_, state)| (!["NO-SOURCE", "SKIPPED"].contains(&state)).into())
    }
}
