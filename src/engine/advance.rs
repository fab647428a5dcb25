//! Moving forward: `--done`, `--skip`, `check` and `complete-stage`.

use std::ops::ControlFlow::{self, Break, Continue};

use anyhow::Result;

use super::{Exit, Kind as OutcomeKind, Outcome, commit, escalate, settle, show};
use crate::{
    change::{Change, Slot},
    check::{Assessment, Inspection},
    command::Bench,
    context::prompt,
    journal::{Completion, Event, Evidence, Standing, Submission},
    plan,
    problem::{Problem, fail, suggest},
    question::Kind,
    stage::Rule,
    text,
    view::report::Report,
    words::fill,
};

/// The step that a request means, or the outcome that answers it without doing anything.
fn locate(
    change: &Change,
    stage: Option<usize>,
    named: Option<&str>,
    bench: &mut Bench,
) -> Result<ControlFlow<Outcome, Slot>> {
    let stage = change.stage_or_current(stage);
    let name = &change.stages[stage].name;
    let key = named.map(|id| format!("{name}/{id}"));
    let is_done = |key: &String| {
        change.slot(key).map_or_else(
            || change.state.steps.get(key).is_some_and(|step| step.record.is_some()),
            |slot| !change.is_pending(slot),
        )
    };
    if let Some(key) = key.as_ref().filter(|key| is_done(key)) {
        return Ok(Break(
            show::present(change, None, bench, None)?.recorded().led_by(fill(change.words().already_done, &[key])),
        ));
    }
    if let Some(refusal) = show::out_of_order(change, stage).or_else(|| show::without_plan(change, stage)) {
        return Ok(Break(refusal));
    }
    let Some(slot) = change.next_in(stage) else {
        return fail(
            "nothing-pending",
            format!("stage {name} has no pending step"),
            change.addressed("See what is next: `steprail run`"),
        );
    };
    if let Some(id) = named.filter(|id| *id != slot.id() && *id != change.step(slot).id) {
        let message = format!("the current step is `{}`, not `{}`", slot.id(), text::line(id, 80));
        return fail("wrong-step", message, change.addressed(&format!("Read it first: `steprail run {name}`")));
    }
    let blockers = show::blockers(change);
    Ok(if blockers.is_empty() { Continue(slot.clone()) } else { Break(Outcome::held(change, blockers)) })
}

/// A question about packages does not stop a new look, as they may have been removed.
fn waiting(change: &Change) -> Option<Outcome> {
    let questions = change.obstacles();
    let holds = questions.iter().any(|question| question.kind != Kind::Packages);
    holds.then(|| Outcome::waiting(change, &questions).led_by(change.words().not_done_waiting))
}

fn validate(change: &Change, slot: &Slot, submission: &Submission) -> Result<()> {
    if submission.no_change.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
        return fail("no-reason", "`--no-change` needs a reason", "Say why the step needs no edit.");
    }
    match (&submission.verdict, change.verdict_rule(slot)) {
        (Some(_), None) => {
            fail("bad-verdict", format!("step `{}` takes no verdict", slot.id()), "Leave out `--verdict`.")
        }
        (Some(verdict), Some(rule)) if !rule.all().contains(&verdict.as_str()) => fail(
            "bad-verdict",
            format!("`{}` is no verdict of this step", text::line(verdict, 80)),
            suggest(verdict, rule.all()),
        ),
        _ => Ok(()),
    }
}

/// Evaluates the steps without holding the lock, where that can take time. Gives no assessments if the change
/// moved meanwhile.
pub(super) fn assess<'w>(
    mut change: Change<'w>,
    slots: &[Slot],
    submission: &Submission,
    bench: &mut Bench,
    wanted: impl Fn(&Rule) -> bool,
) -> Result<(Change<'w>, Option<Vec<Assessment>>)> {
    if slots.iter().flat_map(|slot| &change.step(slot).checks).any(|check| check.rule.reads_tree()) {
        change.save()?;
        change.unlock();
    }
    let assess = |slot| Inspection { change: &change, slot, submission, reuse: true }.assess(bench, &wanted);
    let assessments = slots.iter().map(assess).collect::<Result<_>>()?;
    let epoch = change.state.epoch;
    let change = change.relock()?;
    let unmoved = change.state.epoch == epoch
        && !change.state.abandoned
        && change.current().map(|now| &now.key) == slots.first().map(|slot| &slot.key);
    Ok((change, unmoved.then_some(assessments)))
}

