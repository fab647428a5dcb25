//! A Python project's commands, in the environment that it uses.

use std::path::Path;

use toml::Value;

use super::root::{Commands, Root};
use crate::base::{files, text};

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements.txt", "requirements-dev.txt"];

struct Python<'a> {
    root: &'a Root<'a>,
    pyproject: Value,
}

impl Python<'_> {
    fn at(&self, path: &str) -> Option<&Value> {
        path.split('.').try_fold(&self.pyproject, |value, key| value.get(key))
    }

    fn lists(requirements: Option<&Value>, tool: &str) -> bool {
        let mut all = requirements.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        all.any(|requirement| requirement.starts_with(tool))
    }

    /// What `uv run` must be told in order to install the tool. `None` where the project does not list it.
    fn uv_option(&self, tool: &str) -> Option<String> {
        let listing = |table| {
            let mut lists = self.at(table)?.as_table()?.iter();
            lists.find(|(_, requirements)| Self::lists(Some(requirements), tool)).map(|(name, _)| text::quoted(name))
        };
        if ["project.dependencies", "dependency-groups.dev", "tool.uv.dev-dependencies"]
            .iter()
            .any(|list| Self::lists(self.at(list), tool))
        {
            return Some(String::new());
        }
        let group = listing("dependency-groups").map(|group| format!("--group {group} "));
        group.or_else(|| Some(format!("--extra {} ", listing("project.optional-dependencies")?)))
    }

    /// The interpreter that has the tool.
    fn interpreter(&self, tool: &str) -> String {
        let inside = if cfg!(windows) { "Scripts\\python.exe" } else { "bin/python" };
        let environments = [".venv", "venv"].map(|folder| format!("{folder}{}{inside}", std::path::MAIN_SEPARATOR));
        match environments.into_iter().find(|python| self.root.has(python)) {
            _ if self.root.shares("uv.lock") || self.at("tool.uv").is_some() => {
                format!("uv run {}python", self.uv_option(tool).unwrap_or_default())
            }
            _ if self.root.has("poetry.lock") || self.at("tool.poetry").is_some() => "poetry run python".to_owned(),
            Some(python) => python,
            None => if cfg!(windows) { "python" } else { "python3" }.to_owned(),
        }
    }

    /// A tool that the project has settings for. One that only a commit hook installs could not run, and is left out.
    fn checker(&self, tool: &str, settings: &[&str], arguments: &str) -> Option<String> {
        let is_set_up = self.at(&format!("tool.{tool}")).is_some()
            || settings.iter().any(|file| self.root.has(file))
            || self.root.text("setup.cfg").contains(&format!("[{tool}]"));
        let is_listed = self.uv_option(tool).is_some()
            || ["requirements.txt", "requirements-dev.txt", "poetry.lock"]
                .iter()
                .any(|file| self.root.text(file).contains(tool))
            || [".venv", "venv"].iter().any(|folder| self.root.has(&format!("{folder}/bin/{tool}")));
        let program = if is_listed {
            Some(format!("{} -m {tool}", self.interpreter(tool)))
        } else {
            files::is_on_path(tool).then(|| tool.to_owned())
        };
        program.filter(|_| is_set_up).map(|program| program + arguments)
    }

    fn test(&self) -> Option<String> {
        let root = self.root;
        let in_folder = |folder: &'static str| {
            let names = files::names_in(&root.0.join(folder)).unwrap_or_default().into_iter();
            let modules = names.filter(|name| Path::new(name).extension().is_some_and(|extension| extension == "py"));
            modules
                .filter(|name| name.starts_with("test") || name.ends_with("_test.py"))
                .map(move |name| (folder, name))
        };
        let tests: Vec<_> = ["tests", "test", "."].into_iter().flat_map(in_folder).take(20).collect();
        let names_pytest = MANIFESTS.iter().any(|file| root.text(file).contains("pytest"))
            || ["pytest.ini", "conftest.py", "tests/conftest.py"].iter().any(|file| root.has(file));
        let is_unittest = |(folder, name): &(&str, String)| root.text(&format!("{folder}/{name}")).contains("TestCase");
        let arguments = match tests.first() {
            _ if names_pytest => "-m pytest".to_owned(),
            _ if root.text("manage.py").to_lowercase().contains("django") => "manage.py test".to_owned(),
            Some((folder, _)) if tests.iter().all(is_unittest) => {
                let is_found_unaided = *folder == "." || root.has(&format!("{folder}/__init__.py"));
                if is_found_unaided { "-m unittest".to_owned() } else { format!("-m unittest discover -s {folder}") }
            }
            None if !MANIFESTS.iter().any(|file| root.has(file)) => return None,
            _ => "-m pytest".to_owned(),
        };
        Some(format!("{} {arguments}", self.interpreter("pytest")))
    }
}

pub fn commands(root: &Root) -> Option<Commands> {
    let python = Python { root, pyproject: Value::Table(root.text("pyproject.toml").parse().unwrap_or_default()) };
    let names_files = python.at("tool.mypy.files").or(python.at("tool.mypy.packages")).is_some()
        || root.text("mypy.ini").contains("\nfiles");
    let all = [
        ("test", Some(python.test()?)),
        ("lint", python.checker("ruff", &["ruff.toml", ".ruff.toml"], " check --no-fix")),
        ("typecheck", python.checker("mypy", &["mypy.ini", ".mypy.ini"], if names_files { "" } else { " ." })),
    ];
    Some(all.into_iter().filter_map(|(name, run)| Some((name, run?))).collect())
}
