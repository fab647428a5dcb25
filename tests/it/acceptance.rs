//! Acceptance items, each tied to a test of its own.

use serde_json::json;

use crate::support::{Sandbox, samples::saved_forms};

const ITEMS: &str =
    "- A tip is a tenth\n- A fee is charged\n- Sums stay right [kept]\n- The README explains tips [manual]\n";
const SPEC: &str = ".steprail/changes/demo/spec.md";
const NAMED: &str = "--test 1=tip --test 2=fee --test 3=sum";

fn at_verify(items: &str, plan: &str) -> Sandbox {
    let app = Sandbox::shop(&[]);
    app.approved_feature(items, plan);
    app.build("tip");
    app.build("fee");
    app.done("").exits(0);
    app
}

fn strengths(app: &Sandbox) -> serde_json::Value {
    app.proof()["items"].as_array().unwrap().iter().map(|item| item["strength"].clone()).collect()
}

#[test]
fn a_feature_that_is_a_blank_line_does_not_finish() {
    let app = Sandbox::shop(&[]);
    app.approved_feature(ITEMS, "- [ ] Build it\n")
        .says("4 acceptance item(s): 2 for new tests to show, 1 [kept], 1 [manual]");
    app.write("README.md", "\n");
    app.done("")
        .exits(0)
        .says("- 1. A tip is a tenth\n")
        .says("--test 1=\"<test>\" --test 2=\"<test>\" --test 3=\"<test>\" --output");
    app.done("--no-change 'All done'").exits(3).says("3 of 4 acceptance item(s) are not proved");
    app.done("--test 1=tax --test 2=tax --test 3=sum")
        .exits(3)
        .says("1. A tip is a tenth: tax passes without the change too");
    app.build("tip");
    app.build("fee");
    app.done(NAMED).exits(0).omits("--test");
    app.done("").exits(0).says(
        "✓ demo is proved: tests show 2 of 4 acceptance item(s), 1 kept, 1 checked by hand, no old test is lost.",
    );
    let report =
        app.ok("report").says("| 1 | A tip is a tenth | tip | Fails without the change |").says("- lib.sh (+2 -0)");
    assert!(
        report
            .says("| What I saw | Untested: checked by hand |")
            .omits("⚠")
            .omits("**")
            .stdout
            .starts_with("✓ demo is proved")
    );
}

#[test]
fn each_item_needs_a_test_of_its_own() {
    let app = at_verify(ITEMS, "- [ ] Build it\n");
    app.done("--test 1=tip --test 2=tip --test 3=sum").exits(3).says("2. A fee is charged: tip is the test of item 1");
    app.done("--test 1=tip --test 2=fee --test 3=fee").exits(3).says("fee is the test of item 2");
    app.done(NAMED).exits(0);
}

#[test]
fn a_name_that_misses_lists_the_nearest_and_a_manual_item_needs_an_account() {
    let app = at_verify(ITEMS, "- [ ] Build it\n");
    let refusals = [
        ("--output Seen --test 1=tipp", "The nearest: tip"),
        ("--output Seen --test 1=t", "`t` fits 2 tests"),
        ("--output Seen --test 1=t --test 2=feee", "`feee`"),
        ("--output Seen --test 9=tip", "names no acceptance item"),
        (NAMED, "does not say how you checked it"),
    ];
    for (options, said) in refusals {
        app.run(&format!("run --done {options}")).exits(3).says(said);
        if app.run("run").code == 4 {
            app.answer("retry").exits(0);
        }
    }
    app.ok("run --done --test 1=ti --test 2=fee --test 3=sum --test '4=Read it twice'");
    app.ok("report").says("| Read it twice |");
}

#[test]
fn tests_that_the_item_or_the_plan_names_need_no_flag() {
    let plan = "## Wave 1\n- [ ] Charge fees\n  - Verification: `fee` passes\n- [ ] Add tips\n  - Verification: tests/tip.sh\n";
    let app = at_verify("- A tip is a tenth\n- A fee is charged\n- Totals hold, as `sum` checks [kept]\n", plan);
    app.ok("run build").says("- 1. A tip is a tenth → tip\n- 2. A fee is charged → fee").omits("--test");
    app.done("").exits(0);
    assert_eq!(strengths(&app), json!(["shown", "shown", "kept"]));
}

