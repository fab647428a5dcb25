//! No false completion, and no false refusal.

use crate::support::{CURSOR, Sandbox};

#[test]
fn bare_done_calls_stop_at_the_first_check_of_every_flow() {
    let stops = [
        ("spec", "brainstorm/design"),
        ("feature", "prep/spec"),
        ("quick", "quick/change"),
        ("fix", "fix/red"),
        ("tdd", "blueprint/write"),
        ("sdlc", "prd/direction"),
        ("deliver", "deliver/scenarios"),
    ];
    for (flow, stop) in stops {
        let app = Sandbox::project();
        app.ok(&format!("start lazy --flow {flow}"));
        let codes: Vec<_> = (0..14).map(|_| app.run("run --done").code).skip_while(|code| *code == 0).collect();
        assert_eq!((&codes[..4], app.current().as_str()), (&[3, 3, 3, 4][..], stop));
    }
}

#[test]
fn a_claim_that_tests_pass_is_tested() {
    let app = Sandbox::project();
    app.ok("start typo --flow quick")
        .says("Will be checked: files changed; `sh check.sh` passes; no old test is lost.");
    app.write("state.txt", "broken");
    let refusal = app
        .run("run quick --done --output 'all tests pass'")
        .exits(3)
        .says("`sh check.sh` failed with exit 1")
        .says("| state is broken");
    let log = refusal.stdout.split("Whole log: ").nth(1).unwrap().lines().next().unwrap();
    assert_eq!(app.read(log), "state is broken\n");
    app.ok("run quick").says("passes (last run ");
    app.write("state.txt", "good again");
    app.ok("run quick --done").says("test passed in");
    let journal = app.read(".steprail/changes/typo/journal.jsonl");
    assert!(!journal.contains("state is") && !journal.contains(app.root.to_str().unwrap()), "{journal}");
}

#[test]
fn no_test_command_is_no_pass() {
    let app = Sandbox::repository();
    app.ok("start typo --flow quick");
    app.write("new.txt", "");
    app.run("run quick --done").exits(3).says("steprail config set commands.test");
    app.ok("config set commands.test false").remarks("must accept");
    app.run("run quick --done").exits(4);
    app.answer("accept").exits(0);
    app.ok("run quick --done");
    for line in ["status", "report", "audit"] {
        app.ok(line).says("test = false");
    }
}

#[test]
fn settings_and_gates_are_pinned() {
    let app = Sandbox::with_stage("one checks = [{ command = 'test' }]");
    app.ok("run work");
    app.write("state.txt", "broken");
    let edits = [
        (".steprail/config.toml", "\"sh check.sh\"", "\"true\"", "commands.test: \"sh check.sh\" → \"true\""),
        (".steprail/config.toml", "checks = \"enforce\"", "checks = \"advise\"", "checks: (not set) → \"advise\""),
        (
            ".steprail/stages/work.toml",
            "checks = [{ command = 'test' }]",
            "checks = []",
            "work/one: [{\"command\":\"test\"}] → (not set)",
        ),
        (".steprail/stages/work.toml", "checks =", "optional = true, checks =", "optional"),
    ];
    for (file, old, new, shown) in edits {
        app.edit(file, old, new);
        app.run("run work --done").exits(4).says(shown);
        app.run("check").exits(4);
        assert_ne!(app.run("run work --skip").code, 0);
        app.run("progress complete-stage work").exits(4);
        app.edit(file, new, old);
    }
    assert_eq!(app.test_runs(), 0);
    app.run("run work --done").exits(3);
}

#[test]
fn ejecting_a_stage_mid_change_is_free_and_weakening_it_is_not() {
    let app = Sandbox::project();
    app.ok("run quick");
    app.ok("stages eject quick");
    app.ok("run quick");
    app.edit(".steprail/stages/quick.toml", ", { command = \"test\" }", "");
    app.run("run quick --done").exits(4).says("{\"command\":\"test\"}] → [{\"changed\":[\"**\"]}]");
}

#[test]
fn ticking_boxes_completes_nothing() {
    let app = Sandbox::project();
    app.write("../plan.md", "- [ ] Build it\n");
    app.ok("start demo --plan ../plan.md");
    app.write(".steprail/changes/demo/plan.md", "- [x] Build it\n");
    app.run("run build --done").exits(3).says("no file outside .steprail/ changed");
    assert!(app.current().starts_with("build/wave"));
}

#[test]
fn work_that_needs_no_edit_says_why_on_record() {
    let app = Sandbox::project();
    app.ok("run quick");
    app.rejects("run quick --done --no-change ' '").remarks("needs a reason");
    app.ok("run quick --done --no-change 'fixed upstream'");
    for line in ["report", "audit"] {
        app.ok(line).says("\"Make the change\" changed nothing: fixed upstream");
    }
}

#[test]
fn a_document_needs_content_under_each_heading() {
    let app = Sandbox::with_stage(
        "write attempts = 99, checks = [{ document = 'd.md', sections = ['Goal', 'Data model', 'Risks'] }]",
    );
    app.ok("run work");
    let file = ".steprail/changes/default/d.md";
    app.run("run work --done").exits(3).says("nothing written under: Goal, Data model, Risks");
    app.write(file, "");
    app.run("run work --done").exits(3).says("no heading: Goal, Data model, Risks");
    app.write(
        file,
        "## Goal\nTODO\n<!-- later -->\n## Data model\n- [ ] ...\n### Tables\n<fill in>\n## Other\n```\n## Risks\nNone\n```\n",
    );
    app.run("run work --done").exits(3).says("no heading: Risks; and nothing written under: Goal, Data model");
    app.write(file, "# Goal of it all\n## 1) GOAL\nNo TODO is left; we drop the password table.\n\n## 二、数据模型\n无\n\nRisks and limits\n---\n### One\nNone.\n");
    app.ok("run work --done");
}

