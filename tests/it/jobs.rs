//! A run outlives its call, is never made twice at once, and counts only for the tree that it saw.

use std::process::Child;

use crate::support::{Ran, Sandbox, wait_until};

/// Reads the state first, then waits while `../hold` exists.
const HELD: &str = "echo run >> ../runs; seen=$(cat state.txt); mkdir ../busy || touch ../overlap
while [ -f ../hold ]; do sleep 0.02; done; rmdir ../busy; echo $seen | grep -q good";

const DONE: &str = "run work --done --step one";

fn project(script: &str) -> Sandbox {
    let app = Sandbox::with_stage(
        "one checks = [{ changed = '**' }, { command = 'test' }]\ntwo checks = [{ unchanged = '**' }, { command = 'test' }]",
    );
    app.write("check.sh", script);
    app.write(".gitignore", ".env\nnode_modules\nvendor\ndist\n");
    app.commit();
    app.ok("run work");
    app
}

/// A call whose run is under way, and stays so until `release`.
fn held(app: &Sandbox, line: &str) -> Child {
    app.write("../hold", "");
    let runs = app.test_runs();
    let mut command = app.command(line);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let call = command.spawn().unwrap();
    wait_until("the command runs", || app.test_runs() > runs && app.has("../busy"));
    call
}

fn release(app: &Sandbox, call: Child) -> Ran {
    app.remove("../hold");
    call.wait_with_output().unwrap().into()
}

fn is_running(app: &Sandbox) -> bool {
    app.ok("status --json").json().get("running").is_some()
}

#[cfg(unix)]
#[test]
fn a_run_survives_its_call_and_the_same_command_takes_its_result() {
    for (signal, state, exit) in [("TERM", "good!", 0), ("HUP", "good!", 0), ("KILL", "good!", 0), ("KILL", "bad", 3)] {
        let app = project(HELD);
        app.write("state.txt", state);
        let call = held(&app, DONE);
        Ran::of(app.program("sh").args(["-c", &format!("kill -s {signal} -- -{}", call.id())])).exits(0);
        assert!(!call.wait_with_output().unwrap().status.success());
        app.ok("status").says("→ test is running");
        app.remove("../hold");
        wait_until("the run ends", || !is_running(&app));
        app.run(DONE).exits(exit);
        // A failure is tried once more before it counts.
        assert_eq!(app.test_runs(), if exit == 0 { 1 } else { 2 }, "{signal}");
    }
}

#[test]
fn calls_on_one_tree_share_one_run_and_one_attempt() {
    let app = project(HELD);
    app.write("state.txt", "bad");
    let first = held(&app, DONE);
    let mut others: Vec<_> = (0..2).map(|_| app.command(DONE).spawn().unwrap()).collect();
    for call in &mut others {
        let mut said = String::new();
        std::io::BufRead::read_line(&mut std::io::BufReader::new(call.stderr.as_mut().unwrap()), &mut said).unwrap();
        assert_eq!(said, "→ test is running. If this call is cut off, send it again: the run goes on.\n");
    }
    release(&app, first).exits(3);
    for call in others {
        Ran::from(call.wait_with_output().unwrap()).exits(3).says("attempt 1 of 3");
    }
    assert!(app.test_runs() == 2 && !app.has("../overlap"), "one run, and one second try");
    app.run(DONE).exits(3).says("attempt 1 of 3");
    app.write("state.txt", "still bad");
    app.run(DONE).exits(3).says("attempt 2 of 3");
}

