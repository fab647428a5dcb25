//! Sending a task that cannot land back to its lane, with what the checkout has gained and why it failed.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{draft, offer::Proposed};
use crate::{
    base::{
        files::Cache,
        phrase::Phrase,
        problem::Problem,
        project::{FOLDER, Project},
        text,
        words::tell,
    },
    checks::Assessment,
    engine::{
        Action, Outcome, Request,
        actions::advance::{self, Refusal},
        call::Call,
        reopening,
    },
    model::{Event, StepKey},
    run::{
        Checkout,
        copy::Content,
        lane::{Lane, carry::Sides, snapshot::Snapshot},
    },
    store::Workspace,
};

/// The versions that landings took each file through, which tell a task's edit from the user's.
pub struct Landed(Cache<BTreeMap<String, Vec<String>>>);

fn digest(content: Option<&Content>) -> String {
    content.map_or_default(|content| text::digest(&content.bytes))
}

impl Landed {
    pub fn load(project: &Project) -> Self {
        Self(Cache::load(project.runtime("landed.json")))
    }

    pub fn add(mut self, proposed: &Proposed) {
        for (path, rewrite) in &proposed.rewrites {
            let (versions, before) = (self.0.value.entry(path.clone()).or_default(), digest(rewrite.before.as_ref()));
            if versions.last() != Some(&before) {
                *versions = vec![before];
            }
            versions.push(digest(rewrite.after.as_ref()));
        }
        self.0.store();
    }

    fn explains(&self, path: &str, sides: &Sides) -> bool {
        let versions = self.0.value.get(path).map_or(&[][..], Vec::as_slice);
        versions.contains(&digest(sides.base.as_ref())) && versions.last() == Some(&digest(sides.checkout.as_ref()))
    }
}

/// Merges the checkout into the lane. Gives the files that this changed.
fn catch_up(workspace: &Workspace, lane: &Lane, own: &Workspace) -> Result<Vec<String>> {
    let (mut checkout, mut footing, into) = (Checkout::new(workspace), lane.footing()?, lane.destination());
    let scanned = checkout.scan()?;
    let (work, now, store) = (&scanned.0, Snapshot::of(scanned, &lane.change), lane.store());
    now.keep(&work.top, &store)?;
    let (landed, before) = (Landed::load(&workspace.project), Checkout::new(own).tree()?.1.clone());
    let [old, new] = [&footing.base, &now].map(|snapshot| work.committed(&snapshot.scan.tree));
    let (old, new, mut merged) = (old?, new?, Vec::new());
    for path in now.differing_from(&footing.base, work)? {
        let (task, on_disk) = (into.read(&path), Content::on_disk(&work.top.join(&path)));
        let checkout = now.content(&path, (&new, &store), &[&on_disk]);
        let sides = Sides { base: footing.base.content(&path, (&old, &store), &[&task]), checkout, task };
        let content = sides.merged().unwrap_or_else(|marked| {
            if !landed.explains(&path, &sides) {
                footing.kept.entry(path.clone()).or_default().extend(sides.added_in_checkout());
            }
            marked
        });
        merged.push((path, content));
    }
    into.write(merged.iter().map(|(path, content)| (path.as_str(), content)))?;
    let mut files = Checkout::new(own);
    files.tree().map_err(Into::into).and_then(|(work, after)| work.brought_in(&before, after))?;
    footing.base = now;
    lane.set_footing(&footing)?;
    Ok(merged.into_iter().map(|(path, _)| path).filter(|path| !path.contains(FOLDER)).collect())
}

/// Reopens that step of the draft as refused, which counts as an attempt. `tell` gets the facts for its next agent.
pub fn send_back(
    workspace: &Workspace,
    lane: &Lane,
    key: &StepKey,
    assessment: &Assessment,
    tell: impl FnOnce(Phrase),
) -> Result<Outcome> {
    let (own, request) = (draft::workspace(lane)?, Request::on(&lane.change, Action::Show));
    let gained = catch_up(workspace, lane, &own)?;
    let context =
        (assessment.has_failed_run && !gained.is_empty()).then(|| tell!(fails_merged, text::listed(&gained, 20)));
    let problems = assessment.problems();
    tell(Phrase::lines(problems.iter().map(Problem::explained).chain(context.map(Phrase::from))));
    let mut change = Call::new(&own, &request).begin()?;
    let step = change.known_step(key)?;
    let submission = step.record().map_or_default(|record| record.submission.clone());
    let began = step.state().spans.last().map(|(began, _)| began.clone());
    change.record(Event::Reopened(reopening::from(step, |later| step.run_of_tasks().contains(&later))));
    if let Some(tree) = began {
        change.record(Event::Began { step: key.clone(), tree, continues: None });
    }
    advance::refuse(change, key, &submission, assessment, &Refusal::default())
}
