//! The `tdd` flow: isolated roles, their retries and their verdicts.

use crate::support::{Sandbox, agent::Agent, library::PLAN};

fn at_red(app: &Sandbox) -> Agent<'_> {
    app.write("../plan.md", PLAN);
    Agent::start(app, "--flow tdd --plan ../plan.md")
}

/// In a `project`, with an edit to the file that `PLAN` lists.
fn turn_green(app: &Sandbox) {
    app.write("state.txt", "good");
    app.write("src/lib.rs", format!("// {}\n", fastrand::u64(..)));
}

#[test]
fn each_role_is_shown_its_own_sections_and_no_others() {
    let app = Sandbox::project();
    let sections =
        ["Rules", "Verification", "Files", "Functions", "Given artifacts", "Collaboration", "New dependencies"];
    let marker = |name: &str| format!("MARK_{}", name.replace(' ', "_"));
    let styles = ["- {name}: {marker}.rs\n", "**{name}:**\n- {marker}.rs\n\n", "#### {name}\n{marker}.rs\n"];
    let task = |(at, style): (usize, &&str)| {
        let body = sections.map(|name| style.replace("{name}", name).replace("{marker}", &marker(name)));
        format!("### Task {at}: Part {at}\n{}\n", body.concat())
    };
    app.write("../plan.md", styles.iter().enumerate().map(task).collect::<String>());
    app.append(
        ".steprail/config.toml",
        "[context]\nconstraints = 'MARK_constraints'\ntest_conventions = 'MARK_conventions'\n",
    );
    app.write(".steprail/knowledge/constitution.md", "MARK_constitution");
    let mut agent = Agent::start(&app, "--flow tdd --plan ../plan.md");
    let roles = [
        ("red", vec!["Rules", "Verification", "constraints", "conventions"]),
        (
            "green",
            vec!["Files", "Functions", "Given artifacts", "Collaboration", "New dependencies", "constraints", "tests"],
        ),
        ("review", vec!["Rules", "Verification", "tests", "code"]),
    ];
    for (task, (step, allowed)) in (0..styles.len()).flat_map(|task| roles.iter().map(move |role| (task, role))) {
        assert_eq!(agent.step(), format!("tdd/{step}"));
        let printed = ["brief", "brief --json", "run tdd", "run", "check"].map(|line| app.run(line).stdout).concat()
            + &agent.last.stdout;
        for name in sections.iter().chain(&["constraints", "conventions", "tests", "code"]) {
            assert_eq!(
                printed.contains(&marker(name)),
                allowed.contains(name),
                "{name} at {step} of task {task}:\n{printed}"
            );
        }
        assert_eq!(printed.contains("MARK_constitution"), *step != "review");
        assert!(!app.ok("brief").stdout.contains("plan.md"));
        if *step != "review" {
            let (folder, marker, state) =
                if *step == "red" { ("tests", "MARK_tests", "red") } else { ("src", "MARK_code", "good") };
            app.write(&format!("{folder}/{task}"), marker);
            app.write("state.txt", state);
        }
        if *step == "green" {
            app.write(".gitignore", "MARK_*");
            app.write("MARK_Files.rs", "");
        }
        agent.send(0);
    }
}

#[test]
fn green_has_one_retry_and_may_not_touch_the_tests() {
    let app = Sandbox::library();
    let mut agent = at_red(&app);
    agent.send(3).sees("no file outside").work().send(0);
    let red = app.read("tests/words.rs");
    app.write("tests/words.rs", "#[test]\nfn nothing() {}\n");
    agent
        .send(3)
        .sees("tests/words.rs")
        .send(3)
        .sees("was refused 2 times")
        .sees("back: Go back to")
        .relay("retry", "Put the tests back")
        .sees("Reopened: Put the tests back");
    app.write("tests/words.rs", red);
    agent.work();
    agent.send(0);
    app.append("src/lib.rs", "// The reviewer's own fix\n");
    agent.judge("impl-defect", "Fixed it myself", 3).sees("must not change here").sees("src/lib.rs");
}

#[test]
fn tests_inside_a_source_file_are_frozen_too() {
    let app = Sandbox::project();
    let mut agent = at_red(&app);
    app.write("state.txt", "red");
    app.write("src/lib.rs", "#[test] fn strict() {}\n");
    agent.send(0);
    app.write("state.txt", "good");
    app.write("src/lib.rs", "#[test] fn lenient() {}\n");
    agent
        .send(3)
        .sees("did since step `red`: src/lib.rs")
        .call("run tdd --done --tests-changed 'It was too strict'", 0);
    app.ok("brief").says("-#[test] fn strict() {}\n+#[test] fn lenient() {}");
}

