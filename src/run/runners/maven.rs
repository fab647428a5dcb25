//! Maven, whose Surefire writes reports unasked. Those of an earlier run stay where nothing replaces them.

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    Chosen, TestResult, junit,
    runner::{Remains, RunnerStart, TestRunner, owned},
    test::number,
};
use crate::run::log;

pub struct Maven;

/// The files that `javac` names in its errors, through Maven (`File.java:[3,5] …`) or Gradle (`File.java:3: error: …`).
pub fn unbuilt(remains: &Remains) -> Result<Vec<TestResult>> {
    let mut errors = IndexMap::new();
    log::each_line(remains.log, |line| {
        let error = line.strip_prefix("[ERROR] ").or(Some(line.trim_start()).filter(|line| line.contains(": error: ")));
        if let Some((path, rest)) = error.and_then(|error| error.split_once(".java:")) {
            let (file, said) = (remains.relative(&format!("{path}.java")), rest.split_once(' ').unwrap_or_default().1);
            let test = TestResult { line: number(rest.trim_start_matches('[')), ..TestResult::unloaded(&file, said) };
            errors.entry(file).or_insert(test);
        }
    })?;
    Ok(errors.into_iter().filter(|(file, _)| remains.has(file)).map(|(_, test)| test).collect())
}

impl TestRunner for Maven {
    fn name(&self) -> &'static str {
        "Maven"
    }

    fn is_started_by(&self, words: &[&str]) -> Option<usize> {
        ["mvn", "mvnw", "mvnd"].contains(&words[0]).then_some(1)
    }

    fn read(&self, remains: &Remains) -> Result<Vec<TestResult>> {
        let mut tests = unbuilt(remains)?;
        for (path, _) in junit::reports(remains, "**/target/{surefire,failsafe}-reports/TEST-*.xml")
            .iter()
            .filter(|(_, is_fresh)| *is_fresh)
        {
            tests.extend(junit::read_jvm(remains, path, 3)?);
        }
        Ok(tests)
    }

    fn select(&self, _: &RunnerStart, chosen: &Chosen) -> Option<Vec<String>> {
        let names = junit::jvm_choices(chosen)
            .map(|(class, method)| method.map_or_else(|| class.to_owned(), |method| format!("{class}#{method}")));
        let tests = format!("-Dtest={}", names.collect::<Vec<_>>().join(","));
        // A module that has none of them must not end the build.
        Some(owned(&[&tests, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]))
    }

    fn passes(&self, line: &str) -> Option<i64> {
        let after = |word| Some(i64::from(number(line.split_once(word)?.1)?));
        let has_begun = ["--- maven-surefire", "--- surefire", "No tests to run", "Tests are skipped"]
            .iter()
            .any(|start| line.strip_prefix("[INFO] ").is_some_and(|line| line.starts_with(start)));
        if has_begun { Some(0) } else { Some(after("Tests run: ")? - after(", Skipped: ")?) }
    }
}
