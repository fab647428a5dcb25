//! Acceptance scenarios. Only a run passes one; only a person passes a manual case, or waives.

use anyhow::Result;

use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        limits, name,
        phrase::say,
        problem::{Problem, fail, suggest},
        syntax, text,
        words::fill,
    },
    checks,
    engine::{Outcome, OutcomeKind, call::Call, notice::Notice},
    formats::questions::QuestionId,
    model::{AnswerEffect, Case, Choice, Event, Question, QuestionKind, Scenario},
    prompt,
    run::Reuse,
    store::{Change, Transaction, sightings::Subject},
};

pub fn add(call: &mut Call, scenario: &str, description: &str, mut case: Case) -> Result<Notice> {
    name::require("scenario", scenario)?;
    limits::SUMMARY.admit("the scenario", description.len() + syntax::json(&case).len())?;
    let workspace = call.workspace;
    if let Case::Command { name, args } = &mut case {
        if workspace.config.command(name).is_none() {
            let known = workspace.config.commands.keys().filter(|name| !workspace.config.is_off(name));
            let fix = say!(
                "`{0}` takes a name under [commands] in config.toml. {1}",
                Invocation::flagged("command"),
                suggest(name, known)
            );
            return fail(Code::NoCommand, format!("no `{}` command is configured", text::line(name, 80)), fix);
        }
        // Commands run at the root, and the journal holds no absolute path.
        let root = format!("{}{}", workspace.project.root.display(), std::path::MAIN_SEPARATOR);
        for arg in args {
            *arg = arg.replace(&root, "");
        }
    }
    let mut change = call.begin()?;
    let scenario = &named(&change, scenario);
    let is_known = |known: &Scenario| known.cases.contains(&case) && ["", &known.description].contains(&description);
    if !change.state.scenarios.get(scenario).is_some_and(is_known) {
        change.record(Event::ScenarioAdded { scenario: scenario.clone(), description: description.to_owned(), case });
    }
    change.save()?;
    Ok(Notice::new(format!("✓ Scenario {scenario} has {} case(s).", change.state.scenarios[scenario].cases.len())))
}

fn named(change: &Change, typed: &str) -> String {
    name::among(typed, || change.state.scenarios.keys().cloned().collect())
}

fn chosen(change: &Change, typed: &[String]) -> Result<Vec<String>> {
    let (known, names) = (&change.state.scenarios, typed.iter().map(|name| named(change, name)).collect::<Vec<_>>());
    match names.iter().find(|name| !known.contains_key(*name)) {
        Some(name) => fail(
            Code::UnknownScenario,
            format!("there is no scenario `{}`", text::line(name, 80)),
            suggest(name, known.keys()),
        ),
        None if names.is_empty() => {
            Ok(known.iter().filter(|(_, scenario)| !scenario.waived).map(|(name, _)| name.clone()).collect())
        }
        None => Ok(names),
    }
}

fn ask(change: &mut Transaction, id: String, title: String, context: String, options: Vec<Choice>) -> Question {
    let question = Question {
        id: QuestionId::Name(id),
        kind: QuestionKind::Scenario,
        title,
        context,
        options,
        ..Question::default()
    };
    if !change.state.questions.contains(&question) {
        change.record(Event::Asked { question: question.clone() });
    }
    question
}

pub fn waive(call: &mut Call, scenario: &str, reason: &str) -> Result<Outcome> {
    let mut change = call.begin()?;
    let scenario = &chosen(&change, &[scenario.to_owned()])?.remove(0);
    let words = change.words();
    let options = vec![
        Choice::new("waive", words.waive_scenario_option, Some(AnswerEffect::WaiveScenario(scenario.clone()))),
        Choice::new("keep", words.keep_scenario_option, None),
    ];
    let question = ask(
        &mut change,
        format!("waive-{scenario}"),
        fill(words.waive_scenario, &[scenario]),
        reason.to_owned(),
        options,
    );
    change.save()?;
    Ok(Outcome::waiting(&change, &[question]))
}

pub fn run(call: &mut Call, names: &[String]) -> Result<Outcome> {
    let (before, workspace) = (call.open()?, call.workspace);
    if before.state.scenarios.is_empty() {
        return Ok(Outcome::refused(&before, before.current(), vec![checks::scenarios::none()]));
    }
    let (names, checkout) = (chosen(&before, names)?, &mut call.checkout);
    checkout.fingerprint()?;
    let problems: Vec<Option<Problem>> = checkout.steadily(|checkout| {
        let (scenarios, reuse) = (&before.state.scenarios, Reuse::Pass);
        names.iter().map(|name| checks::scenarios::run(workspace, name, &scenarios[name], checkout, reuse)).collect()
    })?;
    let tree = checkout.fingerprint()?;
    let mut change = call.begin()?;
    let (words, mut questions, mut lines) = (change.words(), Vec::new(), Vec::new());
    for (name, problem) in names.iter().zip(&problems) {
        // A case that was added meanwhile has not run.
        let cases = &before.state.scenarios[name].cases;
        let Some(scenario) = change.state.scenarios.get(name).filter(|now| now.cases == *cases).cloned() else {
            continue;
        };
        let manual: Vec<_> = cases
            .iter()
            .filter_map(|case| if let Case::Manual(steps) = case { Some(steps.as_str()) } else { None })
            .collect();
        if manual.len() < cases.len() {
            change.record(Event::ScenarioRan { scenario: name.clone(), passed: problem.is_none(), tree: tree.clone() });
        }
        if let Some(problem) = problem {
            change.note_trouble(Subject::Scenario(name.clone()), vec![problem.into()]);
        }
        if !manual.is_empty() && problem.is_none() && scenario.observed != Some((true, tree.clone())) {
            let observe = |passed| Some(AnswerEffect::Observe { scenario: name.clone(), passed, tree: tree.clone() });
            let options = vec![
                Choice::new("pass", words.pass_option, observe(true)),
                Choice::new("fail", words.fail_option, observe(false)),
            ];
            questions.push(ask(
                &mut change,
                format!("try-{name}"),
                fill(words.try_scenario, &[name]),
                manual.join("\n"),
                options,
            ));
        } else if problem.is_none() {
            lines.push(format!("✓ {name}"));
        }
    }
    change.save()?;
    let outcome =
        Outcome::refused(&change, change.current(), problems.into_iter().flatten().collect()).led_by(lines.join("\n"));
    Ok(match (outcome.failures.is_empty(), questions.is_empty()) {
        (true, true) => outcome.ending_as(OutcomeKind::Step).then(words.next, next_command(&change)),
        (true, false) => outcome.ending_as(OutcomeKind::Waiting).asking(&change, &questions),
        (false, true) => outcome.then(words.send_again, Invocation::of("scenario").word("run")),
        (false, false) => outcome.asking(&change, &questions),
    })
}

fn next_command(change: &Change) -> Invocation {
    change.current().map_or_else(Invocation::resume, prompt::done_command)
}
