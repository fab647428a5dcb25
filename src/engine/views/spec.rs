//! The living spec with each requirement's standing. It goes by this clone's last test run, and runs nothing.

use std::{cell::LazyCell, fs, sync::LazyLock};

use anyhow::Result;
use serde::Serialize;

use crate::{
    base::{
        cores,
        problem::Problem,
        project::Project,
        words::{Language, fill},
    },
    engine::prove,
    formats::{
        config::TEST,
        spec::{SpecFolder, is_same_name},
    },
    model::Time,
    proof::SuiteRun,
    run::{Checkout, Job, Reuse},
    specs::{
        finding,
        results::Results,
        standing::{RequirementView, SpecStatus},
    },
    store::Workspace,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SpecView {
    pub folder: String,
    /// When the run that it goes by ended. With none, a link stands as it did when it was made.
    pub ran_at: Option<Time>,
    pub requirements: Vec<RequirementView>,
    /// Capabilities that cannot be read.
    pub failures: Vec<Problem>,
    #[serde(skip)]
    pub language: Language,
}

impl SpecView {
    pub fn of(workspace: &Workspace) -> Self {
        let (project, suites) = (&workspace.project, prove::suites(workspace).unwrap_or_default());
        let runs = SuiteRun::latest(project, &suites);
        let ended = runs.iter().map(|run| run.ran.ended_at).min().filter(|_| runs.len() == suites.len());
        let is_of_this_tree = LazyCell::new(|| {
            let (mut checkout, reuse) = (Checkout::new(workspace), Reuse::PassOrFailure);
            runs.iter().all(|run| checkout.has_run(Job { name: TEST, command: &run.command, args: &[], reuse }))
        });
        let is_recent = |linked| ended.is_some_and(|ended| ended > linked || *is_of_this_tree);
        let (mut view, living) = (Self::after(project, &runs), SpecFolder::living(project));
        for requirement in view.requirements.iter_mut().filter(|it| it.status == SpecStatus::Failing) {
            let linked = fs::metadata(living.links_file(&requirement.capability)).and_then(|file| file.modified());
            if requirement.lacks_a_test() && !linked.is_ok_and(is_recent) {
                requirement.excuse_absent_tests();
            }
        }
        Self { language: workspace.config.language, ..view }
    }

    /// By runs that were made on the work tree as it is.
    pub fn after(project: &Project, runs: &[SuiteRun]) -> Self {
        let (living, results) = (SpecFolder::living(project), LazyLock::new(|| Results::of(project, runs)));
        let views = |capability: &str| -> Result<Vec<_>> {
            let file = living.read(capability)?.unwrap_or_default();
            let links = living.links(capability)?.aligned(&file);
            Ok(file.requirements().map(|it| RequirementView::of(capability, it, &links, &results)).collect())
        };
        let read_results = || _ = living.0.exists().then(|| LazyLock::force(&results));
        let (all, mut failures) = (cores::beside(read_results, || living.each(views)), Vec::new());
        let mut requirements = Vec::with_capacity(all.iter().flatten().map(Vec::len).sum());
        for read in all {
            match read {
                Ok(views) => requirements.extend(views),
                Err(error) => failures.push(error.into()),
            }
        }
        let ran_at = runs.iter().map(|run| run.ran.ended_at.into()).min();
        Self { folder: project.shown(&living.0), ran_at, requirements, failures, language: Language::En }
    }

    /// With only the capability, or else the requirement, of that name.
    pub fn narrowed_to(mut self, name: &str) -> Result<Self> {
        if self.requirements.iter().any(|it| is_same_name(&it.capability, name)) {
            self.requirements.retain(|it| is_same_name(&it.capability, name));
            return Ok(self);
        }
        let all = self.requirements.drain(..).map(|it| (vec![it.capability.clone(), it.name.clone()], it)).collect();
        let found =
            finding::one("requirement", name, all).map_err(|error| self.failures.pop().map_or(error, Into::into));
        Ok(Self { requirements: vec![found?], ..self })
    }

    /// How many requirements there are, and how they stand.
    pub fn tally(&self) -> String {
        let words = self.language.words();
        let counts =
            SpecStatus::ALL.map(|status| (self.requirements.iter().filter(|it| it.status == status).count(), status));
        let counts =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, it)| format!("{count} {}", words.standing(*it)));
        match self.requirements.len() {
            0 => fill(words.spec_none, &[&self.folder]),
            total => fill(words.spec_tally, &[&total.to_string(), &counts.collect::<Vec<_>>().join(words.comma)]),
        }
    }
}
