//! Fingerprints, and the reuse of evidence.

use crate::support::Sandbox;

const TESTED: &str = "one checks = [{ command = 'test' }]";

#[test]
fn evidence_is_reused_on_an_identical_tree_and_on_no_other() {
    let app = Sandbox::with_stage(TESTED);

    app.write("gone.txt", "");
    app.commit();
    app.ok("run work");
    let runs_after = |act: &dyn Fn()| {
        act();
        app.ok("check");
        app.test_runs()
    };
    assert_eq!(runs_after(&|| app.write("new.txt", "a")), 1);

    assert_eq!(runs_after(&|| app.write(".steprail/knowledge/a.md", "")), 1);
    assert_eq!(runs_after(&|| drop(app.git("add new.txt"))), 1);
    assert_eq!(runs_after(&|| app.commit()), 1);
    assert_eq!(runs_after(&|| app.write("new.txt", "b")), 2);
    assert_eq!(runs_after(&|| app.remove("gone.txt")), 3);
    assert_eq!(runs_after(&|| drop(app.git("mv new.txt moved.txt"))), 4);
    assert_eq!(runs_after(&|| app.commit()), 4);
    app.commit();
    app.fresh_clone().ok("check");
    assert_eq!(app.test_runs(), 5);
}

#[test]
fn an_edit_counts_however_it_was_staged_or_unstaged() {
    for moves in [
        &["add new.txt"][..],
        &["add --intent-to-add new.txt"],
        &["add new.txt", "write-tree"],
        &["add new.txt", "commit --message new", "reset --soft HEAD~"],
    ] {
        let app = Sandbox::with_stage("one checks = [{ unchanged = '**' }]");
        app.ok("run work");
        app.write("new.txt", "text");
        for line in moves {
            app.git(line);
        }
        let before = app.at(".git").files();
        app.run("check").exits(3).says("began: new.txt\n");
        assert!(before == app.at(".git").files(), "{moves:?}");
    }
}

#[test]
fn line_endings_that_git_converts_do_not_change_the_fingerprint() {
    let app = Sandbox::with_stage(TESTED);
    app.write(".gitattributes", "*.txt text\n");
    app.write("windows.txt", "a\r\nb\r\n");
    app.ok("run work");
    let objects = app.git("count-objects");
    app.ok("check");
    assert_eq!(app.git("count-objects"), objects);
    app.commit();
    app.ok("check");
    assert_eq!(app.test_runs(), 1);
}

#[test]
fn an_edit_inside_a_submodule_makes_evidence_stale() {
    let app = Sandbox::with_stage(TESTED);
    let inner = app.at("vendor");
    inner.git("init");
    inner.write("lib.txt", "a");
    inner.commit();
    app.ok("run work");
    app.ok("check");
    app.commit();
    app.ok("check");
    assert_eq!(app.test_runs(), 1);
    inner.write("lib.txt", "b");
    app.ok("check");
    assert_eq!(app.test_runs(), 2);
}

#[test]
fn nothing_is_written_into_git() {
    let app = Sandbox::with_stage(
        "one checks = [{ changed = '**' }, { command = 'test' }]\ntwo checks = [{ unchanged = '**' }]",
    );
    let before = app.at(".git").files();
    app.ok("run work");
    app.write("new.txt", "a\r\n");
    app.write("state.txt", "good, edited");
    app.ok("run work --done");
    app.ok("run work --done");
    app.ok("report").says("- new.txt");
    assert_eq!(before, app.at(".git").files());
}

#[test]
fn what_a_command_writes_is_not_the_agents_work_nor_stale() {
    let app = Sandbox::with_stage(
        "one checks = [{ changed = '**' }, { command = 'test' }]\ntwo checks = [{ unchanged = '**' }, { command = 'test' }]",
    );
    app.write("check.sh", "echo run >> ../runs\nmkdir -p out\necho $$ > out/cache\necho $$ >> generated.txt\n");
    app.write("generated.txt", "");
    app.commit();
    app.ok("run work");
    app.write("__pycache__/left-by-the-agents-own-run.pyc", "");
    for _ in 0..2 {
        app.run("run work --done").exits(3).says("no file outside");
    }
    app.write("work.txt", "");
    app.ok("run work --done");
    app.ok("check");
    assert_eq!(app.test_runs(), 4, "two runs to learn what it writes, and one for each tree");
    app.write("out/cache", "the agent ran the tests itself");
    app.ok("check");
    app.write("generated.txt", "edited by hand");
    app.run("check").exits(3).says("did since this step began: generated.txt");
}

#[test]
fn changes_count_since_the_step_began_committed_or_not() {
    let app = Sandbox::with_stage("one attempts = 9, checks = [{ changed = 'src/**' }, { unchanged = '*.txt' }]");
    app.write("src/dirty-before.rs", "");
    app.write("dirty.txt", "before");
    app.ok("run work");
    app.commit();
    app.run("run work --done").exits(3).says("no file matching src/**").omits("dirty.txt");
    app.write("src/deep/new.rs", "");
    app.write("dirty.txt", "after");
    app.commit();
    app.ok("run work --back one --output 'a fresh start would hide it'");
    let refusal = app.run("run work --done").exits(3).says("dirty.txt: its earlier content is in ");
    app.write("dirty.txt", app.read(refusal.stdout.split("content is in ").nth(1).unwrap().lines().next().unwrap()));
    app.ok("run work --done");
}

#[test]
fn what_the_default_branch_brings_is_not_the_agents_work() {
    for (branch, update) in
        [("feature", "rebase origin/main"), ("feature", "merge origin/main"), ("main", "rebase origin/main")]
    {
        let origin = Sandbox::with_stage(
            "one attempts = 9, checks = [{ changed = '**' }, { unchanged = '@tests' }, { dependencies = 'planned' }]",
        );
        let app = origin.fresh_clone();
        app.git(&format!("checkout -B {branch}"));
        app.ok("run work");
        app.commit();
        origin.git("config user.email teammate@example.com");
        origin.write("tests/theirs.rs", "theirs");
        origin.write("requirements.txt", "their-package\n");
        origin.commit();
        app.git("fetch");
        app.git(update);
        app.run("check").exits(3).says("no file outside").omits("their");
        app.append("requirements.txt", "left-pad\n");
        app.write("tests/theirs.rs", "weakened");
        app.run("check").exits(3).says("does not list: left-pad\n").says("began: tests/theirs.rs");
    }
}

#[test]
fn a_rewritten_starting_commit_hides_no_edit_and_leaves_a_way_on() {
    let app = Sandbox::with_stage("one checks = [{ changed = '**' }, { unchanged = '@tests' }]");
    app.ok("run work");
    app.write("work.txt", "");
    app.write("tests/frozen.rs", "");
    app.git("add --all");
    app.git("commit --amend --message rewritten");
    let [whole, shallow] = ["../whole", "../shallow"].map(|folder| app.at(folder));
    whole.git("clone --no-local ../app .");
    whole.run("run work --done").exits(3).says("tests/frozen.rs");
    whole.remove("tests");
    whole.ok("run work --done");
    shallow.git("clone --no-local --depth 1 ../app .");
    shallow.run("run work --done").exits(3).says("is not in this clone").says("--blocked");
    shallow.run("run work --blocked 'It was amended'").exits(4).says("Waive the test files unchanged check");
    shallow.answer("waive").exits(0).says("is finished");
}
