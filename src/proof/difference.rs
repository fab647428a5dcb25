//! What differs between the old tree and the new, parted into code and tests, and the trees that cross the two.

use std::{collections::HashSet, path::Path};

use anyhow::Result;
use git2::Oid;

use super::{
    examples,
    findings::Nearness,
    rust_tests::{Parted, is_rust},
};
use crate::{
    base::{code::Code, files, pattern, problem::fail},
    model::Tree,
    run::{
        copy::{Content, TreeCopy},
        runners::TestResult,
        tree::{self, WorkTree},
    },
};

/// What makes a tool start is no part of the code under test.
const TOOLING: [&str; 4] = ["**/.*", "**/*.{config,conf,setup}.*", "**/{setup,noxfile,manage}.py", "**/*.{md,rst,kts}"];

/// Where a runner can be told to leave tests out.
const RUNNER_SETTINGS: &str = "**/{pyproject.toml,setup.cfg,tox.ini,pytest.ini,package.json,{jest,vitest,vite}.config.*,.mocharc*,\
                               bunfig.toml,Cargo.toml,nextest.toml,Makefile,pom.xml,build.gradle*}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    Old,
    New,
}

struct DifferingFile {
    /// In the repository.
    path: String,
    /// By the age of its code, then of its tests.
    versions: [[Option<Content>; 2]; 2],
    /// The text of its tests, old and new, where that differs.
    tests: Option<[String; 2]>,
    has_other_code: bool,
}

pub struct Difference {
    files: Vec<DifferingFile>,
    /// The old tree's uncommitted files that are still as they were.
    shared: Vec<(String, Option<Content>)>,
    prefix: String,
    /// The new tree's source files, less its tests.
    sources: Vec<String>,
}

fn text(content: Option<&Content>) -> String {
    content.map_or_default(|content| String::from_utf8_lossy(&content.bytes).into_owned())
}

/// The first line that has the name as a whole word, and those indented below it. It only ranks tests, so it need
/// not be exact.
fn own_lines<'a>(source: &'a str, name: &str) -> Vec<&'a str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let names_it = |line: &str| {
        line.match_indices(name)
            .any(|(at, _)| !line[..at].ends_with(is_word) && !line[at + name.len()..].starts_with(is_word))
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = source.lines().filter(|line| !line.trim().is_empty()).skip_while(|line| !names_it(line));
    let Some(first) = lines.next() else { return Vec::new() };
    [first].into_iter().chain(lines.take_while(|line| indent(line) > indent(first))).map(str::trim).collect()
}

/// Whether a module above this Rust file declares it, or its folder, for tests alone.
fn is_test_module(path: &str, read: &dyn Fn(&str) -> [Option<Content>; 2]) -> bool {
    let module = path.trim_end_matches(".rs").trim_end_matches("/mod");
    let Some((folder, name)) = module.rsplit_once('/') else { return false };
    let parents = [".rs", "/mod.rs", "/lib.rs", "/main.rs"].map(|end| format!("{folder}{end}"));
    let sources = parents.iter().filter(|parent| *parent != path).flat_map(|parent| read(parent));
    let mut declaring =
        sources.map(|source| text(source.as_ref())).filter(|source| source.contains(&format!("mod {name};")));
    declaring.any(|source| Parted::of(&source).test_modules.iter().any(|module| module == name))
        || is_test_module(folder, read)
}

impl DifferingFile {
    fn of(path: String, [old, new]: [Option<Content>; 2], is_test: bool) -> Self {
        if is_test {
            let tests = Some([text(old.as_ref()), text(new.as_ref())]);
            return Self { path, versions: [[old.clone(), new.clone()], [old, new]], tests, has_other_code: false };
        }
        let sources = [text(old.as_ref()), text(new.as_ref())];
        let has_examples = sources.iter().all(|source| !examples::of(&path, source).is_empty());
        let exchanged = [0, 1].map(|age| {
            if has_examples { examples::crossed(&path, &sources[age], &sources[1 - age]) } else { sources[age].clone() }
        });
        let parted = |source: &String| if is_rust(&path) { Parted::of(source) } else { Parted::all_code(source) };
        let [before, now] = sources.each_ref().map(parted);
        if before.tests() == now.tests() && exchanged == sources {
            return Self {
                path,
                versions: [[old.clone(), old], [new.clone(), new]],
                tests: None,
                has_other_code: true,
            };
        }
        let crossed = |content: &Option<Content>, code: &String, tests: &Parted| {
            content
                .as_ref()
                .map(|content| Content { bytes: parted(code).with_tests_of(tests).into_bytes(), mode: content.mode })
        };
        let (old_code, new_code) = (crossed(&old, &exchanged[0], &now), crossed(&new, &exchanged[1], &before));
        let [old_words, new_words] =
            [&exchanged[0], &sources[1]].map(|source| parted(source).with_tests_of(&Parted::default()));
        let has_other_code = !old_words.split_whitespace().eq(new_words.split_whitespace());
        let tests = [(&before, &sources[0]), (&now, &sources[1])]
            .map(|(parted, source)| parted.tests() + &examples::of(&path, source));
        Self { path, versions: [[old, old_code], [new_code, new]], tests: Some(tests), has_other_code }
    }
}

