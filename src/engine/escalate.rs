//! Where a step cannot pass: sending the cursor back, or putting the matter to a person.

use anyhow::Result;

use super::{Outcome, OutcomeKind, present, reopening};
use crate::{
    base::{
        code::Code,
        problem::Problem,
        text,
        words::{fill, refusals, tell},
    },
    checks::{Waiver, Weighing, unchanged, verdict},
    formats::questions::QuestionId,
    model::{AnswerEffect, Choice, Event, Question, QuestionKind, StepKey, Submission},
    run::Checkout,
    specs::{merge::SpecConflict, proposal},
    store::{Step, Transaction},
};

fn obstacle(step: Step, title: String, context: String, options: Vec<Choice>) -> Question {
    let id = QuestionId::Name(format!("{}-{:.4}", step.id(), text::digest(step.key.as_str())));
    Question {
        id,
        kind: QuestionKind::Obstacle,
        title,
        context,
        step: Some(step.key.clone()),
        options,
        ..Question::default()
    }
}

fn waiving(step: Step, Waiver { checks, tests }: Waiver) -> AnswerEffect {
    AnswerEffect::Waive { step: step.key.clone(), checks, tests: tests.into_iter().collect() }
}

fn retry_waive_stop(step: Step, waiver: Waiver, back: Option<StepKey>) -> Vec<Choice> {
    let words = step.change.words();
    let what = words.waived(&waiver.checks, &Vec::from_iter(waiver.tests.clone()));
    let waive = (!what.is_empty())
        .then(|| Choice::new("waive", fill(words.waive_option, &[&what]), Some(waiving(step, waiver))));
    let retry = Choice::new("retry", words.retry_option, Some(AnswerEffect::Retry(step.key.clone()))).back_to(back);
    // A step that must keep to what an earlier one wrote may be stuck because that was wrong.
    let redo = unchanged::frozen_by(step).map(|earlier| {
        let label = fill(words.back_option, &[&earlier.name()]);
        Choice::new("back", label, Some(AnswerEffect::Retry(step.key.clone()))).back_to(Some(earlier.key.clone()))
    });
    [Some(retry), redo, waive, Some(Choice::new("stop", words.stop_option, Some(AnswerEffect::Stop)))]
        .into_iter()
        .flatten()
        .collect()
}

pub fn stuck(step: Step, waiver: Waiver) -> Question {
    let title = fill(step.change.words().stuck, &[&step.name(), &step.state().attempts.to_string()]);
    obstacle(step, title, String::new(), retry_waive_stop(step, waiver, None))
}

pub fn blocked(step: Step, reason: &str, waiver: Waiver) -> Question {
    let title = fill(step.change.words().blocked, &[&step.name()]);
    obstacle(step, title, reason.to_owned(), retry_waive_stop(step, waiver, None))
}

pub fn packages(step: Step, packages: &[String]) -> Question {
    let words = step.change.words();
    Question {
        id: QuestionId::Name(format!("packages-{:.6}", text::digest(packages.join(" ")))),
        kind: QuestionKind::Packages,
        title: fill(words.new_packages, &[&text::listed(packages, 20)]),
        step: Some(step.key.clone()),
        options: vec![
            Choice::new("allow", words.allow_packages, Some(AnswerEffect::Allow(packages.to_vec()))),
            Choice::new("reject", words.reject_packages, None),
        ],
        ..Question::default()
    }
}

/// Its id follows the diff, so that no answer is taken for one that the person did not see.
pub fn tests(step: Step, Weighing { tests, account, digest }: &Weighing) -> Question {
    let (words, accept) =
        (step.change.words(), AnswerEffect::AcceptTests { tests: tests.clone(), diff: digest.clone() });
    let editing = unchanged::editing(step).unwrap_or(step).key.clone();
    Question {
        id: QuestionId::Name(format!("tests-{digest:.6}")),
        kind: QuestionKind::Tests,
        title: words.weigh_tests.to_owned(),
        context: account.clone(),
        step: Some(step.key.clone()),
        options: vec![
            Choice::new("accept", words.accept_tests, Some(accept)),
            Choice::new("reject", words.reject_tests, Some(AnswerEffect::RestoreTests)).back_to(Some(editing)),
        ],
        ..Question::default()
    }
}

