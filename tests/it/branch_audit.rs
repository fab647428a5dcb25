//! `audit --base`: every change on a branch, and what lies between them.

use serde_json::json;

use crate::support::Sandbox;

fn with_two_changes() -> Sandbox {
    let app = Sandbox::shop(&[("tests/legacy.sh", "false")]);
    for name in ["tip", "fee"] {
        app.ok(&format!("start {name} --flow quick"));
        app.build(name);
        app.done("").exits(0);
        app.commit();
    }
    app
}

fn in_ci(app: &Sandbox, options: &str) -> crate::support::Ran {
    app.commit();
    app.fresh_clone().run(&format!("audit --base origin/main {options}"))
}

#[test]
fn it_audits_every_change_and_proves_the_whole_diff_with_one_run_of_it() {
    let app = with_two_changes();
    let audit = in_ci(&app, "--strict --json").exits(0).json();
    assert_eq!([&audit["changes"][0]["change"], &audit["changes"][1]["change"]], ["fee", "tip"]);
    assert_eq!([&audit["proof"]["tests"]["shown"], &audit["outside"]], [&json!(["fee", "tip"]), &json!([])]);
    let own_runs =
        || app.read("../runs").lines().filter(|folder| folder.ends_with("/app") && !folder.contains("/copy/")).count();
    let before = own_runs();
    app.ok("audit --base main").says("✓ The branch passes its audit, with 2 change(s).");
    assert_eq!(own_runs(), before + 1);
    app.ok("start open --flow quick");
    in_ci(&app, "").exits(3).says("✗ open fails its audit");
    app.ok("change abandon");
    in_ci(&app, "").exits(0).says("Abandoned, and so not audited:\n  open");
}

#[test]
fn code_from_outside_any_change_is_listed_and_fails_a_strict_audit() {
    let app = with_two_changes();
    app.ok("audit --change tip").omits("⚠");
    app.append("lib.sh", "later=1\n");
    in_ci(&app, "").exits(0).says("⚠ Changed outside any change:\n  lib.sh\n");
    in_ci(&app, "--strict").exits(3).says("changed outside any change: lib.sh").omits("The branch passes");
    app.ok("audit").says("⚠ Edited since the change finished, and so not covered by its proof: lib.sh");
    app.rejects("audit --strict");
    app.rejects("audit --base main --change tip");
}

#[test]
fn a_rebase_puts_no_file_outside() {
    let app = Sandbox::shop(&[]);
    app.ok("start tip --flow quick");
    app.build("tip");
    app.done("").exits(0);
    app.commit();
    app.git("switch main");
    app.edit("lib.sh", "sum=3", "sum=3 # theirs");
    app.git("commit --all --message theirs");
    app.git("switch work");
    app.git("rebase main");
    in_ci(&app, "--strict").exits(0);
}

#[test]
fn what_is_broken_or_lost_after_the_changes_does_not_pass() {
    let app = with_two_changes();
    app.edit("lib.sh", "tax=1", "tax=0");
    in_ci(&app, "").exits(3).says("| tax").omits("The branch passes");
    app.remove("tests/tax.sh");
    in_ci(&app, "").exits(4).says("⚠ Rewritten or lost outside any change:\n  tax\n");
    app.git("checkout main -- tests/tax.sh");
    app.edit("lib.sh", "tax=0", "tax=1");
    app.remove("tests/tip.sh");
    in_ci(&app, "").exits(3).says("tests that proved the change are skipped, failing or gone: tip");
    app.run("audit --change tip").exits(3).says("gone: tip");
}

#[test]
fn tests_that_a_later_change_put_to_a_person_pass() {
    let app = with_two_changes();
    app.ok("start drop --flow quick");
    app.write("lib.sh", "sum=3; fee=1");
    app.git("rm tests/tax.sh tests/tip.sh");
    app.done("--tests-changed 'Both are gone'").exits(4);
    app.answer("accept").exits(0);
    in_ci(&app, "--strict").exits(0).says("⚠ Lost: tax, tip (Both are gone)");
}