impl Difference {
    /// Reads the new tree's files from the disk, so that later edits do not bear on it.
    pub fn between(work: &WorkTree, old: &Tree, new: &Tree, tests: &[String]) -> Result<Self> {
        let committed = work.committed(old)?;
        let is_listed = |path: &str| pattern::matches(tests, path.trim_prefix(&work.prefix));
        let in_commit = |path: &str| Content::committed(&committed, path);
        let old_of = |path: &str| match old.dirty.get(path) {
            Some(version) if version.is_empty() => None,
            version => version.and_then(|version| Content::remembered(work, version)).or_else(|| in_commit(path)),
        };
        let both = |path: &str| [old_of(path), Content::on_disk(&work.top.join(path))];
        let mut files = Vec::new();
        for (path, ..) in work.differences(old, new)? {
            let versions = [old_of(&path), Content::on_disk(&work.top.join(&path))];
            if versions[0].is_none() && !old.dirty.contains_key(&path) && committed.lacks(&path) {
                let message = format!("this clone lacks the old content of {path}, and git cannot fetch it");
                return fail(Code::Git, message, "Make its remote reachable, or clone without `--filter`.");
            }
            let is_test = is_listed(&path) || (is_rust(&path) && is_test_module(&path, &both));
            files.push(DifferingFile::of(path, versions, is_test));
        }
        let differing: HashSet<_> = files.iter().map(|file| &file.path).collect();
        let shared = old.dirty.keys().filter(|path| !differing.contains(path));
        let shared = shared.map(|path| (path.clone(), Content::on_disk(&work.top.join(path)))).collect();
        let tooling = TOOLING.map(str::to_owned);
        let present = work.files(new)?.into_iter().filter(|(_, version)| !version.is_empty()).map(|(path, _)| path);
        let sources =
            present.filter(|path| tree::is_authored(path) && !is_listed(path) && !pattern::matches(&tooling, path));
        Ok(Self { files, shared, prefix: work.prefix.clone(), sources: sources.collect() })
    }

    fn in_project<'a>(&self, file: &'a DifferingFile) -> &'a str {
        file.path.trim_prefix(&self.prefix)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| self.in_project(file))
    }

    pub fn test_files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|file| file.tests.is_some()).map(|file| self.in_project(file))
    }

    pub fn has_other_code(&self) -> bool {
        self.files.iter().any(|file| file.has_other_code)
    }

    fn nearness_in(&self, file: &DifferingFile, test: &TestResult) -> Option<Nearness> {
        let [old, new] = file.tests.as_ref()?.each_ref().map(|tests| own_lines(tests, test.written_name()));
        let is_inside = match &test.file {
            Some(own) if !is_rust(&file.path) => own == self.in_project(file),
            _ => !old.is_empty() || !new.is_empty(),
        };
        is_inside.then_some(if old == new { Nearness::InItsFile } else { Nearness::InItsText })
    }

    /// How near the work came to a test. A Rust test's result does not name its file, so it is looked for by name.
    pub fn nearness(&self, test: &TestResult) -> Nearness {
        self.files.iter().filter_map(|file| self.nearness_in(file, test)).max().unwrap_or(Nearness::Elsewhere)
    }

    /// The edits that bear on these tests. Where one's own text is as it was, a helper or a setting may be the cause.
    pub fn patch_for(&self, tests: &[&TestResult]) -> Result<String> {
        let are_all_edited = tests.iter().all(|test| self.nearness(test) == Nearness::InItsText);
        let mut ranked = Vec::new();
        for file in &self.files {
            let whole = || [text(file.versions[0][0].as_ref()), text(file.versions[1][1].as_ref())];
            let rank = match &file.tests {
                Some(_) if tests.iter().any(|test| self.nearness_in(file, test).is_some()) => 0,
                _ if are_all_edited => continue,
                Some([old, _]) if !old.is_empty() => 2,
                None if pattern::matches(&[RUNNER_SETTINGS.to_owned()], &file.path) => 1,
                _ => continue,
            };
            let [old, new] = file.tests.clone().unwrap_or_else(whole);
            ranked.push((rank, tree::unified(&old, &new, self.in_project(file))?));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, patch)| patch).collect())
    }

    fn versions(&self, code: Age, tests: Age) -> impl Iterator<Item = (&str, Option<&Content>)> {
        let own = self.files.iter().map(move |file| (&file.path, &file.versions[code as usize][tests as usize]));
        let shared = self.shared.iter().map(|(path, content)| (path, content));
        shared.chain(own).map(|(path, content)| (path.as_str(), content.as_ref()))
    }

    pub fn tree(&self, copy: &TreeCopy, code: Age, tests: Age) -> Result<Oid> {
        copy.commit(self.versions(code, tests))
    }

    /// The new tree with no source file that any language can read, bar the scripts that `command` names.
    pub fn spoiled(&self, copy: &TreeCopy, command: &str) -> Result<Option<Oid>> {
        let nonsense = Content { bytes: b")]} steprail".to_vec(), mode: tree::version::PLAIN };
        let is_script = |path: &String| {
            command.contains(&files::slashed(Path::new(Path::new(path).file_name().unwrap_or_default())))
        };
        let spoiled: Vec<_> =
            self.sources.iter().filter(|path| !is_script(path)).map(|path| (path.as_str(), Some(&nonsense))).collect();
        (!spoiled.is_empty()).then(|| copy.commit(self.versions(Age::New, Age::New).chain(spoiled))).transpose()
    }
}