#[test]
fn a_cancelled_tool_call_leaves_its_run_going() {
    let app = project(HELD);
    app.write("state.txt", "good!");
    app.write("../hold", "");
    let (mut client, arguments) =
        (crate::support::mcp::Client::connect(&app), serde_json::json!({"stage": "work", "done": true}));
    client.send(&serde_json::json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "run", "arguments": arguments}}));
    wait_until("the command runs", || app.has("../busy"));
    client
        .send(&serde_json::json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}));
    drop(client);
    assert!(is_running(&app));
    app.remove("../hold");
    app.ok(DONE);
    assert_eq!(app.test_runs(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn the_suite_of_a_job_that_was_itself_killed_is_ended_before_the_next() {
    let app =
        project(&format!("ps -o ppid= -p $(ps -o pgid= -p $$) > ../job; rmdir ../busy; echo $$ >> ../suites\n{HELD}"));
    let call = held(&app, "check");
    Ran::of(app.program("sh").args(["-c", "kill -KILL $(cat ../job)"])).exits(0);
    Ran::from(call.wait_with_output().unwrap()).exits(1);
    let call = held(&app, "check");
    let first = app.read("../suites").lines().next().unwrap().to_owned();
    wait_until("the first suite is gone", || {
        std::fs::read_to_string(format!("/proc/{first}/stat")).map_or(true, |stat| stat.contains(") Z "))
    });
    release(&app, call).exits(3);
}

#[test]
fn a_blocker_an_answer_and_a_waiver_run_nothing() {
    for is_known in [true, false] {
        let app = project(HELD);
        app.write("state.txt", "bad");
        if is_known {
            app.run(DONE).exits(3);
        }
        app.run("run work --blocked 'No database'").exits(4).says("Waive the test check");
        app.answer("retry").exits(0);
        app.run("run work --blocked 'Still none'").exits(4);
        app.answer("waive").exits(0).says("✓ one done");
        assert_eq!(app.test_runs(), if is_known { 2 } else { 0 });
    }
}

#[test]
fn an_edit_during_a_run_does_not_inherit_its_pass() {
    for (edit, exit) in [("bad", 3), ("good, and better", 0)] {
        let app = project(HELD);
        app.write("state.txt", "good!");
        let call = held(&app, DONE);
        app.write("state.txt", edit);
        release(&app, call).exits(exit);
        assert_eq!(app.test_runs(), if exit == 0 { 2 } else { 3 });
    }
}

#[test]
fn an_edit_that_is_undone_before_the_run_ends_voids_it_too() {
    let app = project(&format!(
        "touch ../begun; while [ -d .steprail/.runtime -a ! -f ../hold -a ! -f ../runs ]; do sleep 0.02; done\n{HELD}"
    ));
    app.write("state.txt", "bad");
    let call = app.command(DONE).spawn().unwrap();
    wait_until("the command runs", || app.has("../begun"));
    app.git("stash");
    app.write("../hold", "");
    wait_until("it has read the state", || app.has("../busy"));
    app.git("stash pop");
    release(&app, call).exits(3).says("failed with exit 1");
}

#[test]
fn a_run_on_code_that_was_edited_since_is_not_waited_for() {
    let app = project(&format!("[ -f app.py ] && exit 0\n{HELD}"));
    let stale = held(&app, "check");
    app.write("app.py", "");
    app.ok(DONE);
    release(&app, stale).exits(0);
}

#[test]
fn a_file_created_during_a_run_is_the_agents_like_any_other() {
    for file in ["tests/test_a.py", "data.json"] {
        let app = project(HELD);
        app.write("state.txt", "good!");
        let call = held(&app, DONE);
        app.write(file, "strict");
        release(&app, call).exits(0);
        app.ok("check");
        app.write(file, "weakened");
        app.run("check").exits(3).says(&format!("since this step began: {file}"));
    }
}

#[test]
fn what_a_suite_writes_once_is_no_work_and_never_blocks_a_review() {
    let app = project("[ -f made.db ] || echo data > made.db");
    for _ in 0..2 {
        app.run(DONE).exits(3).says("no file outside");
    }
    app.remove("made.db");
    app.write("work.txt", "");
    app.ok(DONE);
    app.remove("made.db");
    app.ok("run work --done");
}

#[test]
fn a_tree_that_never_settles_is_named_and_costs_no_attempt() {
    let app = project("echo \"# $$\" >> stamp.py");
    app.write("work.txt", "");
    app.run(DONE)
        .exits(1)
        .remarks("kept changing while test ran, so no run counts: stamp.py")
        .remarks("commands.test.outputs");
    std::assert_matches!(app.events("refused")[..], []);
    app.ok("config set commands.test.outputs stamp.py");
    app.answer("accept").exits(0);
    app.ok(DONE);
}

#[test]
fn a_pass_is_not_reused_once_something_that_git_ignores_has_changed() {
    let app = project("echo run >> ../runs; mkdir -p dist; echo $$ > dist/built");
    for file in [".env", "node_modules/left-pad/lib/index.js", "vendor/lib.c"] {
        app.write(file, "first");
    }
    app.at("vendor").git("init");
    app.write("work.txt", "");
    let runs_after = |act: &dyn Fn()| {
        act();
        app.ok("check");
        app.test_runs()
    };
    assert_eq!(runs_after(&|| ()), 1);
    assert_eq!(runs_after(&|| app.write("__pycache__/a.pyc", "")), 1);
    assert_eq!(runs_after(&|| app.write(".env", "other")), 2);
    assert_eq!(runs_after(&|| app.write("node_modules/left-pad/lib/index.js", "other")), 3);
    assert_eq!(runs_after(&|| app.write("vendor/lib.c", "other")), 4);
    assert_eq!(runs_after(&|| app.remove("node_modules")), 5);
    assert_eq!(runs_after(&|| ()), 5);
}

#[test]
fn nor_once_a_committed_package_was_edited_or_put_back() {
    const PACKAGE: &str = "node_modules/left-pad/index.js";
    let app = project("echo run >> ../runs");
    app.write(".gitignore", "");
    app.write(PACKAGE, "first");
    app.commit();
    app.write("work.txt", "");
    let runs_after = |act: &dyn Fn()| {
        act();
        app.ok("check");
        app.test_runs()
    };
    assert_eq!(runs_after(&|| ()), 1);
    assert_eq!(runs_after(&|| app.write(PACKAGE, "other")), 2);
    assert_eq!(runs_after(&|| ()), 2);
    assert_eq!(runs_after(&|| app.write(PACKAGE, "first")), 3);
    assert_eq!(runs_after(&|| app.write(PACKAGE, "third")), 4);
    assert_eq!(runs_after(&|| app.commit()), 4);
}

#[test]
fn an_ignored_file_that_is_edited_during_a_run_voids_it() {
    let app = project(&HELD.replace("state.txt", ".env"));
    app.write(".env", "good");
    app.write("work.txt", "");
    let call = held(&app, DONE);
    app.write(".env", "bad");
    release(&app, call).exits(3);
}

#[test]
fn a_nested_worktree_and_a_hosts_own_settings_are_no_work() {
    let app = project("true");
    app.git("worktree add .claude/worktrees/helper");
    app.write(".claude/worktrees/helper/state.txt", "edited elsewhere");
    app.write(".claude/settings.local.json", "{}");
    app.run(DONE).exits(3).says("no file outside");
    app.write(".claude/settings.json", "{}");
    app.ok(DONE);
}

#[test]
fn a_failure_and_then_a_pass_on_one_tree_is_on_record_as_flaky() {
    let script = "[ -f ../seen ] && tag=system-out || tag=failure; touch ../seen
echo \"<testsuite><testcase name='steady'/><testcase name='lucky'><$tag/></testcase></testsuite>\" > all.xml";
    for line in [DONE, "check"] {
        let app = project(script);
        app.ok("config set commands.test.report all.xml");
        app.answer("accept").exits(0);
        app.write("work.txt", "");
        let said = "Flaky, as they failed and passed on one tree: lucky\n";
        app.ok(line).remarks(said);
        app.ok("status").says(said);
        app.ok("report").says("## Flaky tests\n- lucky\n");
    }
}

#[test]
fn a_retry_runs_the_failing_tests_alone_and_the_whole_suite_only_once_they_pass() {
    let app = Sandbox::library();
    app.ok("start demo --flow quick");
    let slow = "#[test] fn slow() { std::fs::write(\"../slow\", \"\").unwrap(); std::thread::sleep(std::time::Duration::from_millis(1100)) }\n";
    app.append(
        "tests/words.rs",
        &format!("{slow}#[test] fn needs_server() {{ std::fs::read(\"../server\").unwrap(); }}\n"),
    );
    app.run("run quick --done").exits(3).says("needs_server");
    app.remove("../slow");
    app.run("run quick --done")
        .exits(3)
        .says("`cargo test` failed with exit 101: 1 failing\n  | words::needs_server (tests/words.rs:4)");
    assert!(!app.has("../slow"));
    app.write("../server", "");
    app.ok("run quick --done").remarks("one tree: words::needs_server");
    assert!(app.has("../slow"));
}

#[test]
fn a_runner_that_waits_for_changes_is_stopped() {
    let app = project("echo 'Watching for file changes.'; sleep 600");
    app.run("check").exits(3).says("is in watch mode");
    app.write("check.sh", "echo 'Watching for file changes.'; echo 'was a test of the watcher'; sleep 0.2");
    app.ok("check");
}

#[test]
#[ignore = "waits for 15 seconds"]
fn a_long_wait_shows_progress_on_a_pipe() {
    let ran = project("sleep 15.5").run("check");
    assert_eq!(ran.stderr.lines().skip(1).collect::<Vec<_>>(), ["→ test: 15s"]);
}
