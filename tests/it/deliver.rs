//! The `deliver` flow: scenarios, reminders and memory.

use crate::support::{Sandbox, agent::Agent, samples::questions};

#[test]
fn only_a_run_passes_a_scenario_and_an_edit_makes_it_stale() {
    let app = Sandbox::library();
    let mut agent = Agent::start(&app, "--flow deliver");
    agent.until("deliver/scenarios").send(3).sees("no acceptance scenario").until("deliver/work");
    for _ in 0..5 {
        agent.send(3).sees("slugs (not run)");
    }
    agent
        .call("scenario run", 3)
        .sees("`cargo test slugify` ran no test")
        .call("run deliver", 0)
        .sees("⚠ Failing: slugs");
    app.rejects("scenario pass slugs");
    agent.work();
    app.ok("scenario list").says("✓ slugs (passed) Titles become slugs");
    app.append("README.md", "An edit\n");
    agent.send(3).sees("slugs (stale)").call("scenario run slugs", 0).send(0);
    app.append("README.md", "Another\n");
    agent.send(3).call("scenario run", 0).send(0).sees("is finished");
    app.write("tests/words.rs", "#[test]\nfn other() {}\n");
    app.run("audit").exits(3).says("scenario slugs");
}

#[test]
fn a_cases_arguments_pass_through_no_shell() {
    let app = Sandbox::project();
    app.write("check.sh", "printf '[%s]' \"$@\" > ../arguments");
    app.ok("start demo --flow deliver");
    app.rejects("scenario add a --command 'rm -rf'").remarks("Use one of: test");
    app.ok("scenario add a -- 'two words' '$(touch pwned)' '; exit 1'");
    app.ok("scenario run");
    assert_eq!(app.read("../arguments"), "[two words][$(touch pwned)][; exit 1]");
}

#[test]
fn only_a_person_passes_a_manual_case_or_waives() {
    for settings in ["any", "direct"] {
        let app = Sandbox::project();
        app.ok(&format!("config set approvals {settings}"));
        let mut agent = Agent::start(&app, "--flow deliver");
        app.ok("scenario add looks --manual 'Open the page'");
        agent.send(0).send(0).call("scenario run", 4).sees("Open the page").relay("fail", "It is blank");
        app.ok("scenario list").says("looks (failing)");
        app.run("scenario waive looks --reason 'No browser'").exits(4);
        app.run("run deliver --done").exits(4);
        if settings == "direct" {
            app.answer("waive").exits(3);
            continue;
        }
        app.answer("keep").exits(0);
        agent.call("scenario run", 4).relay("pass", "Looks right").send(0);
        app.write("edit.txt", "");
        agent
            .send(3)
            .sees("looks (stale)")
            .call("scenario waive looks --reason 'No browser'", 4)
            .relay("waive", "Fine")
            .send(0);
        app.ok("audit").says("Waived scenario looks");
    }
}

#[test]
fn reminders_come_and_go() {
    let app = Sandbox::project();
    Agent::start(&app, "--flow deliver").until("deliver/work");
    app.ok("run deliver").omits("⚠");
    for _ in 0..8 {
        app.ok("note --kind code edited");
    }
    app.ok("run deliver").says("8 notes since you last tested").says("have not reflected");
    app.ok("note --kind reflect looked");
    app.ok("scenario run");
    app.ok("run deliver").omits("⚠");
    app.run_with_input("decide -", questions().to_string()).exits(0);
    app.run("run deliver").exits(4).says("Pick your own next move").says("Where do tokens live");
}

#[test]
fn a_reset_clears_memory_and_results_and_keeps_the_goal_and_answers() {
    let app = Sandbox::project();
    Agent::start(&app, "--flow deliver").until("deliver/work");
    app.run_with_input("memory put -", "字".repeat(10_000)).exits(0);
    app.ok("memory put 'The cache is the culprit'");
    app.run_with_input("memory put -", "字".repeat(10_001)).exits(1).remarks("10,000");
    assert_eq!(app.ok("memory get").stdout, "The cache is the culprit\n");
    app.ok("brief").says("The cache is the culprit");
    app.ask(1, "Which?");
    app.ok("answer 1 b --note please");
    app.ok("scenario run");
    app.ok("run deliver --reset").says("Goal: Add slugify").says("Which? → b").says("slugs (not run)").omits("culprit");
}

#[test]
fn an_abandoned_change_runs_nothing_and_takes_no_record_until_it_is_taken_up_again() {
    let app = Sandbox::project();
    app.ok("start demo --flow deliver");
    app.ok("scenario add a -- x");
    app.ok("change abandon");
    let lines = ["scenario run", "scenario add b -- y", "note hello", "memory put hello", "change claim"];
    for line in lines.iter().chain(&["scenario waive a --reason hard"]) {
        app.rejects(line).remarks("was abandoned");
    }
    assert_eq!(app.test_runs(), 0);
    app.ok("run deliver --reset");
    for line in lines {
        app.ok(line);
    }
}

#[test]
fn a_scenario_that_ran_while_its_change_was_abandoned_is_not_recorded() {
    let app = Sandbox::project();
    app.write("check.sh", format!("'{}' change abandon", crate::support::BINARY));
    app.ok("start demo --flow deliver");
    app.ok("scenario add a -- x");
    app.run("scenario run").exits(1).remarks("was abandoned");
    std::assert_matches!(app.events("scenarioRan")[..], []);
}