#[test]
fn verdicts_go_back_once_and_then_to_a_person() {
    let app = Sandbox::project();
    let mut agent = at_red(&app);
    let round = |agent: &mut Agent| {
        app.write("state.txt", "red");
        agent.send(0);
        turn_green(&app);
        agent.send(0);
    };
    round(&mut agent);
    agent.judge("impl-defect", "Tabs are not handled", 3).sees("step: 1/7").sees("Tabs are not handled");
    round(&mut agent);
    agent.judge("impl-defect", "Still not", 4).relay("retry", "Once more").sees("step: 1/7").sees("Still not");
    for verdict in ["spec-defect", "requirement-change"] {
        round(&mut agent);
        agent
            .judge(verdict, "The rules leave a gap", 4)
            .relay("pause", "Later")
            .sees("said to stop here")
            .relay("fix", "Cover tabs")
            .sees("Cover tabs");
    }
    round(&mut agent);
    agent.judge("unsure", "Cannot tell", 4).relay("accept", "Good enough").sees("step: 4/7");
    round(&mut agent);
    agent
        .send(0)
        .send(0)
        .sees("is finished")
        .sees("\n- ⚠ Waived at \"Review against the rules (1)\": the verdict check");
}

#[test]
fn a_wrong_test_goes_back_to_the_tester_and_the_implementer_sees_only_the_new_one() {
    let app = Sandbox::project();
    let mut agent = at_red(&app);
    app.write("state.txt", "red");
    app.write("tests/a", "a wrong test\n");
    agent.send(0).call("run tdd --blocked 'The test cannot compile'", 4).relay("back", "Mend it");
    agent.sees("step: 1/7").sees("The test cannot compile");
    app.write("tests/a", "a right test\n");
    agent.send(0);
    app.ok("brief").says("+a right test").omits("a wrong test");
}

#[test]
fn a_behaviour_that_already_exists_has_a_way_on() {
    let app = Sandbox::project();
    let mut agent = at_red(&app);
    app.write("tests/new", "passes already");
    agent
        .send(3)
        .sees("--blocked")
        .call("run tdd --blocked 'It is there since 1.2'", 4)
        .relay("waive", "Keep the test")
        .sees("step: 2/7");
    agent.call("run tdd --done --no-change 'It is there'", 0).sees("step: 3/7");
    app.ok("report").says("is blocked. It is there since 1.2");
}

#[test]
fn a_task_runs_alone_once_its_needs_are_done_and_is_committed_by_itself() {
    let app = Sandbox::project();
    app.ok("config set git.commit true");
    app.commit();
    app.git("switch --create feature");
    app.write("../plan.md", "## Wave 1\n- [ ] T1 Base\n- [ ] T2 Apart\n- [ ] T3 On top (depends on T1)\n");
    let mut agent = Agent::start(&app, "--flow tdd --plan ../plan.md");
    assert!(agent.last.stderr.contains("task T1 has none of them: Rules, Verification"));
    agent
        .call("run tdd --blocked 'No test database'", 4)
        .call("run tdd --task T3", 3)
        .sees("needs T1")
        .call("run tdd --task T2", 0);
    app.write("state.txt", "red");
    app.write("tests/apart", "");
    agent.send(0);
    app.write("state.txt", "good");
    app.write("src/apart", "");
    agent.send(0).send(0).sees("(commit ").sees("is blocked");
    let commit = app.git("show --name-only --format=%s");
    assert!(commit.starts_with("apart\n") && commit.ends_with("src/apart\ntests/apart\n"), "{commit}");
    assert!(app.read(".steprail/changes/add-helpers/plan.md").contains("[ ] T1 Base\n- [x] T2"));
}

#[test]
fn a_blueprint_needs_every_section() {
    let app = Sandbox::project();
    let mut agent = Agent::start(&app, "--flow tdd");
    agent.until("blueprint/write");
    app.write(
        ".steprail/changes/add-helpers/plan.md",
        PLAN.replace("  - Functions: truncate\n", "  - New dependencies: unicode-width\n"),
    );
    agent.send(3).sees("no functions for task 2 (line 11)");
    app.append(".steprail/changes/add-helpers/plan.md", "  - Functions: truncate\n");
    agent.send(0).sees("authorises these dependencies, so name them: unicode-width");
}