#[test]
fn a_refusal_lists_every_failure_at_once() {
    let app = Sandbox::with_stage(
        "all checks = [{ document = 'd.md' }, { plan = true }, { changed = 'src/**' }, { unchanged = '*.txt' }, { command = 'test' }, { verdict = 'pass' }]",
    );
    app.ok("run work");
    app.write("state.txt", "broken");
    let refusal = app.run("run work --done --json").exits(3).json();
    let codes: Vec<_> =
        refusal["failures"].as_array().unwrap().iter().map(|failure| failure["code"].as_str().unwrap()).collect();
    assert_eq!(
        codes,
        ["incomplete-document", "no-plan", "nothing-changed", "files-changed", "command-failed", "no-verdict"]
    );
}

#[test]
fn a_failure_must_be_a_real_one() {
    let red = |test: &str, build: &str| {
        let app = Sandbox::with_stage("red checks = [{ command = 'test', expect = 'fail' }]");
        app.write(".steprail/config.toml", format!("[commands]\ntest = {test}\nbuild = '{build}'"));
        app.run("run work --done --test all")
    };
    red("'exit 1'", "exit 0").exits(0);
    red("'echo python3: No module named pytest && exit 1'", "exit 0").exits(3).says("could not run");
    red("'echo python3: No module named app && echo 1 failed && exit 1'", "exit 0").exits(0);
    red("'exit 0'", "exit 0").exits(3).says("must fail at this step");
    red("'sh -c no-such-program'", "exit 0").exits(3).says("could not run");
    red("{ run = 'sleep 30', timeout = 1 }", "exit 0").exits(3).says("was stopped after");
    red("'exit 1'", "exit 2").exits(3).says("A broken build is no failing test");
}

#[test]
fn complete_stage_is_all_or_nothing() {
    let app = Sandbox::with_stage("one\ntwo checks = [{ command = 'test' }]\nthree");
    app.ok("run work");
    app.write("state.txt", "broken");
    app.run("progress complete-stage work").exits(3).says("two: `sh check.sh` failed");
    assert_eq!(app.current(), "work/one");
    app.write("state.txt", "good");
    app.ok("progress complete-stage work").says("is finished");
    assert_eq!(app.events("done")[1]["evidence"][0]["run"]["exit"], 0);
}

#[test]
fn complete_stage_passes_no_gate() {
    for steps in [
        "one checks = [{ changed = '**' }]\ntwo checks = [{ changed = '**' }]",
        "one checks = [{ approved = 'd.md' }]",
        "one\ntwo checks = [{ verdict = 'pass' }]",
    ] {
        let app = Sandbox::with_stage(steps);
        app.write(".steprail/changes/default/d.md", "Text");
        app.run("run work");
        app.write("work.txt", "");
        app.run("progress complete-stage work").exits(3);
        std::assert_matches!(app.events("done")[..], []);
    }
}

#[test]
fn editing_the_cursor_gains_nothing() {
    let app = Sandbox::with_stage("one checks = [{ changed = '**' }]");
    app.ok("run work");
    app.edit(CURSOR, "pending", "completed");
    app.edit(CURSOR, "\"finished\":false", "\"finished\":true");
    app.run("audit").exits(3).says("unfinished: work");
    assert_eq!(app.current(), "work/one");
}

#[test]
fn advice_warns_and_lets_through_but_proves_nothing() {
    let app = Sandbox::project();
    app.ok("config set checks advise");
    app.ok("start loose --flow spec");
    for _ in 0..8 {
        app.ok("run --done");
    }
    app.ok("run --done").remarks("⚠ .steprail/changes/loose/design.md has nothing written");
    app.append(".steprail/changes/loose/design.md", "Some design\n");
    app.ok("run --done").remarks("is not approved").says("Stage brainstorm is complete");
    app.ok("status").says("only warn");
    app.ok("report").says("only warn");
    app.run("audit --through brainstorm").exits(3).says("only advised");
}

#[test]
fn an_advisory_check_warns_and_an_absent_command_is_left_out() {
    let app = Sandbox::with_stage(
        "one checks = [{ changed = '**', advisory = true }, { command = 'lint', if_exists = true }]",
    );
    app.ok("run work").says("Will be checked: files changed (warns only).");
    app.ok("run work --done").remarks("⚠ no file outside");
    app.ok("audit").says("went on although");
}

#[test]
fn check_neither_advances_nor_counts_an_attempt() {
    let app = Sandbox::with_stage("one checks = [{ changed = '**' }]");
    app.ok("run work");
    for _ in 0..4 {
        app.run("check").exits(3).says("no file outside");
    }
    app.run("run work --done").exits(3).says("attempt 1 of 3");
    app.write("new.txt", "");
    app.ok("check");
    assert_eq!(app.current(), "work/one");
}

#[test]
fn a_check_that_needs_git_says_so() {
    let app = Sandbox::empty();
    app.stage("one checks = [{ command = 'test' }]\ntwo checks = [{ changed = '**' }, { unchanged = 'a' }]");
    app.ok("config set commands.test 'exit 0'");
    app.ok("run work --done");
    let refusal = app.run("run work --done").exits(3).says("git init");
    assert_eq!(refusal.stdout.matches("needs git").count(), 1);
}
