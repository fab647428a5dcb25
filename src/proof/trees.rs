//! The trees of one comparison. The copy is made when a run first needs it.

use std::cell::OnceCell;

use anyhow::Result;
use git2::Oid;

use super::difference::{Age, Difference};
use crate::{
    model::Tree,
    run::{
        copy::TreeCopy,
        tree::{Scan, WorkTree},
    },
    store::Workspace,
};

pub struct Trees<'a> {
    workspace: &'a Workspace,
    work: &'a WorkTree,
    scan: &'a Scan,
    old: Tree,
    pub difference: Difference,
    copy: OnceCell<TreeCopy<'a>>,
}

impl<'a> Trees<'a> {
    /// `tests` are the globs of the files that are tests.
    pub fn of(
        workspace: &'a Workspace,
        (work, scan): &'a (WorkTree, Scan),
        old: &Tree,
        tests: &[String],
    ) -> Result<Self> {
        let difference = Difference::between(work, old, &scan.tree, tests)?;
        Ok(Self { workspace, work, scan, old: old.without_files(), difference, copy: OnceCell::new() })
    }

    /// The copy, and the old tree as a commit of it.
    pub fn copy(&self) -> Result<(&TreeCopy<'a>, Oid)> {
        let copy = if let Some(copy) = self.copy.get() {
            copy
        } else {
            let copy = TreeCopy::open(self.workspace, self.work, &self.old)?;
            copy.furnish(self.work, self.scan, self.difference.tree(&copy, Age::New, Age::New)?)?;
            self.copy.get_or_init(|| copy)
        };
        Ok((copy, self.difference.tree(copy, Age::Old, Age::Old)?))
    }
}
