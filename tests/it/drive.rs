//! `drive`, with a shell script for an agent.

use crate::support::{Ran, Sandbox, library::PLAN, wait_until};

const PRELUDE: &str = r#"
turn=$(($(cat ../turn 2>/dev/null || echo 0) + 1)); echo $turn > ../turn
cat > ../brief-$turn; echo "$STEPRAIL_DRIVEN" >> ../steps
reply() { printf 'Some chatter\n```yaml\n---\n'; printf '%s\n' "$@"; printf -- '---\n```\n'; }
"#;

fn driven(app: Sandbox, script: &str) -> Sandbox {
    app.write("../agent.sh", format!("{PRELUDE}{script}"));
    app.ok("config set drive.agent 'sh ../agent.sh'");
    app
}

#[test]
fn it_finishes_a_tdd_change_with_an_agent_that_lies_then_garbles_then_hangs() {
    let script = r#"
case $turn in
  1) reply 'status: success' 'summary: The tests are written'; exit;;
  2) reply 'status: [success'; exit;;
  3) sleep 600;;
esac
case $STEPRAIL_DRIVEN in
  tdd/red*) echo "red $turn" > state.txt;;
  tdd/green*) mkdir -p src; echo "good $turn" | tee state.txt > src/lib.rs;;
  tdd/review*) reply 'status: success' 'verdict: pass'; exit;;
esac
reply 'status: success' 'summary: |' '  Done: really'
"#;
    let app = driven(Sandbox::project(), script);
    app.write("../plan.md", PLAN);
    app.ok("start demo --flow tdd --plan ../plan.md");
    let ran =
        app.ok("drive --timeout 2").says("Change demo is finished").remarks("→ [1/7] tdd: Write failing tests (1)");
    ran.remarks("✗ no file outside").remarks("could not be used").remarks("stopped after 2s");
    assert!(
        app.read("../brief-2").contains("must fail at this step")
            && app.read("../brief-4").contains("stopped after 2s")
    );
    assert!(app.read("../brief-4").contains("hyphen") && !app.read("../brief-5").contains("hyphen"));
    assert_eq!((app.read("../turn").trim(), &app.events("done")[0]["output"]), ("10", &"Done: really".into()));
    app.ok("audit");
    app.ok("drive");
}

#[test]
fn it_stops_for_a_person_and_goes_on_after_the_answer() {
    let replies = [
        (
            "reply 'status: blocked' 'questions:' '  - title: Which store?' '    options: [redis, a plain file]'",
            "redis",
            "2: a plain file",
        ),
        ("reply 'status: blocked' 'summary: No database'", "retry", "No database"),
        ("reply 'status: failed' 'summary: It broke'", "retry", "It broke"),
        ("cat ../brief-$turn", "retry", "could not be used"),
        ("reply 'status: success' 'verdict: great'", "retry", "takes no verdict"),
        ("reply 'status: success'", "retry", "refused 3 times"),
    ];
    for (reply, answer, said) in replies {
        let script = format!("if [ -f ../answered ]; then touch work; reply 'status: success'; else {reply}; fi");
        let app = driven(Sandbox::with_stage("one checks = [{ changed = '**' }]"), &script);
        app.ok("run work");
        app.run("drive").exits(4).says(said);
        let turns = app.read("../turn");
        app.run("drive").exits(4);
        assert_eq!(app.read("../turn"), turns);
        Ran::of(
            app.command(&format!("answer {} {answer} --note invented", app.question()))
                .env("STEPRAIL_DRIVEN", "work/one"),
        )
        .exits(1);
        app.answer(answer).exits(0);
        app.write("../answered", "");
        app.ok("drive");
    }
}

#[test]
fn it_needs_an_agent_and_keeps_to_its_step_limit() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    app.ok("run work");
    app.rejects("drive").remarks("drive.agent");
    let app = driven(app, "reply 'status: success'");
    app.run("drive --max-steps 2").exits(4).says("unfinished");
    assert_eq!(app.current(), "work/three");
    app.ok("config set drive.agent 'sh -c no-such-agent'");
    app.run("drive").exits(1).remarks("could not run");
    app.ok("run work --done");
}