fn moved(change: &Change, slot: &Slot, bench: &mut Bench) -> Result<Outcome> {
    if change.slot(&slot.key).is_some_and(|slot| !change.is_pending(slot)) {
        return Ok(show::present(change, None, bench, None)?
            .recorded()
            .led_by(fill(change.words().already_done, &[&slot.key])));
    }
    fail(
        "moved",
        "the change moved while the checks ran, so nothing was recorded",
        change.addressed("See where it is: `steprail run`"),
    )
}

pub fn submit(
    change: Change,
    stage: Option<usize>,
    step: Option<&str>,
    submission: &Submission,
    blocked: bool,
) -> Result<Outcome> {
    let bench = &mut Bench::new(change.workspace);
    let slot = match locate(&change, stage, step, bench)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    validate(&change, &slot, submission)?;
    if let Some(outcome) = waiting(&change) {
        return Ok(outcome);
    }
    let change = settle::settled(change, bench)?;
    let is_adverse = change
        .verdict_rule(&slot)
        .zip(submission.verdict.as_ref())
        .is_some_and(|(rule, verdict)| !rule.passing.contains(verdict));
    let is_adverse = is_adverse
        && !change.workspace.config.advises()
        && !change.step(&slot).checks.iter().any(|check| check.advisory && matches!(check.rule, Rule::Verdict(_)));
    // An adverse review needs no passing tests, only an honest reviewer and a written report.
    let wanted = |rule: &Rule| !is_adverse || matches!(rule, Rule::Unchanged(_) | Rule::Document(_));
    let (mut change, assessments) = assess(change, std::slice::from_ref(&slot), submission, bench, wanted)?;
    let (Some(assessment), Some(slot)) = (assessments.and_then(|mut all| all.pop()), change.slot(&slot.key).cloned())
    else {
        return moved(&change, &slot, bench);
    };
    if let Some(outcome) =
        change.step(&slot).checks.iter().any(|check| check.rule.reads_tree()).then(|| waiting(&change)).flatten()
    {
        return Ok(outcome);
    }
    let outcome = if blocked || !assessment.failures.is_empty() {
        refuse(&mut change, &slot, submission, &assessment, blocked)?
    } else if is_adverse {
        escalate::review(&mut change, &slot, submission, bench)?
    } else {
        complete(&mut change, vec![(slot, assessment.evidence)], submission, bench)?
    };
    Ok(outcome.warning(assessment.warnings))
}

fn refuse(
    change: &mut Change,
    slot: &Slot,
    submission: &Submission,
    assessment: &Assessment,
    blocked: bool,
) -> Result<Outcome> {
    let words = change.words();
    let asks = blocked || !assessment.unplanned.is_empty();
    let counted = !asks && !change.step(slot).autonomous;
    change.record_event(Event::Refused {
        step: slot.key.clone(),
        checks: assessment.failed(),
        submission: submission.clone(),
        counted,
    });
    let (attempts, allowed) = (change.step_state(slot).attempts, change.step(slot).attempts());
    let question = if blocked {
        Some(escalate::blocked(change, slot, submission, assessment.failed()))
    } else if asks {
        Some(escalate::packages(change, slot, &assessment.unplanned))
    } else {
        (counted && attempts >= allowed).then(|| escalate::stuck(change, slot, assessment.failed()))
    };
    if let Some(question) = question.clone() {
        change.record_event(Event::Asked { question });
    }
    change.save()?;
    let count =
        if counted { fill(words.attempt, &[&attempts.to_string(), &allowed.to_string()]) } else { String::new() };
    let failures = if blocked { Vec::new() } else { assessment.problems() };
    let refusal = Outcome::refused(change, Some(slot), failures).led_by(fill(words.not_done, &[slot.id(), &count]));
    Ok(match question {
        Some(question) if asks => {
            Outcome { outcome: OutcomeKind::Waiting, exit: Exit::Waiting, ..refusal }.asking(change, &[question])
        }
        Some(question) => refusal.asking(change, &[question]),
        None => refusal.then(change, words.send_again, &prompt::done_command(change, slot)),
    })
}

