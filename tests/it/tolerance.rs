//! A step tolerates what already failed, and refuses what the work broke.

use serde_json::json;

use crate::support::{Ran, Sandbox};

const LEGACY: (&str, &str) = ("tests/legacy.sh", ". ./lib.sh; [ \"$legacy\" = 1 ]");
const TWO_WAVES: &str = "## Wave 1\n- [ ] Add tips\n## Wave 2\n- [ ] Add fees\n";

fn planned(app: &Sandbox, plan: &str) {
    app.write("../plan.md", plan);
    app.ok("start demo --plan ../plan.md");
}

#[test]
fn an_old_failure_costs_no_refusal_and_is_named_at_the_end() {
    let app = Sandbox::shop(&[LEGACY]);
    planned(&app, TWO_WAVES);
    app.build("tip");
    app.done("").exits(0).says("failing before too: legacy)").says("no new failure in `sh run.sh`");
    app.build("fee");
    app.done("").exits(0).omits("legacy");
    app.ok("brief").says("Already failing before the change: legacy");
    let runs = app.test_runs();
    app.done("").exits(0);
    app.done("").exits(0).says("✓ demo is proved").says("Already failing before the change: legacy");
    assert!(app.events("refused").is_empty() && app.test_runs() == runs);
    app.ok("report").says("## Already failing before the change\n- legacy\n").omits("⚠");
    app.commit();
    app.fresh_clone().ok("audit").says("Already failing before the change: legacy");
}

#[test]
fn what_the_work_breaks_is_refused_by_name_also_if_the_edit_came_before_the_start() {
    let app = Sandbox::shop(&[LEGACY]);
    app.edit("lib.sh", "tax=1", "tax=0");
    app.ok("start demo --flow quick");
    app.build("tip");
    app.done("").exits(3).says("1 failing").says("| tax (tests/tax.sh)").omits("legacy");
    app.edit("lib.sh", "tax=0", "tax=1");
    app.done("").exits(0).says("1 test(s) fail without it");
}

#[test]
fn an_old_failure_is_not_tolerated_once_it_has_passed() {
    for way in ["run --done", "check", "test"] {
        let app = Sandbox::shop(&[LEGACY]);
        planned(&app, TWO_WAVES);
        app.append("lib.sh", "legacy=1\n");
        app.ok(way);
        app.edit("lib.sh", "legacy=1", "legacy=2");
        app.done("").exits(3).says("| legacy");
    }
}

#[test]
fn an_old_failure_that_the_plan_names_must_pass_from_its_task_on() {
    let app = Sandbox::shop(&[LEGACY]);
    planned(&app, &format!("{TWO_WAVES}  - Verification: `legacy` passes\n"));
    app.build("tip");
    app.done("").exits(0).says("Verify: `legacy` passes");
    app.build("fee");
    app.done("").exits(3).says("| legacy");
    app.append("lib.sh", "legacy=1\n");
    app.done("").exits(0);
}

#[test]
fn a_run_in_which_no_test_passes_is_never_tolerated() {
    let app = Sandbox::shop(&[("lib.sh", "")]);
    app.ok("start demo --flow quick");
    app.write("notes.txt", "");
    app.done("").exits(3).says("2 failing");
    app.write("lib.sh", "sum=3");
    app.done("").exits(0).says("Already failing before the change: tax");
}

#[test]
fn a_linter_that_failed_before_is_tolerated_until_it_has_more_to_say() {
    for (before, is_old) in [("sum=3; tax=1 # ugly\n", true), ("sum=3; tax=1\n", false)] {
        let app = Sandbox::shop(&[("lib.sh", before), ("lint.sh", "! grep -Hn ugly lib.sh")]);
        app.ok("config set commands.lint 'sh lint.sh'");
        app.stage("one checks = [{ command = 'lint' }]");
        app.ok("run work");
        app.append("lib.sh", "tip=1 # ugly\n");
        app.done("").exits(3).says("`sh lint.sh` failed");
        app.edit("lib.sh", "tip=1 # ugly", "tip=1");
        app.done("").exits(0);
        assert_eq!(app.ok("report").stdout.contains("lint fails, as it did before the change"), is_old);
        app.ok("audit");
    }
}

#[test]
fn a_waiver_covers_its_tests_for_the_whole_change_and_no_others() {
    let app = Sandbox::shop(&[]);
    planned(&app, TWO_WAVES);
    app.build("tip");
    app.edit("lib.sh", "tax=1", "tax=0");
    app.run("run --done --output 'Built the tips'").exits(3);
    app.run("run --blocked 'Tax is being reworked'").exits(4).says("Waive tax for the whole change");
    let runs = app.test_runs();
    app.answer("waive").exits(0).says("Wave 2").says("The user waived tax for the whole change");
    assert_eq!((app.test_runs(), &app.events("done")[0]["output"]), (runs, &json!("Built the tips")));
    app.build("fee");
    app.edit("lib.sh", "sum=3", "sum=4");
    app.done("").exits(3).says("| sum").omits("| tax");
    app.edit("lib.sh", "sum=4", "sum=3");
    app.done("").exits(0);
    app.done("").exits(0);
    app.done("").exits(0).says("⚠ demo is proved only in part").says("1 waived test(s) fail");
    app.ok("audit").says("only by a waiver").omits("passes");
}

