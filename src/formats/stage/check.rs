//! How a stage file states a check. `crate::checks` evaluates them.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{base::syntax::is_default, formats::config::Purpose};

/// In globs: the project's test files.
pub const TEST_FILES: &str = "@tests";
/// In `acceptance`: the change's scenarios.
pub const SCENARIOS: &str = "@scenarios";
/// In `acceptance` and `approved`: the deltas that the change has written for the living spec.
pub const DELTAS: &str = "@deltas";
/// In `since`: when the change first touched the work tree, and the last commit.
pub const SINCE_START: &str = "@start";
pub const SINCE_COMMIT: &str = "@commit";

#[derive(Debug, Clone, Serialize)]
pub struct Check {
    #[serde(flatten)]
    pub rule: Rule,
    /// It only warns.
    #[serde(skip_serializing_if = "is_default")]
    pub advisory: bool,
    /// It applies only where its command or file exists.
    #[serde(skip_serializing_if = "is_default")]
    pub if_exists: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Rule {
    Command(CommandRule),
    Document(DocumentRule),
    Plan(PlanRule),
    Changed(ChangedRule),
    Unchanged(UnchangedRule),
    Dependencies(DependenciesRule),
    Approved(ApprovedRule),
    Verdict(VerdictRule),
    Scenarios(ScenariosRule),
    Acceptance(AcceptanceRule),
    TaskFiles(TaskFilesRule),
    Requirements(RequirementsRule),
    Knowledge(KnowledgeRule),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandRule {
    #[serde(rename = "command")]
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Expect,
    /// Its result depends on more than the work tree, so it is never reused.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fresh: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    #[default]
    Pass,
    Fail,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DocumentRule {
    #[serde(rename = "document")]
    pub file: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sections: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanRule {
    #[serde(rename = "plan")]
    pub enabled: bool,
    /// The file that must hold it, where either name will not do.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// The sections that each task must have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub require: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChangedRule {
    #[serde(rename = "changed", deserialize_with = "one_or_many")]
    pub globs: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnchangedRule {
    #[serde(rename = "unchanged", deserialize_with = "one_or_many")]
    pub globs: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<String>,
    /// Only added lines that hold one of these words count as a change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub markers: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DependenciesRule {
    pub dependencies: Planned,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Planned {
    Planned,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApprovedRule {
    #[serde(rename = "approved", deserialize_with = "one_or_many")]
    pub files: Vec<String>,
    /// Where those answers send the cursor: by default the step before, and the stage's first.
    #[serde(skip_serializing_if = "is_default")]
    pub revise: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub redo: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerdictRule {
    #[serde(rename = "verdict", deserialize_with = "one_or_many")]
    pub passing: Vec<String>,
    /// Verdicts that send the cursor to a step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub back: BTreeMap<String, String>,
    /// Verdicts that ask a person, and the step that their "fix" goes to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ask: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub rounds: Option<std::num::NonZeroU32>,
    /// Findings that start with these words come back grouped in this order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub severities: Vec<String>,
}

impl VerdictRule {
    pub fn all(&self) -> Vec<&str> {
        self.passing.iter().chain(self.back.keys()).chain(self.ask.keys()).map(String::as_str).collect()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScenariosRule {
    pub scenarios: bool,
    /// They need only exist.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defined: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptanceRule {
    /// Each as `FILE#Section`; the first that has items counts. `true` gives none.
    #[serde(rename = "acceptance", deserialize_with = "true_or_many")]
    pub lists: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskFilesRule {
    pub task_files: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequirementsRule {
    /// The document that says where the goal and the acceptance items belong, unless the change has deltas.
    #[serde(rename = "requirements")]
    pub file: String,
    /// They go into the living spec when the step is done.
    #[serde(default, skip_serializing_if = "is_default")]
    pub merge: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnowledgeRule {
    /// Within the knowledge base.
    #[serde(rename = "knowledge")]
    pub file: String,
}

fn true_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::Boolean(true) => Ok(Vec::new()),
        other => one_or_many(other).map_err(|error| D::Error::custom(error.message())),
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::String(one) => Ok(vec![one]),
        toml::Value::Array(none) if none.is_empty() => Err(D::Error::custom("the list is empty")),
        many => many.try_into().map_err(|error| D::Error::custom(error.message())),
    }
}

type Reader = fn(toml::Table) -> Result<Rule, toml::de::Error>;

const KINDS: [(&str, Reader); 13] = [
    ("command", |table| table.try_into().map(Rule::Command)),
    ("document", |table| table.try_into().map(Rule::Document)),
    ("plan", |table| table.try_into().map(Rule::Plan)),
    ("changed", |table| table.try_into().map(Rule::Changed)),
    ("unchanged", |table| table.try_into().map(Rule::Unchanged)),
    ("dependencies", |table| table.try_into().map(Rule::Dependencies)),
    ("approved", |table| table.try_into().map(Rule::Approved)),
    ("verdict", |table| table.try_into().map(Rule::Verdict)),
    ("scenarios", |table| table.try_into().map(Rule::Scenarios)),
    ("acceptance", |table| table.try_into().map(Rule::Acceptance)),
    ("task_files", |table| table.try_into().map(Rule::TaskFiles)),
    ("requirements", |table| table.try_into().map(Rule::Requirements)),
    ("knowledge", |table| table.try_into().map(Rule::Knowledge)),
];

impl<'de> Deserialize<'de> for Check {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = toml::Table::deserialize(deserializer)?;
        let mut flag = |name| table.remove(name).map_or(Ok(false), toml::Value::try_into);
        let flags = flag("advisory").and_then(|advisory| Ok((advisory, flag("if_exists")?)));
        let Some((_, read)) = KINDS.iter().find(|(kind, _)| table.contains_key(*kind)) else {
            let typed = table.keys().next().map_or("", String::as_str);
            let kinds = KINDS.map(|(kind, _)| kind).join("`, `");
            return Err(D::Error::custom(format!("unknown field `{typed}`, expected one of `{kinds}`")));
        };
        let check = flags.and_then(|(advisory, if_exists)| Ok(Self { rule: read(table)?, advisory, if_exists }));
        check.map_err(|error| D::Error::custom(error.message()))
    }
}

impl Rule {
    /// Whether it compares the work tree with an earlier one.
    pub fn compares_trees(&self) -> bool {
        matches!(self, Self::Changed(_) | Self::Unchanged(_) | Self::Dependencies(_))
    }

    pub fn reads_tree(&self) -> bool {
        self.compares_trees()
            || matches!(
                self,
                Self::Command(_)
                    | Self::Acceptance(_)
                    | Self::TaskFiles(_)
                    | Self::Scenarios(ScenariosRule { defined: false, .. })
            )
    }

    /// What it expects of the project's tests, if it runs them.
    pub fn expects_of_tests(&self) -> Option<Expect> {
        match self {
            Self::Command(rule) if Purpose::of(&rule.name) == Purpose::Tests => Some(rule.expect),
            _ => None,
        }
    }

    /// The steps that it can send the cursor to, as `step` or `stage/step`.
    pub fn routes(&self) -> Vec<&String> {
        match self {
            Self::Approved(approved) => approved.revise.iter().chain(&approved.redo).collect(),
            Self::Verdict(verdict) => verdict.back.values().chain(verdict.ask.values()).collect(),
            _ => Vec::new(),
        }
    }
}
