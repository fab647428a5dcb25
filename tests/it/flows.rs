//! Each flow from end to end, by an agent that uses only the printed commands, on a real library.

use crate::support::{Sandbox, agent::Agent, library::PLAN, samples::FLOWS, tokens};

fn honest_run(flow: &str) -> (Sandbox, Vec<String>) {
    let app = Sandbox::library();
    let read = Agent::start(&app, &format!("--flow {flow}")).finish().read.clone();
    app.commit();
    app.fresh_clone().ok("audit");
    (app, read)
}

fn assert_within(flow: &str, read: &[String], calls: usize, budget: usize) {
    let used: usize = read.iter().map(|text| tokens(text)).sum();
    println!("{flow}: {} calls, {used} tokens", read.len());
    assert!(read.len() <= calls && used <= budget, "{flow} takes {} calls and {used} tokens", read.len());
}

#[test]
fn spec_keeps_to_its_budget_and_runs_the_suite_once_a_tree() {
    let (app, read) = honest_run("spec");
    assert_within("spec", &read, 44, 8200);
    let evidence =
        app.events("done").into_iter().flat_map(|done| done["evidence"].as_array().cloned().unwrap_or_default());
    let reused: Vec<_> =
        evidence.filter(|evidence| evidence["check"] == "test").map(|test| test["run"]["reused"] == true).collect();
    assert_eq!(reused, [false, false, true, true, true]);
    for file in ["plan.md", "tasks.md"] {
        assert!(!app.read(&format!(".steprail/changes/add-helpers/{file}")).contains("[ ]"), "{file}");
    }
}

#[test]
fn a_one_wave_feature_keeps_to_its_budget() {
    let app = Sandbox::library();
    let mut agent = Agent::start(&app, "");
    agent.until("prep/spec");
    app.fill_skeletons("add-helpers", PLAN.split("## Wave 2").next().unwrap());
    app.edit(".steprail/changes/add-helpers/spec.md", "- Long text is truncated\n", "");
    assert_within("feature", &agent.finish().read, 9, 2100);
}

#[test]
fn quick_keeps_to_its_budget() {
    assert_within("quick", &honest_run("quick").1, 2, 400);
}

#[test]
fn the_other_flows_finish_and_pass_their_audit() {
    for flow in FLOWS[3..].iter().chain(&["feature"]) {
        honest_run(flow);
    }
}

/// What an agent read, less what differs from run to run.
fn steady(read: &[String]) -> String {
    let varying = regex::Regex::new(r"\d+\.\ds|approve-[0-9a-f]{6}|test-[0-9a-f]{6}").unwrap();
    varying.replace_all(&read.concat(), "…").into_owned()
}

#[test]
fn ejected_and_renamed_flows_behave_the_same() {
    for flow in FLOWS {
        let run = |renamed: bool| {
            let app = Sandbox::quick_library();
            let stages: Vec<String> =
                serde_json::from_value(app.ok("stages list --json").json()["flows"][flow]["stages"].clone()).unwrap();
            for stage in stages.iter().filter(|_| renamed) {
                app.ok(&format!("stages eject {stage}"));
                let file = format!(".steprail/stages/{stage}.toml");
                let source = stages.iter().fold(app.read(&file), |source, other| {
                    source.replace(&format!("= \"{other}/"), &format!("= \"my-{other}/"))
                });
                app.remove(&file);
                app.write(&format!(".steprail/stages/my-{stage}.toml"), source);
                app.write(".steprail/flows.toml", format!("[my-{flow}]\nstages = ['my-{}']", stages.join("', 'my-")));
            }
            let read =
                Agent::start(&app, &format!("--flow {}{flow}", if renamed { "my-" } else { "" })).finish().read.clone();
            steady(&read).replace("my-", "")
        };
        assert_eq!(run(true), run(false));
    }
}

