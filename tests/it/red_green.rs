//! A test that is seen to fail, and then to pass.

use serde_json::json;

use crate::support::Sandbox;

const LEGACY: (&str, &str) = ("tests/legacy.sh", ". ./lib.sh; [ \"$legacy\" = 1 ]");

fn at_red(more: &[(&str, &str)]) -> Sandbox {
    let app = Sandbox::shop(more);
    app.ok("start demo --flow fix");
    app.done("").exits(0);
    app
}

fn at_green() -> Sandbox {
    let app = at_red(&[]);
    app.expect("tip", 1);
    app.done("").exits(0);
    app
}

#[test]
fn an_old_failure_is_no_red_unless_it_is_named() {
    let app = at_red(&[LEGACY]);
    app.write("tests/idle.sh", "true");
    app.done("").exits(3).says("only what failed before: legacy").says("--test");
    app.done("--test idle").exits(3).says("idle did not run and fail");
    app.done("--test legacy").exits(0);
    app.append("lib.sh", "legacy=2\n");
    app.done("").exits(3).says("| legacy");
    app.append("lib.sh", "legacy=1\n");
    app.done("").exits(0);
    app.done("--verdict pass").exits(0).says("✓ demo is proved");
}

#[test]
fn a_new_or_changed_test_is_red_and_broken_code_is_not() {
    let app = at_red(&[LEGACY]);
    app.edit("lib.sh", "tax=1", "tax=0");
    app.done("").exits(3).says("| tax");
    app.git("checkout lib.sh");
    app.expect("tax", 2);
    app.done("").exits(0);
    assert_eq!(app.events("done")[1]["proof"]["red"], json!(["tax"]));
}

#[test]
fn an_old_test_that_red_rewrote_has_its_reason_asked_for_once() {
    for reason in ["", "--tests-changed 'It expected the defect'"] {
        let app = at_red(&[]);
        app.expect("tax", 2);
        let asks = app.done(reason).exits(0).commands()[0].contains("--tests-changed");
        assert_eq!(asks, reason.is_empty());
        app.edit("lib.sh", "tax=1", "tax=2");
        app.done(if asks { "--tests-changed 'It expected the defect'" } else { "" }).exits(0);
        app.ok("brief").says("Changed on purpose: tax (It expected the defect)");
        app.done("--verdict pass").exits(4).says("⚠ Step review holds, and waits for the user.");
    }
}

#[test]
fn green_needs_the_same_test_to_pass() {
    let app = at_green();
    app.append("lib.sh", "# Nearly\n");
    app.done("").exits(3).says("| tip");
    app.write("tests/tip.sh", "exit 77");
    app.done("").exits(3).says("Lost: tip").says("did since step `red`: tests/tip.sh");
    app.build("tip");
    app.done("").exits(0);
}

#[test]
fn a_red_test_that_is_gutted_with_a_reason_still_proves_nothing() {
    let app = at_green();
    app.append("lib.sh", "# Nearly\n");
    app.write("tests/tip.sh", "true");
    app.done("--tests-changed 'It was too strict'").exits(3).says("no test shows the change");
}

#[test]
fn a_fix_that_must_update_an_old_test_goes_straight_through() {
    let app = at_green();
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "tests/tax.sh"}}).to_string();
    let is_guarded = || app.run_with_input("hook claude edit", &edit).stdout.contains("--done --tests-changed");
    app.edit("lib.sh", "tax=1", "tax=2; tip=1");
    assert!(is_guarded());
    app.done("--tests-changed 'It expected the defect'").exits(3).says("| tax").omits("attempt");
    assert!(!is_guarded());
    app.expect("tax", 2);
    app.done("--tests-changed 'It expected the defect'").exits(0).says("Review the fix");
    app.done("--verdict pass").exits(4).says("Rewritten: tax").says("It expected the defect");
    app.answer("accept").exits(0).says("✓ demo is proved");
    std::assert_matches!(app.events("reopened")[..], []);
}

#[test]
fn a_waiver_of_another_test_does_not_cover_the_regression_test() {
    for is_run in [true, false] {
        let app = at_green();
        app.edit("lib.sh", "tax=1", "tax=0");
        app.run(if is_run { "check" } else { "test" }).exits(3);
        app.run("run --blocked 'Tax is being reworked'").exits(4).says("Waive tax for the whole change");
        app.answer("waive").exits(0).omits("green done");
        app.done("").exits(3).says("| tip");
        app.append("lib.sh", "tip=1\n");
        app.done("").exits(0);
    }
}

#[test]
fn a_stub_that_breaks_an_earlier_tasks_test_is_no_red() {
    let app = Sandbox::shop(&[]);
    app.write("../plan.md", "- [ ] Tips\n- [ ] Fees\n");
    app.ok("start demo --flow tdd --plan ../plan.md");
    app.expect("tip", 1);
    app.done("").exits(0);
    app.append("lib.sh", "tip=1\n");
    app.done("").exits(0);
    app.done("--verdict pass").exits(0);
    app.append("lib.sh", "tip=0\n");
    app.done("").exits(3).says("| tip");
    app.edit("lib.sh", "tip=0", "");
    app.expect("fee", 1);
    app.done("").exits(0);
}

