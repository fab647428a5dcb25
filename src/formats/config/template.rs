//! The commented config that a new project gets.

use std::path::Path;

use anyhow::Result;

use super::{FILE, detect};
use crate::base::{files, project::Project, syntax};

const TEMPLATE: &str = r#"# "enforce" refuses a step whose checks fail. "advise" only warns, and `audit` then fails.
checks = "enforce"
# "any" lets an agent relay your approval. "direct" takes it only from your terminal or the page.
approvals = "any"
# The language of prompts, skeletons, status views and the page: "en" or "zh".
language = "en"
# Globs that match test files. The default covers tests/, test/, test_*, *_test.*, *.test.*, *.spec.* and snapshots.
# tests = ["tests/**"]

# The only commands that checks run: test, build, lint, typecheck, diagrams, ci, merged, or your own.
# A command is a string, or { run = "...", timeout = SECONDS, expect = "PATTERN", report = "JUNIT-GLOB" }.
# A monorepo lists its suites: test = [{ run = "npm test", folder = "web", paths = ["shared"] }, ...]
# A project with no tests says so: test = false
[commands]
COMMANDS
[git]
# Let steps marked `commit` commit their own files. Never on the default branch, and never a push.
commit = false

# Your own lines for a step's prompt.
# [prompts]
# "build/wave" = "Use the repository pattern."

# Text for the briefs of helper agents.
# [context]
# constraints = "No new threads."
# test_conventions = "One behaviour per test."

# A role's voice and limits, in place of the built-in ones.
# [roles.developer]
# persona = "You are a careful systems programmer."
# guardrails = "Never change a public API."

# What `steprail env ensure` probes, and the command that mends it.
# [env.database]
# probe = "pg_isready"
# fix = "docker compose up -d db"

# The agent that `steprail drive` starts for each step, and its time limit in seconds.
# [drive]
# agent = "claude -p"
# timeout = 1800
# The seconds of its first pause at a rate limit, and a command that is told on stdin how a run ended.
# pause = 30
# notify = "sh tell-me.sh"

# Whether `steprail decide` starts the page, its port (0 picks a free one), and the idle seconds that end it.
# [page]
# start = true
# port = 0
# idle = 1800
"#;

pub fn initial(root: &Path) -> String {
    let lines: Vec<_> =
        detect::commands(root).iter().map(|(name, run)| format!("{name} = {}\n", syntax::json(run))).collect();
    TEMPLATE.replace("COMMANDS", &lines.concat())
}

/// Writes whichever of a new project's files are missing.
pub fn set_up(project: &Project) -> Result<Project> {
    let (project, _lock) = project.create()?;
    if !project.path(FILE).exists() {
        files::save(&project.path(FILE), initial(&project.root).as_bytes())?;
        files::sync_folder(&project.root)?;
    }
    Ok(project)
}
