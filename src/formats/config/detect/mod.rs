//! Guessing a new project's commands from the files at its root.

mod node;
mod python;
mod root;

use std::{path::Path, process::Command};

pub use self::root::nearest;
use self::root::{Commands, Root};
use crate::base::files;

/// The files that make a folder a package, and the endings of such files.
const MANIFESTS: [&str; 14] = [
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "package.json",
    "deno.json",
    "pyproject.toml",
    "setup.py",
    "Gemfile",
    "composer.json",
    "mix.exs",
    "pubspec.yaml",
    "Package.swift",
];
const MANIFEST_ENDINGS: [&str; 3] = [".csproj", ".fsproj", ".gemspec"];

pub fn is_package(folder: &Path) -> bool {
    let is_manifest =
        |name: &String| MANIFESTS.contains(&name.as_str()) || MANIFEST_ENDINGS.iter().any(|end| name.ends_with(end));
    files::names_in(folder).unwrap_or_default().iter().any(is_manifest)
}

/// The commands of the first kind of project that the root matches.
pub fn commands(root: &Path) -> Commands {
    let kinds: [fn(&Root) -> Option<Commands>; 7] = [cargo, go, maven, gradle, node::commands, python::commands, make];
    kinds.iter().find_map(|kind| kind(&Root(root))).unwrap_or_default()
}

fn cargo(root: &Root) -> Option<Commands> {
    let scope = if root.text("Cargo.toml").contains("[workspace]") { " --workspace" } else { "" };
    let commands = || {
        let has_clippy = Command::new("cargo")
            .args(["clippy", "--version"])
            .current_dir(root.0)
            .output()
            .is_ok_and(|said| said.status.success());
        let lint = has_clippy.then(|| ("lint", format!("cargo clippy{scope}")));
        [("test", format!("cargo test{scope}")), ("build", format!("cargo build{scope}"))]
            .into_iter()
            .chain(lint)
            .collect()
    };
    root.has("Cargo.toml").then(commands)
}

fn go(root: &Root) -> Option<Commands> {
    let commands = [("test", "go test ./..."), ("build", "go build ./..."), ("lint", "go vet ./...")];
    root.has("go.mod").then(|| commands.map(|(name, run)| (name, run.to_owned())).into())
}

fn maven(root: &Root) -> Option<Commands> {
    let maven = root.launcher("mvnw", "mvn");
    root.has("pom.xml").then(|| vec![("test", format!("{maven} -B test")), ("build", format!("{maven} -B compile"))])
}

fn gradle(root: &Root) -> Option<Commands> {
    let gradle = root.launcher("gradlew", "gradle");
    let builds = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
    let commands = || vec![("test", format!("{gradle} test")), ("build", format!("{gradle} classes"))];
    builds.iter().any(|file| root.has(file)).then(commands)
}

fn make(root: &Root) -> Option<Commands> {
    let rules = ["GNUmakefile", "makefile", "Makefile"].map(|file| root.text(file)).join("\n");
    let has = |target: &&str| {
        let mut heads =
            rules.lines().filter(|line| !line.starts_with(['\t', '#'])).filter_map(|line| line.split_once(':'));
        heads.any(|(names, rest)| {
            !rest.starts_with('=') && !names.contains('=') && names.split_whitespace().any(|name| name == *target)
        })
    };
    has(&"test").then(|| {
        ["test", "lint", "typecheck"].into_iter().filter(has).map(|name| (name, format!("make {name}"))).collect()
    })
}