#[test]
fn a_defect_that_recurs_is_proved_against_the_project_as_it_has_become() {
    let app = at_green();
    app.append("lib.sh", "tip=1\n");
    app.done("").exits(0);
    app.done("--verdict pass").exits(0);
    app.edit("lib.sh", "tip=1", "tip=0");
    app.remove("tests/tax.sh");
    app.commit();
    app.ok("run fix --reset");
    app.done("").exits(0);
    app.done("--test tip --no-change 'The test is there'").exits(0);
    app.edit("lib.sh", "tip=0", "tip=1");
    app.done("").exits(0);
    app.done("--verdict pass").exits(0).says("✓ demo is proved");
}

/// A project in one language: its files, and the text of a function and of its test, with `NAME` and `VALUE` in them.
struct Language {
    command: &'static str,
    files: [(&'static str, &'static str); 3],
    function: &'static str,
    test: &'static str,
    /// What makes the test file not load.
    slip: &'static str,
}

fn fix_and_feature_in(Language { command, files, function, test, slip }: &Language) {
    let app = Sandbox::repository();
    let (source, tests) = (files[1].0, files[2].0);
    let text = |form: &str, name: &str, value: &str| form.replace("NAME", name).replace("VALUE", value);
    for (file, content) in files {
        app.write(file, content);
    }
    app.append(source, &(text(function, "Sum", "3") + &text(function, "Old", "0")));
    app.append(tests, &(text(test, "Sum", "3") + &text(test, "Old", "1")));
    app.write(".steprail/config.toml", format!("[commands]\ntest = '{command}'"));
    app.commit();
    app.ok("start tips --flow fix");
    app.done("").exits(0);
    app.append(tests, &(text(test, "Tip", "1") + slip));
    app.done("").exits(3).says("add the smallest stub");
    app.edit(tests, slip, "");
    app.append(source, &text(function, "Tip", "0"));
    app.done("").exits(0);
    app.edit(source, &text(function, "Tip", "0"), &text(function, "Tip", "1"));
    app.done("").exits(0);
    app.done("--verdict pass").exits(0).says("✓ tips is proved: 1 test(s)").says("Already failing");
    app.approved_feature("- A fee\n- Sums stay [kept]\n", "- [ ] Add a fee\n");
    app.append(source, &text(function, "Fee", "2"));
    app.append(tests, &text(test, "Fee", "2"));
    app.edit(tests, &text(test, "Tip", "1"), "");
    app.edit(source, &text(function, "Tip", "1"), &text(function, "Tip", "5"));
    app.done("").exits(3).says("Lost: ");
    app.append(tests, &text(test, "Tip", "1"));
    app.edit(source, &text(function, "Tip", "5"), &text(function, "Tip", "1"));
    app.done("").exits(0);
    app.done("--test 1=Sum --test 2=Sum").exits(3).says("passes without the change too");
    app.done("--test 1=Fee --test 2=Sum").exits(0);
    app.done("").exits(0).says("tests show 1 of 2");
    app.commit();
    app.fresh_clone().ok("audit --base HEAD~ --strict");
}

#[test]
#[ignore = "needs pytest"]
fn flows_prove_with_pytest() {
    fix_and_feature_in(&Language {
        command: "pytest",
        files: [(".gitignore", "__pycache__\n"), ("shop.py", ""), ("test_shop.py", "import pytest, shop\n")],
        function: "def NAME(): return VALUE\n",
        test: "@pytest.mark.parametrize('n', [1, 2])\ndef test_NAME(n): assert n == 2 or shop.NAME() == VALUE\n",
        slip: "def oops(:\n",
    });
}

#[test]
#[ignore = "needs Node"]
fn flows_prove_with_node() {
    let imports = "const test = require('node:test'), assert = require('node:assert'), shop = require('./shop');\n";
    fix_and_feature_in(&Language {
        command: "node --test",
        files: [("package.json", "{}"), ("shop.js", ""), ("shop.test.js", imports)],
        function: "exports.NAME = () => VALUE;\n",
        test: "test('gives the NAME', () => assert.equal(shop.NAME(), VALUE));\n",
        slip: "oops(\n",
    });
}

#[test]
#[ignore = "needs Go"]
fn flows_prove_with_go() {
    let tests = "package shop\nimport \"testing\"\n";
    fix_and_feature_in(&Language {
        command: "go test ./...",
        files: [("go.mod", "module shop\ngo 1.21\n"), ("shop.go", "package shop\n"), ("shop_test.go", tests)],
        function: "func NAME() int { return VALUE }\n",
        test: "func TestNAME(t *testing.T) { if NAME() != VALUE { t.Fail() } }\n",
        slip: "// No such function yet.\n",
    });
}
