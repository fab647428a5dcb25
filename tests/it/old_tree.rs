//! The tree that a change is compared with.

use serde_json::json;

use crate::support::{
    Sandbox,
    shop::{RUNNER, SETTINGS},
};

fn finish_quick(app: &Sandbox, name: &str) {
    app.ok(&format!("start {name} --flow quick"));
    app.build(name);
    app.done("").exits(0);
    assert_eq!(app.proof()["tests"]["shown"], json!([name]));
}

#[test]
fn a_finished_changes_uncommitted_work_is_part_of_the_next_ones_old_tree() {
    let app = Sandbox::shop(&[]);
    finish_quick(&app, "tip");
    let runs = app.test_runs();
    finish_quick(&app, "fee");
    // The old tree's results are the last change's, so what ran is the new tree, and twice the new test on the old code.
    assert_eq!(app.test_runs(), runs + 3);
    app.remove("tests/tip.sh");
    app.ok("start third --flow quick");
    app.write("README.md", "");
    app.done("").exits(3).says("1 test(s) that passed before").says("Lost: tip");
}

#[test]
fn a_finished_changes_work_that_was_thrown_away_or_committed_is_not() {
    for line in ["stash --include-untracked -- lib.sh tests", "commit --all --message work"] {
        let app = Sandbox::shop(&[]);
        finish_quick(&app, "tip");
        app.git("add lib.sh tests");
        app.git(line);
        finish_quick(&app, "fee");
    }
}

#[test]
fn it_moves_with_a_merge_or_rebase_whatever_the_branch_is_called() {
    for (base, line) in [
        ("main", "merge main"),
        ("develop", "rebase develop"),
        ("release/2", "merge release/2"),
        ("next", "rebase next"),
    ] {
        let app = Sandbox::shop(&[]);
        app.git(&format!("switch --force-create {base}"));
        // Only the rebase tells of `next`.
        app.git(if base == "next" { "switch work" } else { "switch --create mine" });
        app.edit("lib.sh", "sum=3", "sum=3; earlier=1");
        app.expect("earlier", 1);
        app.commit();
        app.ok("start demo --flow quick");
        app.build("tip");
        app.commit();
        app.git(&format!("switch {base}"));
        app.edit("lib.sh", "tax=1", "vat=1");
        app.remove("tests/tax.sh");
        app.expect("vat", 1);
        app.write("tests/theirs.sh", "false");
        app.git("add lib.sh tests");
        app.git("commit --message theirs");
        app.git("switch -");
        app.git(line);
        app.done("").exits(0).says("no old test is lost").says("Already failing before the change: theirs");
        assert_eq!(app.proof()["tests"]["shown"], json!(["tip"]), "{line}");
        app.ok("report").says("## Files\n- lib.sh (+1 -0)\n- tests/tip.sh (+1 -0)\n");
    }
}

#[test]
fn the_changes_own_work_stays_its_own_once_that_is_merged() {
    let app = Sandbox::shop(&[]);
    app.approved_feature("- Tips\n", "- [ ] Add tips\n");
    app.build("tip");
    app.done("").exits(0);
    app.commit();
    app.git("branch --force main");
    app.done("--test tip").exits(0);
}

#[test]
fn a_change_that_waits_for_another_begins_on_what_that_leaves() {
    let app = Sandbox::shop(&[]);
    app.ok("start tip --flow quick");
    app.ok("start fee --flow quick --needs tip");
    for name in ["tip", "fee"] {
        app.ok(&format!("change switch {name}"));
        app.ok("run");
        app.build(name);
        app.done("").exits(0);
        assert_eq!(app.proof()["tests"]["shown"], json!([name]));
        app.commit();
    }
}

#[test]
fn a_project_with_no_commit_yet_can_be_proved() {
    let app = Sandbox::repository();
    app.write(".steprail/config.toml", SETTINGS);
    app.approved_feature("- Tips\n", "- [ ] Add tips\n");
    for (file, content) in [(".gitignore", "report.xml"), ("run.sh", RUNNER), ("lib.sh", "")] {
        app.write(file, content);
    }
    app.build("tip");
    app.done("").exits(0);
    app.done("--test tip").exits(0);
    app.done("").exits(0).says("is proved");
    finish_quick(&app, "fee");
}
