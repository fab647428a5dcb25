//! What is wrong with a change's record, with nothing run.

use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::Problem, text},
    checks,
    model::CheckResult,
    proof::undone,
    store::{Change, Step, approvals, pins},
};

/// Up to and including the stage at position `last`.
pub fn faults(change: &Change, last: usize) -> Vec<Problem> {
    let (covered, beyond): (Vec<_>, Vec<_>) = change.steps().partition(|step| step.stage <= last);
    // A document that a later step is free to edit is judged where the change stands.
    let at = beyond.into_iter().find(|step| step.is_pending());
    let stale =
        approvals::in_force(change, at).into_keys().filter(|file| !approvals::is_approved(change, file)).map(|file| {
            let fix = say!("Restore it, or reopen the step that approves it with `{0}`.", Invocation::flagged("back"));
            Problem::new(Code::ApprovalStale, format!("{} changed after its approval", change.shown(&file)), fix)
        });
    unfinished(change, last).into_iter().chain(unproved(change, &covered)).chain(stale).collect()
}

pub fn discarded(change: &Change) -> Option<Problem> {
    let undone = undone::files(change);
    let message = format!("its work is gone: these are as they were before it: {}", text::listed(&undone, 10));
    undone::is_whole(change)
        .then(|| Problem::new(Code::WorkGone, message, "Bring the work back, or remove the change."))
}

fn unfinished(change: &Change, last: usize) -> Vec<Problem> {
    let open: Vec<_> =
        (0..=last).filter(|&stage| !change.is_complete(stage)).map(|stage| &change.stages[stage].name).collect();
    let fix = say!("Finish it: `{0}`", Invocation::resume().on(&change.name));
    let problems = [
        change
            .state
            .abandoned
            .then(|| Problem::new(Code::Abandoned, "the change was abandoned", "Take it up again, or leave it out.")),
        (!open.is_empty())
            .then(|| Problem::new(Code::Unfinished, format!("unfinished: {}", text::listed(&open, 10)), fix)),
    ];
    problems.into_iter().flatten().collect()
}

fn unproved(change: &Change, slots: &[Step]) -> Vec<Problem> {
    let done = || slots.iter().filter_map(|step| Some((step, step.record().filter(|record| !record.skipped)?)));
    let was_advised =
        done().any(|(_, record)| record.evidence.iter().any(|evidence| evidence.result == CheckResult::Advised));
    // A check that the underlying branch added after the step was done can have left no evidence.
    let needs_evidence = |step: Step| checks::need_evidence(step) && pins::is_as_pinned(step);
    let bare = done().filter(|(step, record)| {
        record.evidence.is_empty()
            && (needs_evidence(**step) || (record.imported && !step.definition.checks.is_empty()))
    });
    let bare: Vec<_> = bare.map(|(step, _)| step.key.as_str()).collect();
    let fix = say!("Reopen the first of them with `{0}`, and do them with the checks on.", Invocation::flagged("back"));
    let problems = [
        (was_advised || change.state.start.pins.contains_key("checks")).then(|| {
            Problem::new(
                Code::OnlyAdvised,
                "the checks only advised, so nothing is proved",
                say!("Set `checks = \"enforce\"`, and redo the steps with `{0}`.", Invocation::flagged("reset")),
            )
        }),
        (!bare.is_empty())
            .then(|| Problem::new(Code::Unproved, format!("done with no evidence: {}", text::listed(&bare, 10)), fix)),
    ];
    problems.into_iter().flatten().collect()
}
