//! Presenting where a change stands.

use anyhow::Result;

use super::{Outcome, OutcomeKind, settle, views::proof::ProofView};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
        words::{fill, refusals, tell},
    },
    checks,
    formats::spec::SpecFolder,
    prompt::{self, Closing, sources},
    run::Checkout,
    store::{Change, Transaction, approvals, index, schedule},
};

/// Settles and saves what was recorded, and presents the current step.
pub fn conclude(mut change: Transaction, stage: Option<usize>, checkout: &mut Checkout) -> Result<Outcome> {
    settle::settle(&mut change, checkout)?;
    Ok(after_saving(&change.commit()?, stage, checkout))
}

/// What is saved stays saved, so a fault in the next prompt must not read as a failure of this call.
pub fn after_saving(change: &Change, stage: Option<usize>, checkout: &mut Checkout) -> Outcome {
    let presented = self::stage(change, stage, checkout, None).unwrap_or_else(|error| {
        Outcome::refused(change, change.current(), vec![error.into()]).then(change.words().next, Invocation::resume())
    });
    presented.recorded()
}

/// The answer to a call that was sent again after it had done its work.
pub fn again(change: &Change, said: Phrase, checkout: &mut Checkout) -> Result<Outcome> {
    Ok(stage(change, None, checkout, None)?.recorded().led_by(said))
}

/// The unfinished changes that this one waits for.
pub fn blockers(change: &Change) -> Vec<Problem> {
    let problem = |(name, reason): (&str, &str)| {
        let fix = say!(refusals().finish_need, Invocation::resume().on(name), schedule::drop_need(&change.name, name));
        Problem::new(Code::Blocked, tell!(blocked, change.name, name, reason), fix)
    };
    schedule::blockers(change).into_iter().map(problem).collect()
}

/// The refusal for a stage that comes after an unfinished one.
pub fn out_of_order(change: &Change, stage: usize) -> Option<Outcome> {
    let first = &change.stages[change.current_stage().filter(|&current| current < stage)?].name;
    let message = tell!(earlier_stage, first, change.stages[stage].name);
    let refusal =
        Outcome::refused(change, None, vec![Problem::new(Code::EarlierStage, message, refusals().finish_first)]);
    Some(refusal.then(change.words().next, Invocation::run(first)))
}

pub fn without_plan(change: &Change, stage: usize) -> Option<Outcome> {
    let refusal = || Outcome::refused(change, None, vec![change.plan_problem()]);
    change.lacks_plan(stage).then(|| refusal().then(change.words().next, Invocation::run(&change.stages[stage].name)))
}

/// The refusal while a document that was approved is missing or empty.
pub fn without_document(change: &Change) -> Option<Outcome> {
    let (step, lost) =
        change.current().map(|step| (step, approvals::lost(step))).filter(|(_, lost)| !lost.is_empty())?;
    Some(Outcome::refused(change, Some(step), lost).then(change.words().next, Invocation::run(step.key.stage())))
}

