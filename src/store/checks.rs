//! Which of a step's checks apply to this change. The prompt and the gate both start from here.

use std::{borrow::Cow, collections::BTreeSet};

use super::{Change, Step};
use crate::{
    base::{files, pattern},
    formats::stage::{
        Check, Rule, StepDefinition,
        check::{TEST_FILES, VerdictRule},
    },
};

impl Change<'_> {
    pub fn checks<'a>(&'a self, slot: &Step) -> Vec<Cow<'a, Check>> {
        self.step(slot).checks.iter().filter_map(|check| self.applicable(check)).collect()
    }

    fn applicable<'a>(&self, check: &'a Check) -> Option<Cow<'a, Check>> {
        let exists = |file: &str| self.document(file).exists();
        let applies = match &check.rule {
            Rule::Command(command) => !check.if_exists || self.workspace.config.command(&command.name).is_some(),
            Rule::Document(rule) => !self.was_passed_over(&rule.file) && (!check.if_exists || exists(&rule.file)),
            Rule::Plan(_) => !check.if_exists || self.plan.is_some(),
            Rule::Changed(rule) => !check.if_exists || !self.files_matching(&rule.globs).is_empty(),
            Rule::Scenarios(_) => !check.if_exists || !self.state.scenarios.is_empty(),
            Rule::Approved(rule) => {
                let mut rule = rule.clone();
                rule.files.retain(|file| exists(file) || !(check.if_exists || self.was_passed_over(file)));
                return (!rule.files.is_empty())
                    .then(|| Cow::Owned(Check { rule: Rule::Approved(rule), ..check.clone() }));
            }
            Rule::Unchanged(_) | Rule::Dependencies(_) | Rule::Verdict(_) => true,
        };
        applies.then_some(Cow::Borrowed(check))
    }

    /// Whether a stage that this change passed over was the one to write the document.
    fn was_passed_over(&self, file: &str) -> bool {
        let passed_over = self.stages.iter().take(self.state.start.passed_over);
        let mut rules = passed_over.flat_map(|stage| &stage.steps).flat_map(StepDefinition::rules);
        rules.any(|rule| matches!(rule, Rule::Document(rule) if rule.file == file))
    }

    /// The matching files, looked for in the folders that the globs name outright.
    pub fn files_matching(&self, globs: &[String]) -> Vec<String> {
        let folders: BTreeSet<_> = globs.iter().map(|glob| &glob[..glob.rfind('/').map_or(0, |at| at + 1)]).collect();
        let in_folder = |folder: &str| {
            let names = files::names_in(&self.workspace.project.root.join(folder)).unwrap_or_default();
            names.into_iter().map(|name| format!("{folder}{name}")).collect::<Vec<_>>()
        };
        folders.into_iter().flat_map(in_folder).filter(|path| pattern::matches(globs, path)).collect()
    }

    /// The globs as a reader is told them: by the file's name, where they come down to one.
    pub fn glob_names(&self, globs: &[String]) -> String {
        let is_open_ended = globs.iter().any(|glob| glob.contains('*'));
        let found = if is_open_ended { Vec::new() } else { self.files_matching(globs) };
        if found.len() == 1 { &found } else { globs }.join(", ")
    }

    /// The globs with `@tests` spelled out.
    pub fn expanded(&self, globs: &[String]) -> anyhow::Result<Vec<String>> {
        let tests = self.workspace.config.tests.as_slice();
        let expanded =
            globs.iter().flat_map(|glob| if glob == TEST_FILES { tests } else { std::slice::from_ref(glob) });
        let expanded: Vec<_> = expanded.cloned().collect();
        pattern::validate_globs(&expanded).map(|()| expanded)
    }

    pub fn verdict_rule(&self, slot: &Step) -> Option<&VerdictRule> {
        self.step(slot).rules().find_map(|rule| if let Rule::Verdict(rule) = rule { Some(rule) } else { None })
    }

    /// Whether the step needs the work tree as it was when the step began.
    pub fn watches_tree(&self, slot: &Step) -> bool {
        let step = self.step(slot);
        step.rules().any(Rule::compares_trees) || step.autonomous
    }
}
