//! The commit that a branch's work is compared with.

use anyhow::{Context, Result};
use git2::Repository;
use serde::Serialize;

use crate::base::{
    branches::{self, commit_of, likely_targets, with_remotes},
    code::Code,
    git,
    invocation::Invocation,
    phrase::say,
    problem::fail,
};
use crate::{model::Tree, run::tree::WorkTree};

/// Where GitHub, GitLab, Bitbucket and Jenkins name a pull request's target.
const TARGET_VARIABLES: [&str; 4] =
    ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH", "CHANGE_TARGET"];

#[derive(Debug, Clone, Serialize)]
pub struct Base {
    pub name: String,
    /// The merge base.
    pub commit: String,
    #[serde(skip)]
    tree: Tree,
}

impl Base {
    pub fn tree(&self) -> Tree {
        self.tree.clone()
    }

    /// The merge base with the named revision, or else with the branch that the work will merge into. A submodule
    /// follows the repository around it, and any other inside has a base of its own.
    pub fn of(work: &WorkTree, named: Option<&str>) -> Result<Self> {
        let (mut tree, mut first) = (Tree::default(), None);
        for (folder, repository) in work.repositories() {
            if work.committed(&tree)?.submodule(folder).is_some() {
                continue;
            }
            let found = Self::of_one(repository, named);
            let found = if first.is_none() {
                Some(found?)
            } else {
                found.or_else(|_| Self::of_one(repository, Some("HEAD"))).ok()
            };
            found.as_ref().inspect(|base| tree.set_head(folder, &base.commit));
            first = first.or(found);
        }
        Ok(Self { tree, ..first.context("there is no repository")? })
    }

    fn of_one(repository: &Repository, named: Option<&str>) -> Result<Self> {
        let Some(head) = git::head(repository) else {
            return fail(
                Code::NoBase,
                "there is no commit to compare with",
                "Commit the project as it was before the work.",
            );
        };
        let target = TARGET_VARIABLES.iter().filter_map(|name| std::env::var(name).ok()).find(|name| !name.is_empty());
        let is_known = |name: &String| commit_of(repository, name).is_some();
        let names = match (named, &target) {
            (Some(name), _) if is_known(&name.to_owned()) => vec![name.to_owned()],
            (Some(name), _) => with_remotes(repository, name),
            (None, Some(name)) => with_remotes(repository, name),
            (None, None) => likely_targets(repository),
        };
        if let Some((commit, name)) = branches::nearest(repository, head, names) {
            return Ok(Self { name, commit: commit.to_string(), tree: Tree::default() });
        }
        let message = named.or(target.as_deref()).map_or_else(
            || "no branch that this work would merge into was found".to_owned(),
            |name| format!("`{name}` is no revision that shares history with this work"),
        );
        let fetch = if repository.is_shallow() { "This clone is shallow: fetch the whole history. " } else { "" };
        fail(
            Code::NoBase,
            message,
            say!("{0}Name the branch: `{1}`", fetch, Invocation::of("prove").flag("base").blank("branch")),
        )
    }
}