#[test]
fn an_edited_item_loses_its_proof_and_reopens_the_step() {
    let app = at_verify(ITEMS, "- [ ] Build it\n");
    app.done(NAMED).exits(0);
    app.edit(SPEC, "Plain", "Very plain");
    app.answer("approve").exits(0);
    assert_eq!(app.current(), "build/docs");
    app.edit(SPEC, "a tenth", "a fifth");
    assert_eq!(strengths(&app), json!([null, "shown", "kept", "manual"]));
    app.answer("approve")
        .exits(0)
        .says("Verify the acceptance list")
        .says("--step verify --test 1=\"<test>\" --output");
    app.done("").exits(3);
    app.done("--test 1=tip").exits(0);
}

#[test]
fn discarded_work_loses_its_proof() {
    let app = at_verify(ITEMS, "- [ ] Build it\n");
    app.done(NAMED).exits(0).omits("⚠");
    app.git("stash --include-untracked -- lib.sh tests");
    app.ok("run").says("⚠ demo has lost its proof, as its work is gone from: lib.sh, tests/fee.sh, tests/tip.sh.");
    app.done("").exits(3).says("2 of 4 acceptance item(s) are not proved");
    app.git("stash pop");
    app.ok("run").omits("⚠");
    app.done("").exits(0);
    app.ok("audit");
    app.git("stash --include-untracked -- lib.sh tests");
    app.run("run").exits(2).says("has lost its proof");
    app.ok("report").says("has lost its proof").omits("is proved");
    app.run("audit").exits(3).says("its work is gone");
}

#[test]
fn a_waived_item_is_asked_about_once_and_reported_as_unproved() {
    let app = at_verify(ITEMS, "- [ ] Build it\n");
    app.done("--test 1=tip --test 3=sum").exits(3);
    app.run("run --blocked 'Fees need a bank'").exits(4);
    app.answer("waive").exits(0);
    app.done("").exits(0).says("⚠ demo is proved only in part");
    assert_eq!(strengths(&app), json!(["shown", "unproved", "kept", "manual"]));
}

#[test]
fn with_no_list_a_change_needs_one_shown_test_or_a_reason() {
    for is_shown in [true, false] {
        let app = Sandbox::shop(&[]);
        app.write("../plan.md", "- [ ] Tidy\n");
        app.ok("start demo --plan ../plan.md");
        app.append("lib.sh", "# Tidied\n");
        app.done("").exits(0);
        app.done("").exits(3).says("no test shows the change");
        if is_shown {
            app.build("tip");
        }
        app.done("--no-change 'A refactoring'").exits(0);
        app.done("").exits(0).says(if is_shown { "is proved" } else { "but no test shows it" });
        assert_eq!(app.ok("status").stdout.contains("⚠ No test shows the change: A refactoring"), !is_shown);
    }
}

#[test]
fn a_suite_of_one_may_show_every_item() {
    let app = Sandbox::project();
    app.approved_feature(ITEMS, "- [ ] Build it\n");
    app.write("state.txt", "good, with tips");
    app.done("").exits(0).omits("--test");
    app.done("").exits(3).says("sh check.sh passes without the change too");
    app.append("check.sh", "grep -q tips state.txt\n");
    app.done("").exits(0);
    app.done("").exits(0).says("only a whole suite's result was seen");
}

#[test]
fn a_scenario_does_not_pass_on_an_old_test() {
    let app = Sandbox::shop(&[]);
    app.ok("start demo --flow deliver");
    app.ok("scenario add sums -- sum");
    app.done("").exits(0);
    app.done("").exits(0);
    app.write("README.md", "\n");
    app.ok("scenario run");
    app.done("").exits(3).says("1. sums: sum passes without the change too");
    app.ok("scenario add sums --description 'Sums stay [kept]' -- sum");
    app.done("").exits(3).says("no test shows the change");
    app.build("tip");
    app.ok("scenario add tips -- tip");
    app.ok("scenario add again -- 'ti?'");
    app.ok("scenario run");
    app.done("").exits(3).says("3. again: tip is the test of item 2");
    app.run("scenario waive again --reason Twice").exits(4);
    app.answer("waive").exits(0);
    app.done("").exits(0);
    assert_eq!(strengths(&app), json!(["kept", "shown", "unproved"]));
}