/// Records steps as done, then does what follows: ticks, a commit, and the next prompt.
pub(super) fn complete(
    change: &mut Change,
    steps: Vec<(Slot, Vec<Evidence>)>,
    submission: &Submission,
    bench: &mut Bench,
) -> Result<Outcome> {
    let commit_base = change.state.commit_base.clone();
    let (mut commits, mut ticks, mut last, mut proof) = (false, false, None, Vec::new());
    for (slot, evidence) in steps {
        let step = change.step(&slot);
        let tree = if step.checks.iter().any(|check| check.rule.reads_tree()) { bench.remembered()? } else { None };
        let excused = evidence.iter().any(|evidence| evidence.result == Standing::Excused);
        let submission =
            Submission { no_change: submission.no_change.clone().filter(|_| excused), ..submission.clone() };
        (commits, ticks) = (commits || step.commit, ticks || !slot.tasks.is_empty());
        proof = evidence
            .iter()
            .filter(|evidence| evidence.run.is_some())
            .map(|evidence| change.words().evidence(evidence))
            .collect();
        let (key, tasks, commit) = (slot.key.clone(), change.task_keys(&slot), step.commit);
        change.record_event(Event::Done(Completion {
            step: key,
            submission,
            tasks,
            evidence,
            tree,
            commit,
            imported: false,
        }));
        last = Some(slot);
    }
    settle::settle(change, bench)?;
    change.save()?;
    let Some(slot) = last else { return Ok(show::after_saving(change, None, bench)) };
    let mut warnings = Vec::new();
    if let Some(plan) = change.readable_plan().filter(|_| ticks) {
        let finished: std::collections::HashSet<_> =
            change.finished_tasks().iter().flat_map(|task| [&task.key, &task.id]).collect();
        let by_id = plan.path != plan::Plan::find(&change.document("")).unwrap_or_default();
        let ticked = plan::tick(plan, |task| finished.contains(if by_id { &task.id } else { &task.key }));
        warnings.extend(ticked.err().map(|error| format!("the plan was not ticked: {error:#}")));
    }
    if change.step(&slot).checks.iter().any(|check| matches!(check.rule, Rule::Plan(_))) {
        warnings.extend(change.readable_plan().into_iter().flat_map(|plan| plan.warnings.iter().take(5).cloned()));
        warnings.extend(super::changes::overlap_warnings(change).unwrap_or_default());
    }
    change.unlock();
    if commits && change.workspace.config.git.commit {
        match commit::commit(change, &slot, commit_base.as_ref(), bench, &mut warnings) {
            Ok(id) => proof.extend(id.map(|id| fill(change.words().committed, &[&id]))),
            Err(error) => warnings.push(format!("nothing was committed: {error:#}")),
        }
    }
    let mut outcome = show::after_saving(change, Some(slot.stage), bench);
    if change.step(&slot).report {
        outcome.report = Report::of(change, bench).ok().map(Box::new);
    }
    let proof = if proof.is_empty() { String::new() } else { format!(" ({})", proof.join(change.words().semicolon)) };
    Ok(outcome.led_by(fill(change.words().step_done, &[slot.id(), &proof])).warning(warnings))
}

pub fn skip(mut change: Change, stage: Option<usize>, step: Option<&str>, output: Option<String>) -> Result<Outcome> {
    let bench = &mut Bench::new(change.workspace);
    let slot = match locate(&change, stage, step, bench)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    if !change.step(&slot).optional {
        let fix = change.addressed(&format!("Do it, then: `{}`", prompt::done_command(&change, &slot)));
        return fail("required-step", format!("step `{}` is required, and cannot be skipped", slot.id()), fix);
    }
    if let Some(outcome) = waiting(&change) {
        return Ok(outcome);
    }
    let submission = Submission { output, ..Submission::default() };
    change.record_event(Event::Skipped(Completion {
        step: slot.key.clone(),
        submission,
        tasks: change.task_keys(&slot),
        ..Completion::default()
    }));
    settle::settle(&mut change, bench)?;
    change.save()?;
    Ok(show::after_saving(&mut change, Some(slot.stage), bench).led_by(fill(change.words().step_skipped, &[slot.id()])))
}