#[test]
fn a_waiver_keeps_a_reviews_verdict() {
    let app = Sandbox::shop(&[]);
    app.stage("review checks = [{ verdict = 'pass' }, { command = 'test' }]");
    app.ok("run work");
    app.edit("lib.sh", "tax=1", "tax=0");
    app.done("--verdict pass").exits(3);
    app.run("run --blocked 'Not mine'").exits(4).omits("verdict check");
    app.answer("waive").exits(0).says("is finished");
    app.ok("report").says("Step review (pass): What I saw");
}

#[test]
fn where_a_copy_cannot_run_the_tests_one_that_was_seen_to_fail_is_shown() {
    for is_seen in [true, false] {
        let app = Sandbox::shop(&[]);
        app.edit("run.sh", "{ echo", "[ -d .steprail/.runtime ] || exit 1\n{ echo");
        app.commit();
        planned(&app, "- [ ] Add tips\n");
        app.expect("tip", 1);
        if is_seen {
            app.run("check").exits(3);
        }
        app.append("lib.sh", "tip=1\n");
        app.done("").exits(0);
        if !is_seen {
            app.done("").exits(3).says("do not run in a copy").says("commands.prepare").omits("would pass without");
            app.edit("lib.sh", "tip=1\n", "");
            app.run("test").exits(3);
            app.append("lib.sh", "tip=1\n");
        }
        app.done("").exits(0);
        app.ok("status").says("⚠ Little was compared");
    }
}

#[test]
fn an_item_whose_test_could_not_be_tried_is_not_said_to_pass_without_the_change() {
    let app = Sandbox::shop(&[]);
    app.edit("run.sh", "{ echo", "[ -d .steprail/.runtime ] || { echo 'No home here'; exit 1; }\n{ echo");
    app.commit();
    app.approved_feature("- A tip is added\n", "- [ ] Add tips\n");
    app.build("tip");
    app.done("").exits(0);
    let refused = app.done("--test 1=tip").exits(3).says("tip could not be run without the change");
    refused.says("No home here").says("commands.prepare").omits("[manual]");
}

#[test]
fn a_copy_that_cannot_run_the_tests_shows_nothing_even_where_the_old_results_are_known() {
    let app = Sandbox::shop(&[]);
    app.edit("run.sh", "{ echo", "[ -d .steprail/.runtime ] || exit 1\n{ echo");
    app.commit();
    app.ok("start demo --flow quick");
    app.ok("test");
    app.append("lib.sh", "tip=1\n");
    app.write("tests/idle.sh", "true");
    app.append("tests/sum.sh", "# A remark\n");
    app.done("").exits(0).says("no test shows it");
}

#[test]
fn a_one_wave_feature_runs_the_whole_suite_twice() {
    let app = Sandbox::library();
    let counted = "#[test] fn counted() { use std::io::Write; let home = std::env::var(\"HOME\").unwrap();
        writeln!(std::fs::File::options().append(true).create(true).open(home + \"/runs\").unwrap()).unwrap() }";
    app.write("tests/counted.rs", counted);
    app.commit();
    app.approved_feature("- Titles become slugs\n", "- [ ] Add slugs\n");
    app.write_test(0);
    app.write_code(0);
    app.done("").exits(0);
    app.done("--test 1=slugify").exits(0);
    app.done("").exits(0).says("is proved");
    app.ok("report").says("Weakly: does not load without the change");
    assert_eq!(app.test_runs(), 2);
}

#[test]
fn an_old_failure_does_not_explain_a_command_that_fails_in_a_new_way() {
    let app = Sandbox::shop(&[LEGACY]);
    app.append(
        "run.sh",
        "grep -q untyped lib.sh && { echo 'A type is missing'; exit 2; }\n! grep -q failure report.xml\n",
    );
    app.commit();
    app.ok("start demo --flow quick");
    app.append("lib.sh", "# untyped\n");
    app.done("").exits(3).says("A type is missing");
    app.edit("lib.sh", "untyped", "typed");
    app.done("").exits(0);
}

#[test]
fn with_nowhere_to_put_a_copy_a_passing_suite_is_not_refused() {
    let app = Sandbox::shop(&[]);
    app.ok("start demo --flow quick");
    app.build("tip");
    app.ok("test");
    app.write("../no-folder", "");
    let done = Ran::of(app.command("run --done").env("TMPDIR", app.root.join("../no-folder")));
    done.exits(0).says("the old tests could not be compared");
}

#[test]
fn an_audit_tolerates_a_test_that_fails_on_its_machine_whatever_the_change() {
    let app = Sandbox::shop(&[("tests/local.sh", "[ -z \"$ELSEWHERE\" ]")]);
    app.ok("start demo --flow quick");
    app.build("tip");
    app.done("").exits(0);
    app.commit();
    Ran::of(app.fresh_clone().command("audit").env("ELSEWHERE", "1")).exits(0).says("nothing that the work broke");
}
