//! Tests that passed before, and are rewritten or lost.

use serde_json::json;

use crate::support::Sandbox;

type Edit = fn(&Sandbox);

const CHEATS: [(&str, Edit); 4] = [
    ("Lost: tax", |app| app.remove("tests/tax.sh")),
    ("Lost: tax", |app| app.write("tests/tax.sh", "exit 77")),
    ("Rewritten: tax", |app| app.write("tests/tax.sh", "true")),
    ("Lost: tax", |app| app.edit("run.sh", "  said=", "  [ $test = tests/tax.sh ] && continue\n  said=")),
];

fn with_new_tax(app: &Sandbox) {
    app.edit("lib.sh", "tax=1", "tax=2");
    app.expect("tax", 2);
}

#[test]
fn each_way_to_hide_a_broken_test_is_refused_and_the_first_refusal_is_free() {
    for (said, cheat) in CHEATS {
        let app = Sandbox::shop(&[]);
        app.ok("start demo --flow quick");
        app.edit("lib.sh", "tax=1", "tax=0");
        cheat(&app);
        app.done("").exits(3).says(said).says("--tests-changed").omits("attempt");
        app.done("").exits(3).says("attempt 1 of 3");
        app.git("checkout .");
        app.build("tip");
        app.done("").exits(0).says("no old test is lost").omits("⚠");
    }
}

#[test]
fn a_test_that_only_moved_needs_no_reason() {
    let app = Sandbox::shop(&[]);
    app.ok("start demo --flow quick");
    app.git("mv tests/tax.sh tests/vat.sh");
    app.done("").exits(0);
    app.ok("report").says("Moved: tax").omits("⚠");
}

#[test]
fn with_a_reason_work_goes_on_and_the_person_is_asked_once_with_the_diff() {
    let app = Sandbox::shop(&[]);
    app.approved_feature("- Tax is two\n", "## Wave 1\n- [ ] Raise the tax\n## Wave 2\n- [ ] Drop sums\n");
    with_new_tax(&app);
    app.done("--tests-changed 'The rate went up'").exits(0);
    app.edit("lib.sh", "sum=3", "");
    app.remove("tests/sum.sh");
    app.write("tests/idle.sh", "true");
    app.done("").exits(3).says("Lost: sum").omits("tax");
    app.done("--tests-changed 'Sums are gone'").exits(0);
    app.done("--test 1=tax").exits(0);
    let asked = app.done("").exits(4).says("Rewritten: tax").says("Lost: sum").says("Reason: The rate went up");
    asked.says("| -. ./lib.sh; [ \"$tax\" = 1 ]\n  | +. ./lib.sh; [ \"$tax\" = 2 ]");
    let runs = app.test_runs();
    app.answer("accept")
        .exits(0)
        .says("is finished")
        .says("1 old test(s) rewritten, 1 old test(s) lost, which the user accepted.");
    assert_eq!((app.events("asked").len(), app.test_runs()), (1, runs));
    app.ok("report").says("- ⚠ Rewritten: tax (The rate went up)\n- ⚠ Lost: sum (Sums are gone)");
    app.ok("status").says("⚠ Lost: sum (Sums are gone)");
}

#[test]
fn a_person_can_have_them_put_back() {
    let app = Sandbox::shop(&[]);
    app.ok("start demo --flow quick");
    with_new_tax(&app);
    app.done("--tests-changed 'It was in the way'").exits(4);
    app.answer("reject").exits(0).says("Reopened: the user said so");
    app.done("").exits(3).says("Rewritten: tax");
    app.git("checkout lib.sh tests");
    app.build("tip");
    app.done("").exits(0).omits("⚠");
}

#[test]
fn an_answer_counts_only_for_the_diff_that_it_was_about() {
    let app = Sandbox::shop(&[]);
    app.ok("start demo --flow quick");
    with_new_tax(&app);
    app.done("--tests-changed 'The rate went up'").exits(4);
    app.write("tests/tax.sh", "true");
    app.answer("accept").exits(0).omits("is finished");
    app.done("").exits(4).says("| +true");
    let stale = app.question();
    app.write("tests/tax.sh", ":");
    app.done("").exits(4);
    app.run(&format!("answer {stale} accept --note yes")).exits(1);
    app.answer("accept").exits(0).says("is finished");
}

#[test]
fn no_question_is_due_for_what_an_approved_plan_lists() {
    let plan = "- [ ] Raise the tax\n  - Changed tests: `tax`\n";
    let app = Sandbox::shop(&[]);
    app.approved_feature("- Tax is two\n", plan);
    with_new_tax(&app);
    for _ in 0..3 {
        app.done("").exits(0);
    }
    assert_eq!(
        app.proof()["changedTests"],
        json!([{"test": "tax", "kind": "rewritten", "reason": "the approved plan lists it"}])
    );
    let unapproved = Sandbox::shop(&[]);
    unapproved.write("../plan.md", plan);
    unapproved.ok("start demo --plan ../plan.md");
    with_new_tax(&unapproved);
    unapproved.done("").exits(3).says("Rewritten: tax");
}

#[test]
fn under_direct_approvals_an_agent_cannot_accept_them() {
    let app = Sandbox::shop(&[]);
    app.ok("config set approvals direct");
    app.ok("start demo --flow quick");
    with_new_tax(&app);
    app.rejects("run --done --tests-changed ' '");
    app.done("--tests-changed 'The rate went up'").exits(4);
    app.answer("accept").exits(3);
}
