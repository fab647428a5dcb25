//! A project's settings: `.steprail/config.toml`.

mod command;
pub mod detect;
pub mod edit;
mod template;

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    command::*,
    template::{initial, set_up},
};
use crate::base::{files, limits, problem::Problem, project::Project, syntax, words::Language};

pub const FILE: &str = "config.toml";

const TEST_FILES: [&str; 13] = [
    "**/tests/**",
    "**/test/**",
    "**/__tests__/**",
    "spec/**",
    "**/test_*",
    "**/*_test.*",
    "**/*.test.*",
    "**/*.spec.*",
    "**/conftest.py",
    "**/tests.py",
    "**/test.{js,cjs,mjs,ts}",
    "**/{testdata,__snapshots__,__mocks__,__fixtures__}/**",
    "**/*.snap",
];

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub checks: Enforcement,
    pub approvals: Approvals,
    pub language: Language,
    pub tests: Vec<String>,
    pub commands: BTreeMap<String, Setting>,
    pub git: Git,
    pub prompts: BTreeMap<String, String>,
    pub context: Guidance,
    pub roles: BTreeMap<String, Role>,
    pub env: BTreeMap<String, Probe>,
    pub drive: Drive,
    pub page: Page,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            checks: Enforcement::Enforce,
            approvals: Approvals::Any,
            language: Language::En,
            tests: TEST_FILES.map(str::to_owned).to_vec(),
            commands: BTreeMap::new(),
            git: Git::default(),
            prompts: BTreeMap::new(),
            context: Guidance::default(),
            roles: BTreeMap::new(),
            env: BTreeMap::new(),
            drive: Drive::default(),
            page: Page::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Enforcement {
    Enforce,
    Advise,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Approvals {
    Any,
    Direct,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Git {
    pub commit: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guidance {
    pub constraints: String,
    pub test_conventions: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    pub persona: Option<String>,
    pub guardrails: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    pub probe: String,
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drive {
    pub agent: String,
    pub timeout: u64,
    /// Seconds of the first pause at a rate limit.
    pub pause: u64,
    pub notify: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Page {
    /// Whether `decide` starts the page's server.
    pub start: bool,
    /// 0 picks a free one.
    pub port: u16,
    /// Seconds without a request after which a server that `decide` started ends.
    pub idle: u64,
}

impl Default for Page {
    fn default() -> Self {
        Self { start: true, port: 0, idle: 1800 }
    }
}

impl Default for Drive {
    fn default() -> Self {
        Self { agent: String::new(), timeout: 1800, pause: 30, notify: String::new() }
    }
}

impl Config {
    pub fn load(project: &Project) -> Result<Self> {
        let path = project.path(FILE);
        let source = files::read(&path, limits::SETTINGS)?;
        source.map_or_else(|| Ok(Self::default()), |source| Self::parse(&source, &project.shown(&path)))
    }

    pub fn parse(source: &str, file: &str) -> Result<Self> {
        syntax::toml(source, file).map_err(|error| {
            let mut problem = Problem::from(error);
            if COMMANDS.iter().any(|name| problem.message.to_string().ends_with(&format!("unknown key `{name}`"))) {
                problem.fix = "Put it under `[commands]`.".into();
            }
            problem.into()
        })
    }

    /// The command's suites, of which there is at least one.
    pub fn command(&self, name: &str) -> Option<&[Command]> {
        Some(&self.commands.get(name)?.0[..]).filter(|suites| !suites.is_empty())
    }

    /// The command that has this purpose, with its name.
    pub fn command_for(&self, purpose: Purpose) -> Option<(&str, &[Command])> {
        let name = self.commands.keys().find(|name| Purpose::of(name) == purpose)?;
        Some((name, self.command(name)?))
    }

    pub fn has_no_tests(&self) -> bool {
        self.is_off(TEST)
    }

    pub fn is_off(&self, name: &str) -> bool {
        self.commands.get(name).is_some_and(|setting| setting.0.is_empty())
    }

    pub fn advises(&self) -> bool {
        self.checks == Enforcement::Advise
    }

    /// The settings that decide what a check proves, by key. Defaults are left out.
    pub fn pins(&self) -> BTreeMap<String, String> {
        let commands = self.commands.iter().map(|(name, setting)| (format!("commands.{name}"), syntax::json(setting)));
        let settings = [
            self.advises().then(|| ("checks", syntax::json(&self.checks))),
            (self.approvals != Approvals::Any).then(|| ("approvals", syntax::json(&self.approvals))),
            (self.tests != TEST_FILES).then(|| ("tests", syntax::json(&self.tests))),
        ];
        commands.chain(settings.into_iter().flatten().map(|(key, value)| (key.to_owned(), value))).collect()
    }
}
