//! What a lane would do to the checkout's files.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        problem::Problem,
        text,
        words::{refusals, tell},
    },
    run::{
        copy::Content,
        lane::{
            Lane,
            carry::{self, Sides},
            snapshot::Snapshot,
        },
        tree::{self, Scan, WorkTree},
    },
};

const MOST_QUOTED: usize = 20;

pub struct Rewrite {
    pub before: Option<Content>,
    pub after: Option<Content>,
}

#[derive(Default)]
pub struct Proposed {
    pub rewrites: BTreeMap<String, Rewrite>,
    /// Why it cannot land as it is.
    pub problems: Vec<Problem>,
}

impl Proposed {
    /// `scanned` is the lane's. `current` gives a file of the checkout, of which `checkout` is a recent snapshot.
    pub fn by(
        lane: &Lane,
        scanned: &(WorkTree, Scan),
        checkout: &Snapshot,
        current: impl Fn(&str) -> Option<Content>,
    ) -> Result<Self> {
        let (footing, work, now) = (lane.footing()?, &scanned.0, Snapshot::of(scanned, &lane.change));
        let (commits, moved) =
            (work.committed(&footing.base.scan.tree)?, checkout.differing_from(&footing.base, work)?);
        let (mut proposed, mut clashes) = (Self::default(), Vec::new());
        for path in now.edits_since(&footing.base, work)? {
            let (checkout, task) = (current(&path), Content::on_disk(&lane.top.join(&path)));
            let mut base = footing.base.content(&path, (&commits, &lane.store()), &[&checkout, &task]);
            // The checkout's line endings need not be those that git would write.
            if !moved.contains(&path)
                && base.is_some()
                && carry::lines(base.as_ref()) == carry::lines(checkout.as_ref())
            {
                base.clone_from(&checkout);
            }
            let sides = Sides { base, checkout, task };
            let after = match sides.merged() {
                Ok(after) if !sides.is_unsettled() => after,
                _ if tree::is_by_tool(&path) && !work.is_tracked(&path) => continue,
                _ => {
                    clashes.push(path);
                    continue;
                }
            };
            let [then, now] = [&sides.checkout, &after].map(|content| carry::lines(content.as_ref()));
            let lost =
                footing.kept.get(&path).into_iter().flatten().filter(|line| then.contains(line) && !now.contains(line));
            let lost: Vec<_> = lost.take(MOST_QUOTED).map(|line| text::line(line, 200)).collect();
            if !lost.is_empty() {
                let problem =
                    Problem::new(Code::MergeConflict, tell!(users_lines_lost, path), refusals().keep_users_lines);
                proposed.problems.push(problem.with_detail(lost));
            }
            if after != sides.checkout {
                proposed.rewrites.insert(path, Rewrite { before: sides.checkout, after });
            }
        }
        if !clashes.is_empty() {
            let message = tell!(merge_conflict, text::listed(&clashes, MOST_QUOTED));
            proposed.problems.push(Problem::new(Code::MergeConflict, message, refusals().settle_merge));
        }
        Ok(proposed)
    }

    pub fn afters(&self) -> impl Iterator<Item = (&str, &Option<Content>)> {
        self.rewrites.iter().map(|(path, rewrite)| (path.as_str(), &rewrite.after))
    }

    pub fn befores(&self) -> impl Iterator<Item = (&str, &Option<Content>)> {
        self.rewrites.iter().map(|(path, rewrite)| (path.as_str(), &rewrite.before))
    }
}
