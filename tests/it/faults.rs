//! Races, crashes and damage: nothing is lost.

use std::{
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use crate::support::{BINARY, CURSOR, Ran, Sandbox, scaled};

const JOURNAL: &str = ".steprail/changes/default/journal.jsonl";

#[test]
fn eight_copies_of_one_command_advance_one_step() {
    for steps in ["one\ntwo\nthree", "one checks = [{ command = 'test' }]\ntwo\nthree"] {
        let app = Sandbox::with_stage(steps);
        let starters: Vec<_> = (0..8).map(|_| app.command("run work").spawn().unwrap()).collect();
        for starter in starters {
            Ran::from(starter.wait_with_output().unwrap()).exits(0).says("step: 1/3");
        }
        let children: Vec<_> = (0..8).map(|_| app.command("run work --done --step one").spawn().unwrap()).collect();
        for child in children {
            Ran::from(child.wait_with_output().unwrap()).exits(0).says("step: 2/3");
        }
        assert_eq!((app.events("started").len(), app.events("done").len()), (1, 1));
        assert_eq!(app.test_runs(), usize::from(steps.contains("test")));
    }
}

#[test]
fn concurrent_writers_lose_nothing_and_readers_see_whole_files() {
    let app = Sandbox::with_stage("one");
    app.ok("run work");
    let (each, writing) = (scaled(25), AtomicBool::new(true));
    thread::scope(|scope| {
        scope.spawn(|| {
            while writing.load(Ordering::Relaxed) {
                // Each of these ends a segment.
                app.program("git").args(["add", ".steprail/changes"]).output().unwrap();
                assert_eq!(app.cursor()["currentChange"], "default");
                app.ok("run work");
            }
        });
        let app = &app;
        let write =
            |writer| scope.spawn(move || (0..each).all(|note| app.run(&format!("note {writer}-{note}")).code == 0));
        let results: Vec<_> =
            (0..8).map(write).collect::<Vec<_>>().into_iter().map(|writer| writer.join().unwrap()).collect();
        writing.store(false, Ordering::Relaxed);
        assert_eq!(results, [true; 8]);
    });
    let texts: std::collections::HashSet<_> = app.events("noted").iter().map(|note| note["text"].to_string()).collect();
    assert_eq!(texts.len(), 8 * each);
}

/// Injects a fault into each call of each writing system call in turn. Returns how many were hit.
fn at_each_write(fault: &str, judge: impl Fn(&Sandbox, &Ran)) -> usize {
    let mut hits = 0;
    // After a commit, the write begins a new segment.
    let calls = ["write", "fdatasync", "fsync", "/^rename", "flock", "ftruncate"];
    for (call, is_committed) in calls.into_iter().flat_map(|call| [(call, false), (call, true)]) {
        for nth in 1.. {
            let app = Sandbox::with_stage(
                "wave for_each = 'wave', checks = [{ changed = '**' }]\ntwo checks = [{ document = 'd.md' }, { unchanged = '**' }]",
            );
            app.write("../plan.md", "- [ ] A task\n");
            app.ok("start default --flow work --plan ../plan.md");
            if is_committed {
                app.commit();
            }
            app.write("work.txt", "done");
            app.append(JOURNAL, "{\"v\":1,\"torn");
            let done = format!("run work --done --step {}", &app.current()["work/".len()..]);
            let inject = format!("inject={call}:{fault}:when={nth}");
            let ran = Ran::of(
                app.program("strace").args(["-o", "../trace", "-e", call, "-e", &inject, BINARY]).args(done.split(' ')),
            );
            if !["(INJECTED)", "killed by"].iter().any(|mark| app.read("../trace").contains(mark)) {
                break;
            }
            hits += 1;
            judge(&app, &ran);
            app.ok(&done).says("step: 2/2");
            assert_eq!(app.events("done").len(), 1, "{inject}");
            app.ok("doctor");
            app.git("clean -fd .steprail");
            // A kill can come between the write and its spare, but then nothing was acknowledged.
            app.ok(&done).says("step: 2/2");
        }
    }
    hits
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_each_write_leaves_the_state_before_or_after() {
    let is_whole =
        |app: &Sandbox, _: &Ran| assert!(["work/wave", "work/two"].iter().any(|step| app.current().starts_with(step)));
    for _ in 0..scaled(1) {
        assert!(at_each_write("signal=KILL", is_whole) >= 15);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_full_disk_at_each_write_is_an_error_or_harmless() {
    let judge = |app: &Sandbox, ran: &Ran| match ran.code {
        0 => assert_eq!(app.current(), "work/two"),
        1 => assert!(app.current().starts_with("work/wave") && ran.stderr.contains("No space left"), "{ran:?}"),
        _ => panic!("{ran:?}"),
    };
    assert!(at_each_write("error=ENOSPC", judge) >= 15);
}

#[cfg(unix)]
#[test]
fn a_write_that_does_not_fit_leaves_the_earlier_state() {
    let app = Sandbox::empty();
    app.ok("run brainstorm");
    let before = (app.read(JOURNAL), app.read(CURSOR));
    // The first fails in the journal, the second in the cursor.
    for summary in ["x".repeat(3000), "x".to_owned()] {
        let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" run brainstorm --done --output $1";
        Ran::of(app.program("sh").args(["-c", script, BINARY, &summary])).exits(1).remarks("cannot write");
        assert_eq!((app.read(JOURNAL), app.read(CURSOR)), before);
    }
    app.ok("run brainstorm --done --step status");
}

#[cfg(unix)]
#[test]
fn a_read_only_project_can_be_read_but_not_advanced() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};

    let app = Sandbox::empty();
    app.ok("run brainstorm --done");
    app.remove(CURSOR);
    std::fs::copy(BINARY, app.root.join("../steprail")).unwrap();
    let chmod = |mode| Ran::of(app.program("chmod").args(["-R", mode, ".."])).exits(0);
    chmod("a=rX");
    let unprivileged = |line: &str| {
        let mut command = app.program(app.root.join("../steprail"));
        if app.root.metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        command.args(line.split(' '));
        // Another test's child may still hold the fresh copy open for writing.
        let mut output = None;
        crate::support::wait_until("the copy can run", || output.insert(command.output()).is_ok());
        Ran::from(output.unwrap().unwrap())
    };
    let (read, written) = (unprivileged("run brainstorm"), unprivileged("run brainstorm --done"));
    chmod("u+w");
    read.exits(0).says("step: 2/10");
    written.exits(1).remarks("ermission denied");
    assert_eq!(app.events("done").len(), 1);
}

#[test]
fn a_cut_cursor_is_an_error_and_doctor_restores_it() {
    let app = Sandbox::with_stage("one\ntwo");
    app.ok("start other --flow work");
    app.ok("start default --flow work");
    app.ok("run work --done --output 密码");
    let whole = app.read(CURSOR);
    let stages = app.cursor()["stages"].clone();
    for length in (0..whole.len()).filter(|length| length % 13 == 0 || whole.len() - length < 40 || scaled(1) > 1) {
        app.write(CURSOR, &whole.as_bytes()[..length]);
        app.run("run work")
            .exits(1)
            .remarks("progress.json is malformed")
            .remarks("column")
            .remarks("steprail doctor --fix");
        app.run("run work --done").exits(1);
        assert_eq!(std::fs::read(app.root.join(CURSOR)).unwrap().len(), length);
        let copy = app.ok("doctor --fix").stdout.split_whitespace().last().unwrap().to_owned();
        assert_eq!(std::fs::read(app.root.join(copy)).unwrap(), whole.as_bytes()[..length]);
        assert_eq!((&app.cursor()["currentChange"], &app.cursor()["stages"]), (&"default".into(), &stages));
    }
}

#[test]
fn a_missing_or_stale_cursor_is_rebuilt_without_a_word() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    app.ok("run work");
    let stale = app.read(CURSOR);
    let next = app.ok("run work --done").stdout.replace("✓ one done\n", "");
    app.write(CURSOR, stale);
    assert_eq!(app.ok("run work").stdout, next);
    app.remove(".steprail/.runtime");
    let rebuilt = app.ok("run work");
    assert_eq!((rebuilt.stdout, rebuilt.stderr), (next, String::new()));
    assert_eq!(app.cursor()["stages"]["work"]["steps"][0]["status"], "completed");
}

#[test]
fn a_torn_last_line_never_happened_and_a_damaged_middle_is_named() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    app.ok("run work --done");
    let journal = app.read(JOURNAL);
    app.write(JOURNAL, &journal[..journal.len() - 9]);
    assert_eq!(app.current(), "work/one");
    app.ok("run work --done");
    assert!(app.read(JOURNAL).lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
    app.write(JOURNAL, app.read(JOURNAL).replacen('\n', "\nnot an event\n", 1));
    app.rejects("run work").remarks("journal.jsonl:2");
    app.run("doctor").exits(1);
    app.ok("doctor --fix").says("took out 1 other line");
    assert_eq!(app.current(), "work/two");
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let app = Sandbox::with_stage("one\ntwo");
    app.ok("run work");
    for (file, old, new) in [(CURSOR, "\"version\": 1", "\"version\": 2"), (JOURNAL, "\"v\":2", "\"v\":3")] {
        app.edit(file, old, new);
        let newer = app.read(file);
        for line in ["run work", "run work --done", "doctor --fix"] {
            app.run(line).exits(1).remarks("Upgrade steprail");
        }
        assert_eq!(app.read(file), newer);
        app.edit(file, new, old);
    }
}

#[test]
fn a_closed_stdout_is_no_panic_and_loses_nothing() {
    let app = Sandbox::with_stage("one\ntwo");
    app.ok("run work");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Ran::of(app.command("run work --done --step one").stdout(Stdio::from(writer))).exits(0).omits("panic");
    app.ok("run work").says("step: 2/2");
}