pub fn conflict(step: Step, conflict: &SpecConflict) -> Question {
    let words = step.change.words();
    let writing = step.earlier().find(|it| !it.is_passed_over() && it.definition.requirements_rule().is_some());
    let options = vec![
        Choice::new(proposal::TAKE_CHANGE, words.take_change, None),
        Choice::new(proposal::KEEP_SPEC, words.keep_spec, None),
        Choice::new("revise", words.revise_delta, None).back_to(Some(writing.unwrap_or(step).key.clone())),
    ];
    let title = fill(words.spec_conflict, &[&text::line(&conflict.place, 300)]);
    Question { id: QuestionId::Name(conflict.id()), ..obstacle(step, title, words.sides(conflict).join("\n"), options) }
}

/// Findings grouped worst first. A line that names no severity stays with the one above it.
fn grouped(findings: &str, severities: &[String]) -> String {
    let mut rank = 0;
    let ranked = findings.lines().map(|line| {
        let start = text::folded(line.trim_start_matches(|c: char| !c.is_alphabetic()));
        rank = severities
            .iter()
            .position(|severity| start.starts_with(&severity.to_lowercase()))
            .map_or(rank, |at| at + 1);
        (rank, line)
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n")
}

/// Follows the route of a verdict that does not pass.
pub fn review(
    mut change: Transaction,
    key: &StepKey,
    submission: &Submission,
    checkout: &mut Checkout,
) -> Result<Outcome> {
    change.record(Event::Reviewed { step: key.clone(), submission: submission.clone() });
    let (words, step) = (change.words(), change.known_step(key)?);
    let verdict = submission.verdict.as_deref().unwrap_or_default();
    let Some(rule) = step.definition.verdict_rule() else { anyhow::bail!("{} takes no verdict", step.key) };
    let findings = grouped(submission.output.as_deref().unwrap_or(verdict), &rule.severities);
    let route = rule.back.get(verdict).or_else(|| rule.ask.get(verdict));
    let target = route.and_then(|route| step.route(route)).unwrap_or(step);
    let rounds = step.state().rounds;
    let waiver = Waiver { checks: vec![verdict::id()], ..Waiver::default() };
    let (title, options) = if !rule.back.contains_key(verdict) {
        let options = vec![
            Choice::new("fix", words.fix_option, Some(AnswerEffect::Retry(step.key.clone())))
                .back_to(Some(target.key.clone())),
            Choice::new("accept", words.accept_option, Some(waiving(step, waiver))),
            Choice::new("pause", words.stop_option, Some(AnswerEffect::Stop)),
        ];
        (fill(words.verdict_given, &[&step.name(), verdict]), options)
    } else if rounds >= rule.rounds.map_or(step.definition.attempts(), Into::into) {
        let title = fill(words.rounds_used, &[&step.name(), verdict, &rounds.to_string()]);
        (title, retry_waive_stop(step, waiver, Some(target.key.clone())))
    } else {
        let said = fill(words.sent_back, &[verdict, target.key.as_str()]);
        change.record(reopening::back_to(target, &findings, true)?);
        let failure = Problem::new(Code::Verdict, tell!(adverse, verdict), refusals().do_reopened);
        let outcome = present::conclude(change, None, checkout)?.led_by(said);
        return Ok(Outcome { failures: vec![failure], ..outcome }.ending_as(OutcomeKind::Refused));
    };
    let question = obstacle(step, title, findings, options);
    change.record(Event::Asked { question: question.clone() });
    change.save()?;
    Ok(Outcome::waiting(&change, &[question]).led_by(words.not_done_waiting))
}
