//! The command runner.

use crate::support::{Ran, Sandbox, wait_until};

fn running(script: &str, options: &str) -> Sandbox {
    let app = Sandbox::with_stage("one checks = [{ command = 'test' }]\ntwo");
    app.write("check.sh", script);
    app.write(".steprail/config.toml", format!("[commands]\ntest = {{ run = 'sh check.sh'{options} }}"));
    app.ok("run work");
    app
}

#[test]
fn a_command_runs_at_the_root_with_no_input() {
    let app = running("test -f state.txt && test -z \"$(cat)\"", "");
    app.at("deep").run_with_input("run work --done", "typed").exits(0);
}

#[test]
fn output_must_match_the_expected_pattern() {
    let app = running("printf '\\033[32m0\\033[0m checks ok\\n'", ", expect = '^[1-9]\\d* checks ok$'");
    app.run("run work --done").exits(3).says("does not match").says("| 0 checks ok");
    app.edit("check.sh", "32m0", "32m12");
    app.ok("run work --done");
}

#[test]
fn known_summaries_with_no_passed_test_are_no_pass() {
    let summaries = [
        ("ss      [100%]", "s.      [100%]"),
        ("2 tests collected in 0.01s", "2 passed in 0.01s"),
        ("  Executable unittests src/lib.rs", "test result: ok. 1 passed; 0 failed"),
        ("Tests:       2 skipped, 2 total", "Tests:       1 skipped, 1 passed, 2 total"),
        ("      Tests  2 skipped (2)", "      Tests  1 passed | 1 skipped (2)"),
        ("  0 passing (1ms)\n  2 pending", "  2 passing (1ms)"),
        ("?   \ta/b\t[no test files]", "?   \ta/b\t[no test files]\nok  \ta/c\t0.01s"),
        ("--- SKIP: TestA (0.00s)\nPASS\nok  \ta/c\t0.01s", "--- PASS: TestA (0.00s)\nPASS\nok  \ta/c\t(cached)"),
        ("> Task :test NO-SOURCE", "> Task :a:test NO-SOURCE\n> Task :b:test"),
    ];
    for (none, some) in summaries {
        let app = running("cat summary", "");
        app.write("summary", format!("{none}\n"));
        app.run("check").exits(3).says("ran no test");
        app.write("summary", format!("{some}\n"));
        app.ok("check");
    }
}

#[test]
fn the_lock_is_free_while_a_command_runs_and_the_cursor_is_checked_afterwards() {
    let app = running("touch ../started; while [ ! -f ../go ]; do sleep 0.02; done", "");
    let slow = app.command("run work --done").spawn().unwrap();
    wait_until("the command runs", || app.has("../started"));
    app.ok("note meanwhile");
    app.ok("run work --reset");
    app.write("../go", "");
    Ran::from(slow.wait_with_output().unwrap()).exits(1).remarks("moved while the checks ran");
    std::assert_matches!(app.events("done")[..], []);
}

#[cfg(unix)]
mod unix {
    use super::*;

    const STUBBORN: &str = "(trap '' TERM; exec sleep 300) &\necho $! > ../child.tmp; mv ../child.tmp ../child\nwait";

    fn child_ends(app: &Sandbox) {
        let child = app.read("../child").trim().to_owned();
        let exists = || Ran::of(app.program("sh").args(["-c", &format!("kill -0 {child}")])).code == 0;
        // In a container, nothing may be there to reap it.
        let is_zombie =
            || std::fs::read_to_string(format!("/proc/{child}/stat")).is_ok_and(|stat| stat.contains(") Z "));
        wait_until("the grandchild is gone", || !exists() || is_zombie());
    }

    #[test]
    fn a_time_out_ends_even_what_left_the_group() {
        let app = running(
            &STUBBORN.replace("exec sleep", if cfg!(target_os = "linux") { "exec setsid sleep" } else { "exec sleep" }),
            ", timeout = 1",
        );
        app.run("run work --done").exits(3);
        child_ends(&app);
    }

    #[test]
    fn a_time_out_ends_the_whole_group() {
        let app = running(STUBBORN, ", timeout = 1");
        app.run("run work --done").exits(3).says("commands.test.timeout");
        child_ends(&app);
    }

    #[test]
    fn ctrl_c_leaves_no_child_and_no_record() {
        let app = running(STUBBORN, "");
        let journal = app.read(".steprail/changes/default/journal.jsonl");
        let call = app.command("run work --done --step one").spawn().unwrap();
        wait_until("the command runs", || app.has("../child"));
        app.signal("-INT", &call);
        Ran::from(call.wait_with_output().unwrap()).exits(1).remarks("nothing was recorded");
        child_ends(&app);
        assert_eq!(app.read(".steprail/changes/default/journal.jsonl"), journal);
        app.write("check.sh", "true");
        app.ok("run work --done --step one");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn output_is_never_held_in_memory() {
        let app = running("head -c 40000000 /dev/zero | tr '\\0' x; echo; echo 'the end'", ", expect = 'the end'");
        Ran::of(app.program("sh").args([
            "-c",
            "ulimit -S -d 20000; exec \"$0\" run work --done",
            crate::support::BINARY,
        ]))
        .exits(0);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_terminal_gets_colour_and_elapsed_time() {
        let app = running("sleep 1.2", "");
        app.on_terminal(&[], "run work --done").says("→ test: 1s").says("\x1b[32m✓");
        app.on_terminal(&["NO_COLOR"], "run work --status").says("✓").omits("\x1b");
    }
}
