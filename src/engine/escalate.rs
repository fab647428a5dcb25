//! Where a step cannot pass: sending the cursor back, or putting the matter to a person.

use anyhow::Result;

use super::{Outcome, OutcomeKind, reopen, show};
use crate::{
    base::{code::Code, problem::Problem, text, words::fill},
    formats::{questions::QuestionId, stage::Rule},
    model::{AnswerEffect, Choice, Event, Question, QuestionKind, Submission},
    run::Checkout,
    store::{Change, Step},
};

fn obstacle(slot: &Step, title: String, context: String, options: Vec<Choice>) -> Question {
    let id = QuestionId::Name(format!("{}-{:.4}", slot.id(), text::digest(&slot.key)));
    Question {
        id,
        kind: QuestionKind::Obstacle,
        title,
        context,
        step: Some(slot.key.clone()),
        options,
        ..Question::default()
    }
}

fn waiver(slot: &Step, checks: Vec<String>) -> AnswerEffect {
    AnswerEffect::Waive { step: slot.key.clone(), checks }
}

fn retry_waive_stop(change: &Change, slot: &Step, checks: Vec<String>, back: Option<String>) -> Vec<Choice> {
    let words = change.words();
    let waive = (!checks.is_empty())
        .then(|| Choice::new("waive", fill(words.waive_option, &[&checks.join(", ")]), Some(waiver(slot, checks))));
    let retry = Choice::new("retry", words.retry_option, Some(AnswerEffect::Retry(slot.key.clone()))).back_to(back);
    // A step that must keep to what an earlier one wrote may be stuck because that was wrong.
    let froze = change.step(slot).rules().find_map(|rule| match rule {
        Rule::Unchanged(rule) => change.route(slot, rule.since.as_ref()?),
        _ => None,
    });
    let redo = froze.map(|earlier| {
        let label = fill(words.back_option, &[&change.step_name(earlier)]);
        Choice::new("back", label, Some(AnswerEffect::Retry(slot.key.clone()))).back_to(Some(earlier.key.clone()))
    });
    [Some(retry), redo, waive, Some(Choice::new("stop", words.stop_option, Some(AnswerEffect::Stop)))]
        .into_iter()
        .flatten()
        .collect()
}

pub fn stuck(change: &Change, slot: &Step, checks: Vec<String>) -> Question {
    let title = fill(change.words().stuck, &[&change.step_name(slot), &change.step_state(slot).attempts.to_string()]);
    obstacle(slot, title, String::new(), retry_waive_stop(change, slot, checks, None))
}

pub fn blocked(change: &Change, slot: &Step, submission: &Submission, checks: Vec<String>) -> Question {
    let title = fill(change.words().blocked, &[&change.step_name(slot)]);
    obstacle(slot, title, submission.output.clone().unwrap_or_default(), retry_waive_stop(change, slot, checks, None))
}

pub fn packages(change: &Change, slot: &Step, packages: &[String]) -> Question {
    let words = change.words();
    Question {
        id: QuestionId::Name(format!("packages-{:.6}", text::digest(packages.join(" ")))),
        kind: QuestionKind::Packages,
        title: fill(words.new_packages, &[&text::listed(packages, 20)]),
        step: Some(slot.key.clone()),
        options: vec![
            Choice::new("allow", words.allow_packages, Some(AnswerEffect::Allow(packages.to_vec()))),
            Choice::new("reject", words.reject_packages, None),
        ],
        ..Question::default()
    }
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
pub fn review(change: &mut Change, slot: &Step, submission: &Submission, checkout: &mut Checkout) -> Result<Outcome> {
    change.record_event(Event::Reviewed { step: slot.key.clone(), submission: submission.clone() });
    let (words, verdict) = (change.words(), submission.verdict.as_deref().unwrap_or_default());
    let Some(rule) = change.verdict_rule(slot) else { anyhow::bail!("{} takes no verdict", slot.key) };
    let findings = grouped(submission.output.as_deref().unwrap_or(verdict), &rule.severities);
    let route = rule.back.get(verdict).or_else(|| rule.ask.get(verdict));
    let target = route.and_then(|route| change.route(slot, route)).unwrap_or(slot).clone();
    let rounds = change.step_state(slot).rounds;
    let checks = vec!["verdict".to_owned()];
    let (title, options) = if !rule.back.contains_key(verdict) {
        let options = vec![
            Choice::new("fix", words.fix_option, Some(AnswerEffect::Retry(slot.key.clone())))
                .back_to(Some(target.key.clone())),
            Choice::new("accept", words.accept_option, Some(waiver(slot, checks))),
            Choice::new("pause", words.stop_option, Some(AnswerEffect::Stop)),
        ];
        (fill(words.verdict_given, &[&change.step_name(slot), verdict]), options)
    } else if rounds >= rule.rounds.map_or(change.step(slot).attempts(), Into::into) {
        let title = fill(words.rounds_used, &[&change.step_name(slot), verdict, &rounds.to_string()]);
        (title, retry_waive_stop(change, slot, checks, Some(target.key.clone())))
    } else {
        reopen::send_back(change, &target, &findings, true)?;
        let said = fill(words.sent_back, &[verdict, &target.key]);
        let failure = Problem::new(Code::Verdict, format!("the verdict is `{verdict}`"), "Do the reopened step.");
        let outcome = show::conclude(change, checkout)?.led_by(said);
        return Ok(Outcome { failures: vec![failure], ..outcome }.ending_as(OutcomeKind::Refused));
    };
    let question = obstacle(slot, title, findings, options);
    change.record_event(Event::Asked { question: question.clone() });
    change.save()?;
    Ok(Outcome::waiting(change, &[question]).led_by(words.not_done_waiting))
}
