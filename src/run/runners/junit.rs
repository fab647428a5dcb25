//! `JUnit` XML, which several runners write and any other can.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use roxmltree::{Document, Node};

use super::{Chosen, TestOutcome, TestResult, runner::Remains, test::failed_unless_other};
use crate::base::{files, project::FOLDER};

/// One `<testcase>`.
pub struct XmlCase<'a>(Node<'a, 'a>);

impl<'a> XmlCase<'a> {
    pub fn get(&self, attribute: &str) -> &'a str {
        self.0.attribute(attribute).unwrap_or_default()
    }

    /// The names of the suites around it, outermost first.
    pub fn suites(&self) -> Vec<&'a str> {
        let suites = self.0.ancestors().filter(|node| node.has_tag_name("testsuite"));
        suites.filter_map(|suite| suite.attribute("name")).collect::<Vec<_>>().into_iter().rev().collect()
    }

    fn fault(&self) -> Option<Node<'a, 'a>> {
        ["failure", "error", "skipped"].iter().find_map(|tag| self.0.children().find(|child| child.has_tag_name(*tag)))
    }

    /// An attribute of its `<failure>`, `<error>` or `<skipped>`.
    pub fn said(&self, attribute: &str) -> &'a str {
        self.fault().and_then(|fault| fault.attribute(attribute)).unwrap_or_default()
    }

    pub fn trace(&self) -> &'a str {
        self.fault().and_then(|fault| fault.text()).unwrap_or_default()
    }

    pub fn outcome(&self) -> TestOutcome {
        match self.fault().map(|fault| fault.tag_name().name()) {
            None => TestOutcome::Passed,
            Some("failure") => TestOutcome::Failed,
            Some("error") => TestOutcome::Errored,
            Some(_) => TestOutcome::Skipped,
        }
    }

    pub fn line(&self) -> Option<u32> {
        self.get("line").parse().ok()
    }

    /// As `outcome`, for runners that report any exception as a failure and name its type.
    pub fn typed_outcome(&self) -> TestOutcome {
        Some(self.outcome())
            .filter(|outcome| *outcome != TestOutcome::Failed)
            .unwrap_or_else(|| failed_unless_other(self.said("type")))
    }

    /// The test, with what the case says went wrong.
    pub fn explain(&self, test: TestResult) -> TestResult {
        match self.said("message") {
            _ if test.outcome == TestOutcome::Passed => test,
            "" => test.explained(self.trace(), self.trace()),
            message => test.explained(message, self.trace()),
        }
    }

    pub fn qualified_name(&self) -> String {
        match self.get("classname") {
            "" => self.get("name").to_owned(),
            class => [class, "::", self.get("name")].concat(),
        }
    }
}

/// Every case at any depth. None where the file is absent.
pub fn read(path: &Path, test: impl FnMut(XmlCase) -> TestResult) -> Result<Vec<TestResult>> {
    let Some(bytes) = files::optional(fs::read(path), path)? else { return Ok(Vec::new()) };
    let mut source = encoding_rs::UTF_8.decode(&bytes).0;
    // Runners copy tests' coloured output into their reports, though XML forbids it.
    if source.contains('\x1b') {
        source = anstream::adapter::strip_str(&source).to_string().into();
    }
    let document = Document::parse(&source)?;
    Ok(document.descendants().filter(|node| node.has_tag_name("testcase")).map(XmlCase).map(test).collect())
}

/// The files that match, each with whether this run wrote it.
pub fn reports(remains: &Remains, glob: &str) -> Vec<(PathBuf, bool)> {
    let glob = glob.trim_start_matches("./");
    let named = &glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())];
    let start = if named == glob { glob } else { &named[..named.rfind('/').unwrap_or(0)] };
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || ![".git", FOLDER, "node_modules", ".venv", "classes"].iter().any(|name| entry.file_name() == *name)
    };
    let all = walkdir::WalkDir::new(remains.folder.join(start))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_searched)
        .flatten();
    let matches = |path: &Path| {
        [path.trim_prefix(remains.folder), path].iter().any(|path| fast_glob::glob_match(glob, files::slashed(path)))
    };
    let is_fresh = |path: &Path| path.metadata().and_then(|file| file.modified()).is_ok_and(|at| at > remains.started);
    all.map(walkdir::DirEntry::into_path)
        .filter(|path| matches(path))
        .map(|path| (path.clone(), is_fresh(&path)))
        .collect()
}

/// The reports that a project names itself. One that this run did not write is no evidence.
pub fn read_reports(remains: &Remains, glob: &str) -> Result<Vec<TestResult>> {
    let test = |case: XmlCase| {
        let file = Some(remains.relative(case.get("file"))).filter(|file| !file.is_empty());
        case.explain(TestResult { line: case.line(), ..TestResult::new(case.qualified_name(), file, case.outcome()) })
    };
    let fresh = reports(remains, glob).into_iter().filter(|(_, is_fresh)| *is_fresh);
    fresh.map(|(path, _)| read(&path, test)).collect::<Result<Vec<_>>>().map(|all| all.into_iter().flatten().collect())
}

/// A report of tests on the JVM, which lies three or four folders below its module and names no file.
pub fn read_jvm(remains: &Remains, path: &Path, depth: usize) -> Result<Vec<TestResult>> {
    let module = path.ancestors().nth(depth).unwrap_or(remains.folder);
    let mut sources: HashMap<String, Option<String>> = HashMap::new();
    read(path, |case| {
        let source = || {
            let class = case.get("classname").split('$').next()?.replace('.', "/");
            let candidates =
                [("java", "java"), ("kotlin", "kt"), ("java", "kt"), ("groovy", "groovy"), ("scala", "scala")];
            let file = candidates
                .iter()
                .map(|(folder, suffix)| module.join(format!("src/test/{folder}/{class}.{suffix}")))
                .find(|file| file.exists())?;
            Some(remains.relative(&file.to_string_lossy()))
        };
        let file = sources.entry(case.get("classname").to_owned()).or_insert_with(source).clone();
        case.explain(TestResult::new(case.qualified_name(), file, case.typed_outcome()))
    })
}

/// Each chosen class, with its method where only one is meant.
pub fn jvm_choices<'a>(chosen: &'a Chosen) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let tests = chosen.tests.iter().filter_map(|test| test.id.split_once("::"));
    let files = chosen.files.iter().filter_map(|file| Some((Path::new(file).file_stem()?.to_str()?, None)));
    tests
        .map(|(class, name)| {
            (class, name.split(['(', '[']).next().filter(|name| !name.is_empty() && !name.contains(' ')))
        })
        .chain(files)
}
