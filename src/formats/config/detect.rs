//! Guessing a new project's commands from the files at its root.

use std::path::Path;

use crate::base::{files, limits};

type Commands = Vec<(&'static str, String)>;

/// The commands of the first kind of project that the root matches.
pub fn commands(root: &Path) -> Commands {
    let kinds: [fn(&Root) -> Option<Commands>; 6] = [cargo, go, maven, gradle, node, python];
    kinds.iter().find_map(|kind| kind(&Root(root))).unwrap_or_default()
}

struct Root<'a>(&'a Path);

impl Root<'_> {
    fn has(&self, file: &str) -> bool {
        self.0.join(file).exists()
    }

    fn text(&self, file: &str) -> String {
        files::read(&self.0.join(file), limits::DOCUMENT).ok().flatten().unwrap_or_default()
    }

    /// The project's own wrapper script where it has one, else the installed program.
    fn launcher(&self, wrapper: &str, program: &str) -> String {
        let prefix = if cfg!(windows) { "" } else { "./" };
        if self.has(wrapper) { format!("{prefix}{wrapper}") } else { program.to_owned() }
    }
}

fn cargo(root: &Root) -> Option<Commands> {
    let scope = if root.text("Cargo.toml").contains("[workspace]") { " --workspace" } else { "" };
    root.has("Cargo.toml")
        .then(|| vec![("test", format!("cargo test{scope}")), ("build", format!("cargo build{scope}"))])
}

fn go(root: &Root) -> Option<Commands> {
    // Only `-v` tells a skipped test from one that passed.
    root.has("go.mod").then(|| vec![("test", "go test -v ./...".into()), ("build", "go build ./...".into())])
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

fn node(root: &Root) -> Option<Commands> {
    let manifest: serde_json::Value = serde_json::from_str(&root.text("package.json")).ok()?;
    let declared = manifest["packageManager"].as_str().unwrap_or_default();
    let locks = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")];
    let manager = locks.iter().find(|(name, lock)| declared.starts_with(name) || root.has(lock));
    let manager = manager.map_or("npm", |(name, _)| name);
    // `npm init` writes a test script that only fails.
    let has = |name: &&str| manifest["scripts"][name].as_str().is_some_and(|run| !run.contains("no test specified"));
    let run = |name| (name, format!("{manager} {}{name}", if name == "test" { "" } else { "run " }));
    has(&"test").then(|| ["test", "lint", "typecheck"].into_iter().filter(has).map(run).collect())
}

fn python(root: &Root) -> Option<Commands> {
    let in_folder = |folder: &'static str| {
        let names = files::names_in(&root.0.join(folder)).unwrap_or_default().into_iter();
        let modules = names.filter(|name| Path::new(name).extension().is_some_and(|extension| extension == "py"));
        modules.filter(|name| name.starts_with("test") || name.ends_with("_test.py")).map(move |name| (folder, name))
    };
    let tests: Vec<_> = ["tests", "test", "."].into_iter().flat_map(in_folder).take(20).collect();
    let manifests = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements.txt", "requirements-dev.txt"];
    let names_pytest = manifests.iter().any(|file| root.text(file).contains("pytest"))
        || ["pytest.ini", "conftest.py", "tests/conftest.py"].iter().any(|file| root.has(file));
    if tests.is_empty() && !names_pytest && !manifests.iter().any(|file| root.has(file)) {
        return None;
    }
    let python = match () {
        () if root.has("uv.lock") => "uv run python",
        () if root.has("poetry.lock") => "poetry run python",
        () if cfg!(windows) => "python",
        () => "python3",
    };
    let is_unittest = |(folder, name): &(&str, String)| root.text(&format!("{folder}/{name}")).contains("TestCase");
    let run = match tests.first() {
        Some((folder, _)) if !names_pytest && tests.iter().all(is_unittest) => {
            let found_unaided = *folder == "." || root.has(&format!("{folder}/__init__.py"));
            format!(
                "{python} -m unittest{}",
                if found_unaided { String::new() } else { format!(" discover -s {folder}") }
            )
        }
        _ => format!("{python} -m pytest"),
    };
    Some(vec![("test", run)])
}