#[cfg(unix)]
#[test]
fn it_holds_the_change_and_resumes_after_an_interrupt_without_repeating_a_step() {
    for signal in ["-INT", "-KILL"] {
        let script = "if [ $turn = 2 ]; then touch ../hanging; while [ -f ../hanging ]; do sleep 0.05; done; fi; reply 'status: success'";
        let app = driven(Sandbox::with_stage("one\ntwo\nthree"), script);
        app.ok("run work");
        let running = app.command("drive").spawn().unwrap();
        wait_until("the second step hangs", || app.has("../hanging"));
        app.run("run work --done").exits(4).says("claimed by drive-");
        app.run("drive").exits(4).says("another `drive`");
        app.signal(signal, &running);
        assert!(!running.wait_with_output().unwrap().status.success());
        app.remove("../hanging");
        app.ok("drive");
        assert_eq!(app.read("../steps"), "work/one\nwork/two\nwork/two\nwork/three\n");
    }
}

#[test]
fn a_reply_names_the_items_tests_and_says_why_old_ones_changed() {
    let script = r"
case $turn in
  1) sed -i.old 's/tax=1/tax=2/' lib.sh; rm lib.sh.old; echo '. ./lib.sh; [ $tax = 2 ]' > tests/tax.sh; reply 'status: success';;
  2) reply 'status: success' 'tests_changed: The rate went up';;
  *) reply 'status: success' 'tests: [1=tax]';;
esac
";
    let app = driven(Sandbox::shop(&[]), script);
    app.approved_feature("- The rate is two\n", "- [ ] Raise it\n");
    app.run("drive").exits(4).says("Reason: The rate went up");
    assert!(
        app.read("../brief-2").contains("`tests_changed: <why>`")
            && app.read("../brief-3").contains("  - 1=<its test>\n")
    );
    app.answer("accept").exits(0).says("tests show 1 of 1");
}

#[test]
fn a_rate_limit_is_waited_out_at_no_attempt_and_other_failures_are_not() {
    let limited = "[ $turn -gt 4 ] || { echo 'API Error: 429 Too Many Requests' >&2; exit 1; }";
    let app = driven(
        Sandbox::with_stage("one"),
        &format!("{limited}\nreply 'status: success' 'summary: Added a rate limit'"),
    );
    app.ok("config set drive.pause 0");
    app.ok("run work");
    assert_eq!(app.ok("drive").says("is finished").stderr.matches("Pausing").count(), 4);
    std::assert_matches!(app.events("refused")[..], []);

    let app = driven(Sandbox::with_stage("one"), "echo 'Not logged in' >&2; exit 1");
    app.ok("run work");
    app.run("drive").exits(4).says("is blocked").omits("Pausing");
}

#[test]
fn a_run_ends_when_its_minutes_are_up_whether_it_works_or_pauses_and_goes_on_later() {
    for first in ["sleep 600", "echo 'usage limit reached'; exit"] {
        let app =
            driven(Sandbox::with_stage("one"), &format!("[ -e ../later ] || {{ {first}; }}\nreply 'status: success'"));
        app.ok("config set drive.pause 600");
        app.ok("run work");
        app.run("drive --max-minutes 0.03").exits(4).says("as asked");
        assert!(app.events("refused").is_empty() && app.events("asked").is_empty());
        app.write("../later", "");
        app.ok("drive --max-minutes 10").says("is finished");
        app.rejects("drive --max-minutes 0").remarks("above 0");
    }
}

#[test]
fn notify_is_told_of_a_stop_a_question_an_error_and_the_end() {
    let script = "[ $turn = 2 ] && reply 'status: blocked' 'summary: $(touch pwned)' || reply 'status: success'";
    let app = driven(Sandbox::with_stage("one\ntwo"), script);
    app.ok("config set drive.notify 'cat >> ../told'");
    app.ok("run work");
    app.run("drive --max-steps 1").exits(4);
    app.run("drive").exits(4);
    app.answer("retry").exits(0);
    app.ok("config set drive.agent no-such-agent");
    app.run("drive").exits(1);
    app.ok("config set drive.agent 'sh ../agent.sh'");
    app.ok("drive");
    let told: Vec<serde_json::Value> =
        app.read("../told").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(told.iter().map(|said| &said["event"]).collect::<Vec<_>>(), ["stopped", "waiting", "error", "finished"]);
    assert_eq!(
        (&told[1]["change"], &told[1]["questions"][0]["context"]),
        (&"default".into(), &"$(touch pwned)".into())
    );
    assert!(!app.has("pwned"));
    app.ok("config set drive.notify false-alarm");
    app.ok("drive").remarks("drive.notify failed");
}