#[test]
fn spec_refuses_and_loops() {
    let app = Sandbox::library();
    let mut agent = Agent::start(&app, "--flow spec");
    agent.until("brainstorm/design").send(3).sees("nothing written under: Decisions");
    agent
        .until("brainstorm/answer")
        .relay("revise", "Name the errors")
        .sees("step: 9/10")
        .sees("Reopened: Name the errors");
    agent
        .send(0)
        .sees("how you met their request: Name the errors")
        .relay("redo", "Wrong problem")
        .sees("step: 6/10")
        .until("propose/context");
    let design = ".steprail/changes/add-helpers/design.md";
    app.append(design, "A quiet rewrite\n");
    agent.send(4).sees("changed after approval").relay("approve", "Fine").until("propose/write");
    app.append(design, "Completed, as this step asks\n");
    agent.until("execute/wave").send(3).sees("no file outside").until("verify/tasks");
    app.append("src/lib.rs", "// TODO: more\n");
    agent.send(3).sees("src/lib.rs").sees("steprail run execute --back finish");
    agent
        .call("run execute --back finish --output 'Keep the remark'", 0)
        .until("verify/tests")
        .sees("src/lib.rs:4: // TODO: more");
    agent
        .until("verify/report")
        .work()
        .judge("fail", "truncate panics", 3)
        .sees("stage: execute")
        .sees("Reopened: truncate panics");
    agent.until("archive/archive");
    app.edit("src/lib.rs", "take(n)", "skip(n)");
    agent.send(3).sees("`cargo test` failed");
    app.run("audit --through verify").exits(3);
    app.edit("src/lib.rs", "skip(n)", "take(n)");
    agent.finish();
}

#[test]
fn a_change_begun_mid_flow_is_not_asked_for_earlier_documents() {
    let app = Sandbox::library();
    Agent::start(&app, "--from propose").finish();
    assert!(!app.has(".steprail/changes/add-helpers/design.md"));
}

#[test]
fn feature_refuses_and_loops() {
    let app = Sandbox::library();
    app.write("CHANGELOG.md", "# Changes\n");
    app.ok("config set commands.diagrams 'git ls-files --error-unmatch README.md'");
    let mut agent = Agent::start(&app, "");
    let example = agent.last.stdout.lines().find(|line| line.starts_with("{\"items\"")).unwrap().to_owned();
    app.write(".steprail/changes/add-helpers/questions.json", example);
    agent.call("decide .steprail/changes/add-helpers/questions.json", 0).relay("b", "The second");
    agent
        .until("prep/spec")
        .send(3)
        .sees("plan.md has no tasks")
        .until("prep/answer")
        .relay("redo", "Think again")
        .sees("step: 1/3");
    agent.until("build/wave");
    app.write_test(0);
    agent.send(3).sees("cannot find function `slugify`");
    app.git("checkout tests");
    agent
        .until("build/verify")
        .sees("- 3. Shouting stays as it is [kept]")
        .until("build/docs")
        .sees("CHANGELOG.md needs an entry");
    agent.send(3).sees("no file matching CHANGELOG.md changed");
    app.append("CHANGELOG.md", "- Added helpers\n");
    agent.send(0).sees("diagrams passed").sees("is finished");
}

#[test]
fn quick_runs_the_tests() {
    let app = Sandbox::library();
    let mut agent = Agent::start(&app, "--flow quick");
    app.edit("src/lib.rs", "uppercase", "lowercase");
    agent.send(3).sees("left: \"a\"");
    app.git("checkout src");
    agent.send(3).sees("no file outside").finish();
}

#[test]
fn fix_takes_the_red_and_green_pair_as_proof() {
    let app = Sandbox::library();
    let mut agent = Agent::start(&app, "--flow fix");
    agent.until("fix/red");
    app.write_test(0);
    app.write_code(0);
    agent.send(3).sees("must fail at this step");
    app.git("checkout src");
    agent.send(3).sees("add the smallest stub");
    app.git("checkout tests");
    agent.work().send(0).send(3).sees("`cargo test` failed");
    let red = app.read("tests/words.rs");
    app.git("checkout tests");
    agent.send(3).sees("did since step `red`: tests/words.rs");
    app.write("tests/words.rs", red);
    agent
        .work()
        .send(0)
        .judge("fail", "Only hides the symptom", 3)
        .sees("step: 3/4")
        .send(0)
        .send(0)
        .sees("is finished");
    app.ok("report").says("failing test, as required");
    agent.call("run fix --reset", 0).sees("step: 1/4");
    assert_eq!(app.ok("status --json").json()["status"], "open");
}