#[test]
fn a_scenario_of_another_command_is_tried_on_the_old_code_too() {
    let app = Sandbox::shop(&[("e2e.sh", "grep -q \"$1\" lib.sh")]);
    app.ok("config set commands.e2e 'sh e2e.sh'");
    for (name, word, exit) in [("old", "sum", 3), ("new", "tip", 0)] {
        app.ok(&format!("start {name} --flow deliver"));
        app.ok(&format!("scenario add a --command e2e -- {word}"));
        app.done("").exits(0);
        app.done("").exits(0);
        app.append("lib.sh", "tip=1\n");
        app.ok("scenario run");
        app.done("").exits(exit);
    }
}

#[test]
fn a_list_reads_the_same_however_it_is_written() {
    let needs = |source: &str| {
        let items = steprail::formats::acceptance::read(
            &format!("# Spec\n## Acceptance criteria\n{source}## Next\n- no\n"),
            "Acceptance",
        );
        json!(items.iter().map(|item| item.need).collect::<Vec<_>>())
    };
    let lists = [
        "1. One\n   - a detail\n2. Two\n   goes on [KEPT]\n\n3. Three ［manual］\n",
        "Some prose.\n\n- [ ] One\n- [x] \\[kept\\] Two\n```\n- no\n```\n\n### More\n* Three **[manual]**\n",
        "| # | Item |\n|---|---|\n| 1 | One |\n| 2 | Two [保持] |\n| 3 | Three【人工】 |\n",
        "### Scenario: one\n- WHEN a\n- THEN b\n### Scenario: two [kept]\n- WHEN c\n### Scenario: three\n[manual]\n",
    ];
    for list in lists {
        assert_eq!(needs(list), json!(["shown", "kept", "manual"]), "{list}");
    }
    assert_eq!(needs("It works.\n"), json!([]));
    let app = at_verify(ITEMS, "- [ ] Build it\n");
    app.done(NAMED).exits(0);
    for (form, bytes) in saved_forms(&app.read(SPEC).replace("is a tenth", "is\n  a **tenth**")) {
        app.write(SPEC, bytes);
        assert_eq!(strengths(&app), json!(["shown", "shown", "kept", "manual"]), "{form}");
    }
}

#[test]
fn a_stray_file_that_goes_takes_no_proof_with_it_and_leaves_no_content_in_the_journal() {
    let app = Sandbox::shop(&[]);
    app.write("keys.json", "XXX the secret");
    app.ok("start demo --flow quick");
    app.build("tip");
    app.remove("tests/tax.sh");
    app.edit("lib.sh", "tax=1", "");
    app.done("--tests-changed 'Tax is gone'").exits(4);
    app.answer("accept").exits(0);
    app.remove("keys.json");
    app.ok("report").says("✓ demo is proved").omits("Edited since");
    assert!(!app.read(".steprail/changes/demo/journal.jsonl").contains("the secret"));
}

#[test]
fn review_comments_reopen_a_finished_change_and_what_still_holds_is_not_done_again() {
    let app = Sandbox::shop(&[]);
    app.approved_feature("- A tip is added\n", "- [ ] Add the tip\n");
    app.build("tip");
    for options in ["", "--test 1=tip", ""] {
        app.done(options).exits(0);
    }
    app.commit();
    let documented = include_str!("../../docs/flows.md")
        .lines()
        .find_map(|line| line.strip_prefix("gh pr view --comments | steprail "));
    let (comments, runs) = ("lib.sh:9: Say where the tip comes from\n".repeat(20), app.test_runs());
    let reopened =
        app.run_with_input(documented.unwrap(), &comments).exits(0).says("Read the feedback first").says("step: 2/3");
    assert_eq!(
        app.read(reopened.stdout.split("first: ").nth(1).unwrap().lines().next().unwrap()).trim(),
        comments.trim()
    );
    assert_eq!(app.test_runs(), runs);
    app.append("lib.sh", "# The guest gives it.\n");
    app.done("").exits(0);
    app.done("").exits(0).says("✓ demo is proved");
    assert_eq!((app.events("answered").len(), app.events("done").len()), (1, 8));
}