/// The current step, or that of the given stage. `bytes` is a budget for its prompt.
pub fn stage(change: &Change, stage: Option<usize>, checkout: &mut Checkout, bytes: Option<usize>) -> Result<Outcome> {
    let current = change.current_stage();
    let Some(stage) = stage.or(current).filter(|&stage| !change.is_complete(stage)) else {
        return Ok(complete(change, stage));
    };
    let blockers = blockers(change);
    if !blockers.is_empty() {
        return Ok(Outcome::held(change, blockers));
    }
    let Some(step) = change.next_in(stage).filter(|_| !change.lacks_plan(stage)) else {
        return Ok(out_of_order(change, stage).or_else(|| without_plan(change, stage)).unwrap_or_default());
    };
    if let Some(refusal) = without_document(change) {
        return Ok(refusal);
    }
    let earlier = current.filter(|&current| current < stage).map(|current| change.stages[current].name.as_str());
    if earlier.is_none() {
        checks::write_skeletons(step)?;
    }
    let questions = if earlier.is_none() { change.obstacles() } else { Vec::new() };
    // The step's tasks are under way elsewhere, so its prompt is for nobody here.
    if questions.iter().any(|question| question.lane.is_some()) {
        return Ok(Outcome::waiting(change, &questions));
    }
    let (closing, next) = match earlier {
        Some(earlier) => (Closing::After(earlier), Invocation::run(earlier)),
        None if questions.is_empty() => (Closing::Done, prompt::done_command(step)),
        None => (Closing::Waiting(&questions), Invocation::resume()),
    };
    let prompt = Some(prompt::compose(step, closing, checkout, bytes)?);
    let outcome = Outcome { prompt, next: Some(next), ..Outcome::about(change, Some(step)) };
    if questions.is_empty() {
        return Ok(outcome);
    }
    Ok(outcome.ending_as(OutcomeKind::Waiting).asking(change, &questions))
}

/// The change's own folder, and the living spec if the change merges into it.
fn written_folders(change: &Change) -> String {
    let project = &change.workspace.project;
    let merges = change.steps().any(|step| step.definition.requirements_rule().is_some_and(|rule| rule.merge));
    let living = Some(SpecFolder::living(project).0).filter(|living| merges && living.exists());
    [change.folder()].into_iter().chain(living).map(|folder| project.shown(&folder)).collect::<Vec<_>>().join(", ")
}

/// What a finished change has proved, and where its reviewer reads more.
fn parting(change: &Change) -> Phrase {
    let (words, proof) = (change.words(), ProofView::of(change));
    let verdict = proof.comparison.is_some().then(|| proof.verdict.clone());
    let news = sources::news(change)
        .map(|answer| format!("{} {}", words.decided, text::line(&sources::decided(change, answer), 600)));
    let lines = news.chain(verdict).chain(proof.known_failures(words)).map(Phrase::from);
    let commit = change.wants_commit().then(|| fill(words.commit_record, &[&written_folders(change)]).into());
    Phrase::lines(lines.chain(commit).chain([say!(words.see_report, Invocation::of("report"))]))
}

fn complete(change: &Change, stage: Option<usize>) -> Outcome {
    let words = change.words();
    let name = change.stages[stage.unwrap_or(change.stages.len() - 1)].name.clone();
    let outcome =
        Outcome { stage: Some(name.clone()), ..Outcome::about(change, None) }.ending_as(OutcomeKind::Complete);
    if let Some(next) = change.current_stage() {
        let passed_over = stage.is_some_and(|stage| {
            change.is_passed_over(stage) && change.steps_of(stage).all(|step| step.record().is_none())
        });
        let said = fill(if passed_over { words.stage_passed_over } else { words.stage_complete }, &[&name]);
        return outcome.led_by(said).then(words.next, Invocation::run(&change.stages[next].name));
    }
    let all =
        if change.others_are_open() { index::summaries(change.workspace).unwrap_or_default() } else { Vec::new() };
    let blocked = schedule::blocked(&all);
    let (unblocked, others): (Vec<_>, Vec<_>) = all
        .iter()
        .filter(|other| other.is_open() && !blocked.contains_key(&other.name))
        .partition(|other| other.needs.contains(&change.name));
    let names =
        |changes: &[&index::Summary]| text::listed(&changes.iter().map(|change| &change.name).collect::<Vec<_>>(), 10);
    let outcome = outcome.led_by(parting(change)).led_by(fill(words.change_finished, &[&change.name]));
    match (&unblocked[..], &others[..]) {
        ([], []) => outcome,
        ([], open) => {
            Outcome { closing: say!(words.still_open, names(open), Invocation::of("change").word("list")), ..outcome }
        }
        ([first, ..], _) => {
            outcome.then(fill(words.unblocked, &[&names(&unblocked)]), Invocation::resume().on(&first.name))
        }
    }
}
