//! The variables that make tools run the copy's code, and leave the user's installs and build output alone.

use std::{env, fs, path::Path, process::Command};

use anyhow::Result;
use indexmap::IndexSet;

use crate::{base::pattern, run::tree::WorkTree, store::Workspace};

const PYTHON_MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const SAMPLES: &str = "**/{test,tests,example,examples,fixtures,testdata,templates}/**";

/// `built` is where build output is to go.
pub fn of(original: &Workspace, work: &WorkTree, top: &Path, built: &Path) -> Result<Vec<(String, String)>> {
    let target = built.to_string_lossy().into_owned();
    let mut variables = vec![
        // With a shared folder, the user's next `cargo test` would run the copy's binary.
        ("CARGO_TARGET_DIR", target.clone()),
        ("CARGO_BUILD_BUILD_DIR", target),
        // `uv run` would point the user's environment at the copy.
        ("UV_NO_SYNC", "1".to_owned()),
        // Bytecode is checked by size and second, which two versions of a file can share here.
        ("PYTHONDONTWRITEBYTECODE", "1".to_owned()),
    ];
    variables.extend(python_path(original, work, top)?.map(|path| ("PYTHONPATH", path)));
    variables.extend(poetry_environment(&work.top.join(&work.prefix)).map(|path| ("VIRTUAL_ENV", path)));
    Ok(variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

/// Poetry names an environment after its project's path, and would make an empty one for the copy.
fn poetry_environment(root: &Path) -> Option<String> {
    let is_poetrys = root.join("poetry.lock").exists()
        || fs::read_to_string(root.join("pyproject.toml")).is_ok_and(|manifest| manifest.contains("[tool.poetry"));
    let ask = || Command::new("poetry").args(["env", "info", "--path"]).current_dir(root).output().ok();
    let said = is_poetrys.then(ask).flatten().filter(|said| said.status.success())?;
    Some(String::from_utf8_lossy(&said.stdout).trim().to_owned())
}

/// An editable install imports the real checkout, unless the copy's packages come first.
fn python_path(original: &Workspace, work: &WorkTree, top: &Path) -> Result<Option<String>> {
    let moved = |folder: &Path| work.in_copy(top, folder);
    let own = original.variables.iter().find(|(name, _)| name == "PYTHONPATH").map(|(_, value)| value.into());
    let given = own.or_else(|| env::var_os("PYTHONPATH")).unwrap_or_default();
    let mut folders: IndexSet<_> =
        env::split_paths(&given).filter(|_| !given.is_empty()).map(|folder| moved(&folder)).collect();
    for (path, _) in work.files(&work.last_commit())? {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        if PYTHON_MANIFESTS.contains(&name) && !pattern::matches(&[SAMPLES.to_owned()], &path) {
            let (folder, source) = (work.top.join(folder), work.top.join(folder).join("src"));
            let holds_packages = source.is_dir() && !source.join("__init__.py").exists();
            folders.insert(moved(if holds_packages { &source } else { &folder }));
        }
    }
    Ok((!folders.is_empty()).then_some(env::join_paths(&folders)?.to_string_lossy().into_owned()))
}