pub fn check(change: Change) -> Result<Outcome> {
    let bench = &mut Bench::new(change.workspace);
    let mut change = settle::settled(change, bench)?;
    change.unlock();
    if change.current_stage().is_none() {
        return Ok(show::present(&change, None, bench, None)?.recorded());
    }
    let slot = match locate(&change, None, None, bench)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    if let Some(question) = change.settings_question() {
        return Ok(Outcome::waiting(&change, &[question]));
    }
    let inspection = Inspection { change: &change, slot: &slot, submission: &Submission::default(), reuse: true };
    let assessment = inspection.assess(bench, |rule| !matches!(rule, Rule::Verdict(_)))?;
    let (words, questions) = (change.words(), change.obstacles());
    let outcome = if assessment.failures.is_empty() && questions.is_empty() {
        Outcome::about(&change, Some(&slot)).led_by(fill(words.checks_hold, &[slot.id()]))
    } else {
        Outcome::refused(&change, Some(&slot), assessment.problems()).led_by(fill(words.checks_fail, &[slot.id()]))
    };
    let outcome = if questions.is_empty() {
        outcome.then(&change, words.when_done, &prompt::done_command(&change, &slot))
    } else {
        outcome.asking(&change, &questions)
    };
    Ok(outcome.warning(assessment.warnings))
}

/// All or nothing. A step that never began has changed nothing, so its work cannot be claimed this way.
pub fn complete_stage(change: Change, stage: Option<usize>) -> Result<Outcome> {
    let bench = &mut Bench::new(change.workspace);
    if stage.is_some_and(|stage| change.is_complete(stage)) {
        return show::present(&change, stage, bench, None);
    }
    let first = match locate(&change, stage, None, bench)? {
        Continue(slot) => slot,
        Break(outcome) => return Ok(outcome),
    };
    let change = settle::settled(change, bench)?;
    if change
        .obstacles()
        .iter()
        .any(|question| question.kind != Kind::Approval || question.step.as_ref() != Some(&first.key))
    {
        return Ok(Outcome::waiting(&change, &change.obstacles()));
    }
    let others = change.slots_of(first.stage).iter().filter(|slot| change.is_pending(slot) && slot.key != first.key);
    let slots: Vec<_> = std::iter::once(&first).chain(others).cloned().collect();
    let (mut change, assessments) = assess(change, &slots, &Submission::default(), bench, |_| true)?;
    let Some(assessments) = assessments
        .filter(|_| slots.iter().all(|slot| change.slot(&slot.key).is_some_and(|now| now.tasks == slot.tasks)))
    else {
        return moved(&change, &first, bench);
    };
    let named = |(slot, assessment): (&Slot, &Assessment)| {
        let problems = assessment.problems().into_iter();
        problems
            .map(|problem| Problem { message: format!("{}: {}", slot.id(), problem.message), ..problem })
            .collect::<Vec<_>>()
    };
    let failures: Vec<_> = slots.iter().zip(&assessments).flat_map(named).take(20).collect();
    if !failures.is_empty() {
        let next = format!("steprail run {}", change.stage_name(&first));
        return Ok(Outcome::refused(&change, Some(&first), failures).led_by(change.words().nothing_completed).then(
            &change,
            change.words().next,
            &next,
        ));
    }
    let warnings: Vec<_> = assessments.iter().flat_map(|assessment| assessment.warnings.clone()).collect();
    let steps = slots.into_iter().zip(assessments.into_iter().map(|assessment| assessment.evidence)).collect();
    Ok(complete(&mut change, steps, &Submission::default(), bench)?.warning(warnings))
}
