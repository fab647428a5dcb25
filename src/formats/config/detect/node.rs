//! A JavaScript project's commands: its scripts, or else the tools that it depends on.

use serde_json::Value;

use super::root::{Commands, Root, nearest};
use crate::base::files;

/// Each package manager, the files that show it, and how it starts an installed tool.
const MANAGERS: [(&str, &[&str], &str); 4] = [
    ("bun", &["bun.lock", "bun.lockb", "bunfig.toml"], "bun x"),
    ("pnpm", &["pnpm-lock.yaml", "pnpm-workspace.yaml"], "pnpm exec"),
    ("yarn", &["yarn.lock"], "yarn"),
    ("npm", &["package-lock.json"], "npx --no-install"),
];

pub fn commands(root: &Root) -> Option<Commands> {
    let manifest: Value = serde_json::from_str(&root.text("package.json")).ok()?;
    let declared = manifest["packageManager"].as_str().unwrap_or_default();
    let distance = |(name, files, _): &(&str, &[&str], &str)| {
        let found = files.iter().filter_map(|file| nearest(root.0, file)).map(|path| path.components().count());
        found.chain(declared.starts_with(name).then_some(0)).min()
    };
    let used = MANAGERS.iter().filter(|manager| distance(manager).is_some()).min_by_key(|manager| distance(manager));
    let (manager, _, start) = used.or(MANAGERS.last())?;
    let script = |names: &[&str]| {
        // `npm init` writes a test script that only fails.
        let name = names
            .iter()
            .find(|name| manifest["scripts"][name].as_str().is_some_and(|run| !run.contains("no test specified")))?;
        Some(if *name == "test" && *manager != "bun" {
            format!("{manager} test")
        } else {
            format!("{manager} run {name}")
        })
    };
    let names = files::names_in(root.0).unwrap_or_default();
    let tool = |package: &str, settings: &[&str], line: &str| {
        let is_installed = ["dependencies", "devDependencies"].iter().any(|kind| manifest[kind][package].is_string());
        let is_set_up =
            settings.is_empty() || names.iter().any(|name| settings.iter().any(|start| name.starts_with(start)));
        (is_installed && is_set_up).then(|| format!("{start} {line}"))
    };
    let runner = || {
        [("vitest", "vitest run"), ("jest", "jest"), ("mocha", "mocha")]
            .iter()
            .find_map(|(package, line)| tool(package, &[], line))
    };
    let test = script(&["test"]).or_else(runner).or_else(|| (*manager == "bun").then(|| "bun test".to_owned()))?;
    let lint = script(&["lint"]).or_else(|| tool("eslint", &["eslint.config.", ".eslintrc"], "eslint ."));
    let types = script(&["typecheck", "type-check"]).or_else(|| tool("typescript", &["tsconfig.json"], "tsc --noEmit"));
    Some(
        [("test", Some(test)), ("lint", lint), ("typecheck", types)]
            .into_iter()
            .filter_map(|(name, run)| Some((name, run?)))
            .collect(),
    )
}
