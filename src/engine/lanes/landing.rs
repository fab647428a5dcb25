//! Landing finished tasks: merging their work, testing that, and only then giving it to the checkout and the record.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{
    arrival::{Arrival, Taken, lasting},
    bench::Bench,
    offer::Proposed,
    readiness,
    setback::{self, Landed},
};
use crate::{
    base::{cores, phrase::Phrase},
    checks::{Assessment, Runs},
    engine::{
        Action, Outcome, Request,
        call::Call,
        complete::{self, Delivery},
        effects::{self, Finished},
    },
    model::{CheckId, Completion, Event, StepKey, Submission},
    run::{
        Checkout,
        copy::Content,
        lane::{Lane, carry::Destination, snapshot::Snapshot, worktree},
    },
    store::{Change, Workspace},
};

pub enum Fate {
    Landed(Outcome),
    /// It is about to be sent back, and this is why.
    Refused(Phrase),
    SentBack(Outcome),
}

/// Gets ready for the first landing, for a caller that has time now.
pub fn prepare(workspace: &Workspace, name: &str) -> Result<()> {
    Bench::like_checkout(&workspace.store().open(Some(name))?).map(drop)
}

/// Tasks share a run where they can. One that gets no fate is to be offered again.
pub fn land(workspace: &Workspace, lanes: &[Lane], report: &dyn Fn(&Lane, Fate)) -> Result<()> {
    let Some(first) = lanes.first() else { return Ok(()) };
    let real = workspace.store().open(Some(&first.change))?;
    let arrivals = lanes.iter().map(|lane| Arrival::of(lane, &real)).collect::<Result<Vec<_>>>()?;
    let (mut alone, together): (Vec<_>, Vec<_>) = arrivals.iter().partition(|arrival| arrival.lands_alone());
    if !together.is_empty() && !attempt(workspace, &together, report)? {
        alone.splice(..0, together);
    }
    alone.into_iter().try_for_each(|arrival| attempt(workspace, &[arrival], report).map(drop))
}

/// Gives false if several fail together, which does not say whose fault that is.
fn attempt(workspace: &Workspace, arrivals: &[&Arrival], report: &dyn Fn(&Lane, Fate)) -> Result<bool> {
    let real = workspace.store().open(Some(&arrivals[0].lane.change))?;
    let (bench, checkout) = (Bench::like_checkout(&real)?, Destination::checkout(&workspace.project)?);
    let send_back = |arrival: &Arrival, assessment: &Assessment| {
        let tell = |facts| report(arrival.lane, Fate::Refused(facts));
        let outcome = setback::send_back(workspace, arrival.lane, arrival.mending(), assessment, tell)?;
        report(arrival.lane, Fate::SentBack(outcome));
        anyhow::Ok(true)
    };
    let (mut offers, mut merged) = (Vec::new(), BTreeMap::<String, Option<Content>>::new());
    let lanes: Vec<_> = arrivals.iter().map(|arrival| arrival.lane).collect();
    for (&arrival, scanned) in arrivals.iter().zip(cores::map(&lanes, 2, |lane| lane.scan())) {
        let current = |path: &str| merged.get(path).cloned().unwrap_or_else(|| checkout.read(path));
        let proposed = Proposed::by(arrival.lane, &scanned?, &bench.snapshot, current)?;
        if proposed.problems.is_empty() {
            merged.extend(proposed.afters().map(|(path, content)| (path.to_owned(), content.clone())));
            offers.push((arrival, proposed));
        } else if offers.is_empty() {
            let failures = proposed.problems.into_iter().map(|problem| (CheckId::merge(), problem)).collect();
            send_back(arrival, &Assessment { failures, ..Assessment::default() })?;
        }
    }
    if offers.is_empty() {
        return Ok(true);
    }
    bench.files.write(merged.iter().map(|(path, content)| (path.as_str(), content)))?;
    let (assessments, flaky) = judge(&real, &bench, &offers)?;
    if let Some(refused) = assessments.iter().find(|assessment| !assessment.failures.is_empty()) {
        offers.iter().rev().try_for_each(|(_, proposed)| bench.files.write(proposed.befores()))?;
        return if let [(arrival, _)] = offers[..] { send_back(arrival, refused) } else { Ok(false) };
    }
    for ((arrival, proposed), assessment) in offers.iter().zip(assessments) {
        let Some(outcome) = deliver(workspace, arrival, (proposed, &checkout), assessment, &flaky)? else { break };
        arrival.lane.close()?;
        report(arrival.lane, Fate::Landed(outcome));
    }
    Ok(true)
}

