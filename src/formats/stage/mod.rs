//! Stages and flows: the workflows, as data.

mod built_in;
pub mod check;
mod library;
pub mod template;
mod translation;
mod validate;

use serde::{Deserialize, Serialize};

use self::check::{AcceptanceRule, Expect, RequirementsRule, VerdictRule};
pub use self::{
    check::{Check, Rule},
    library::Library,
};
use crate::{base::syntax, formats::plan::Section};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    #[serde(skip)]
    pub name: String,
    /// Whether it comes from the project's own file.
    #[serde(skip)]
    pub own: bool,
    pub title: String,
    #[serde(default)]
    pub description: String,
    /// Who reads the stage's result.
    #[serde(default)]
    pub reader: String,
    #[serde(default)]
    pub steps: Vec<StepDefinition>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StepDefinition {
    pub id: String,
    pub name: String,
    pub prompt: String,
    pub for_each: Option<ForEach>,
    pub role: Option<String>,
    /// A fresh helper agent does the work, from the step's brief.
    #[serde(default)]
    pub helper: bool,
    #[serde(default)]
    pub methods: Vec<String>,
    #[serde(default)]
    pub context: Vec<Context>,
    pub output_hint: Option<String>,
    #[serde(default)]
    pub optional: bool,
    pub attempts: Option<std::num::NonZeroU32>,
    /// The agent works until the checks hold: a refusal is no failed attempt, and stopping early earns a nudge.
    #[serde(default)]
    pub autonomous: bool,
    /// Approved documents that may change from here until their next approval.
    #[serde(default)]
    pub edits: Vec<String>,
    #[serde(default)]
    pub commit: bool,
    /// The change's report is printed when the step is done.
    #[serde(default)]
    pub report: bool,
    #[serde(default)]
    pub checks: Vec<Check>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ForEach {
    Task,
    Wave,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flow {
    #[serde(default)]
    pub description: String,
    pub stages: Vec<String>,
    #[serde(default)]
    pub default: bool,
}

/// Something that a step is allowed to see.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Context {
    Goal,
    Decisions,
    Summaries,
    Documents,
    Knowledge,
    Memory,
    Scenarios,
    Constraints,
    TestConventions,
    Task,
    TaskSection(Section),
    Document {
        file: String,
        section: Option<String>,
    },
    /// What an earlier step changed, or with no step, the whole change.
    Diff(Option<String>),
}

impl Context {
    const PLAIN: [(&str, Self); 11] = [
        ("goal", Self::Goal),
        ("decisions", Self::Decisions),
        ("summaries", Self::Summaries),
        ("documents", Self::Documents),
        ("knowledge", Self::Knowledge),
        ("memory", Self::Memory),
        ("scenarios", Self::Scenarios),
        ("constraints", Self::Constraints),
        ("test_conventions", Self::TestConventions),
        ("task", Self::Task),
        ("diff", Self::Diff(None)),
    ];
}

impl TryFrom<String> for Context {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if let Some(step) = name.strip_prefix("diff:") {
            return Ok(Self::Diff(Some(step.to_owned())));
        }
        if let Some(document) = name.strip_prefix("doc:") {
            let (file, section) =
                document.split_once('#').map_or((document, None), |(file, section)| (file, Some(section)));
            return Ok(Self::Document { file: file.to_owned(), section: section.map(str::to_owned) });
        }
        let section = || Section::named(name.strip_prefix("task.")?).map(Self::TaskSection);
        let plain = Self::PLAIN.into_iter().find(|(known, _)| *known == name).map(|(_, context)| context);
        plain.or_else(section).ok_or_else(|| {
            let sections = Section::names().map(|section| format!("task.{section}"));
            let others = Self::PLAIN.map(|(known, _)| known).into_iter().chain(["diff:STEP", "doc:FILE#SECTION"]);
            let known: Vec<_> = others.map(str::to_owned).chain(sections).collect();
            format!("unknown variant `{name}`, expected one of `{}`", known.join("`, `"))
        })
    }
}

impl Stage {
    pub fn needs_plan(&self) -> bool {
        self.steps.iter().any(|step| step.for_each.is_some())
    }
}

impl StepDefinition {
    pub fn attempts(&self) -> u32 {
        self.attempts.map_or(3, Into::into)
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.checks.iter().map(|check| &check.rule)
    }

    pub fn verdict_rule(&self) -> Option<&VerdictRule> {
        self.rules().find_map(|rule| if let Rule::Verdict(rule) = rule { Some(rule) } else { None })
    }

    pub fn acceptance_rule(&self) -> Option<&AcceptanceRule> {
        self.rules().find_map(|rule| if let Rule::Acceptance(rule) = rule { Some(rule) } else { None })
    }

    pub fn requirements_rule(&self) -> Option<&RequirementsRule> {
        self.rules().find_map(|rule| if let Rule::Requirements(rule) = rule { Some(rule) } else { None })
    }

    pub fn expects_of_tests(&self) -> Option<Expect> {
        self.rules().find_map(Rule::expects_of_tests)
    }

    /// Whether it needs the tree that the whole change began on.
    pub fn needs_old_tree(&self) -> bool {
        self.rules().any(|rule| matches!(rule, Rule::Command(_) | Rule::Acceptance(_) | Rule::TaskFiles(_)))
    }

    /// Whether it needs the work tree as it was when the step began.
    pub fn watches_tree(&self) -> bool {
        self.rules().any(Rule::compares_trees) || self.autonomous
    }

    pub fn reads_tree(&self) -> bool {
        self.rules().any(Rule::reads_tree)
    }

    /// A step that lists no context may see all of it.
    pub fn sees(&self, context: &Context) -> bool {
        self.context.is_empty() || self.context.contains(context)
    }

    /// All that decides whether the step may pass, in a form that can be pinned. `None` where nothing is checked.
    pub fn gate(&self) -> Option<String> {
        let options = [
            self.for_each.map(|each| format!(" for_each={}", syntax::json(&each))),
            self.optional.then(|| " optional".to_owned()),
            self.autonomous.then(|| " autonomous".to_owned()),
            self.attempts.map(|attempts| format!(" attempts={attempts}")),
            (!self.edits.is_empty()).then(|| format!(" edits={}", syntax::json(&self.edits))),
        ];
        let options: String = options.into_iter().flatten().collect();
        (!self.checks.is_empty() || !self.edits.is_empty()).then(|| syntax::json(&self.checks) + &options)
    }
}