/// Runs each task's commands on the merged tree, as far as the first that fails. Also gives the flaky tests.
fn judge(real: &Change, bench: &Bench, offers: &[(&Arrival, Proposed)]) -> Result<(Vec<Assessment>, Vec<String>)> {
    // A task may have brought a stage or a setting, which a person is asked about before it counts.
    let workspace = &Workspace { config: real.workspace.config.clone(), ..bench.workspace.reopened()? };
    worktree::prepare(workspace)?;
    let (mut checkout, mut all) = (Checkout::new(workspace), Vec::<Assessment>::new());
    let mut events = vec![Event::Assigned { task: String::new() }];
    for (arrival, _) in offers {
        let mut assessment = Assessment::default();
        if let Some(at) = arrival.gate {
            let (gate, was_run) = (&arrival.steps[at].completion, at + 1 < arrival.steps.len());
            if was_run && gate.tree.as_ref().map(|tree| &tree.id) == Some(&checkout.tree()?.1.id) {
                let draft = arrival.own.store().open(Some(&real.name))?;
                assessment.established.comparison.clone_from(&draft.state.proof.comparison);
            } else {
                let change = real.supposing(workspace, events.iter().cloned().chain(arrival.events(at)).collect())?;
                let submission = if was_run { &Submission::default() } else { &gate.submission };
                let step = change.known_step(&gate.step)?;
                assessment =
                    Assessment::of(step, (submission, Runs::AsNeeded), &mut checkout, |kind| kind.runs_commands())?;
            }
        }
        events.extend(arrival.events(arrival.steps.len()));
        all.push(assessment);
        if all.iter().any(|assessment| !assessment.failures.is_empty()) {
            break;
        }
    }
    Ok((all, checkout.flaky))
}

/// Gives nothing, and does nothing, if its files or its place in the change have moved since it was merged.
fn deliver(
    workspace: &Workspace,
    arrival: &Arrival,
    (proposed, files): (&Proposed, &Destination),
    mut assessment: Assessment,
    flaky: &[String],
) -> Result<Option<Outcome>> {
    let (task, request) = (arrival.lane.task.as_str(), Request::on(&arrival.lane.change, Action::Show));
    let call = &mut Call::new(workspace, &request);
    call.checkout.flaky = flaky.to_vec();
    let mut change = call.begin()?;
    let own: Vec<_> = change.repeating().into_iter().filter(|step| step.has_task(task)).collect();
    let keys: BTreeMap<_, _> = own.iter().map(|step| (step.key.repeated(), step.key.clone())).collect();
    let is_due = own.iter().any(|step| step.open_tasks().any(|open| open.key == task)) && !readiness::is_held(&change);
    let Some((last, earlier)) = arrival.steps.split_last().filter(|_| is_due) else { return Ok(None) };
    if proposed.befores().any(|(path, content)| files.read(path) != *content) {
        return Ok(None);
    }
    Landed::load(&workspace.project).add(proposed);
    files.write(proposed.afters())?;
    let real = |key: &StepKey| keys.get(&key.repeated()).unwrap_or(key).clone();
    for mut entry in arrival.entries.iter().cloned() {
        match &mut entry.event {
            Event::Refused { step, counted, .. } => (*step, *counted) = (real(step), false),
            Event::Reviewed { step, .. } => *step = real(step),
            Event::Explained(_) | Event::Noted { .. } | Event::Flaked { .. } => {}
            _ => continue,
        }
        change.record_entry(entry);
    }
    for Taken { completion, began } in earlier {
        let step = real(&completion.step);
        if let Some(tree) = began.clone() {
            change.record(Event::Began { step: step.clone(), tree, continues: None });
        }
        change.record(Event::Done(Box::new(Completion { step, ..lasting(completion) })));
    }
    let Completion { step, submission, evidence, proof, by_answer, .. } = &last.completion;
    assessment.evidence.splice(..0, evidence.iter().cloned());
    assessment.established.red.clone_from(&proof.red);
    let (warnings, delivery) =
        (assessment.warnings.clone(), Delivery { submission, by_answer: *by_answer, task: Some(task) });
    let outcome = complete::complete(change, vec![(real(step), assessment)], delivery, &mut call.checkout)?;
    Ok(Some(outcome.warning(warnings).warning(call.warnings.drain(..))))
}

/// Whether the lane holds any edit that the checkout lacks.
pub fn has_unlanded_work(workspace: &Workspace, lane: &Lane) -> Result<bool> {
    let (checkout, files) =
        (Snapshot::of(Checkout::new(workspace).scan()?, &lane.change), Destination::checkout(&workspace.project)?);
    let proposed = Proposed::by(lane, &lane.scan()?, &checkout, |path| files.read(path))?;
    Ok(!proposed.rewrites.is_empty() || !proposed.problems.is_empty())
}

/// For a landing that was cut off after it was recorded.
pub fn tick_plan(workspace: &Workspace, name: &str) -> Result<()> {
    let held = workspace.store().begin(Some(name), workspace.project.lock()?)?;
    effects::plan::tick(&held, &mut Finished::default(), &mut Checkout::new(workspace))
}
