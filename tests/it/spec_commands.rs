//! `spec list`, `show`, `check` and `link`, and the living spec's part in an audit.

use crate::support::{
    Sandbox,
    specs::{HEAD, LIVING, TOTALS},
};

#[test]
fn a_project_that_arrives_with_specs_links_them_to_its_tests() {
    let app =
        Sandbox::shop(&[("openspec/specs/billing/spec.md", &format!("{HEAD}{TOTALS}")), ("tests/off.sh", "false")]);
    app.ok("spec list").says("· Totals (untested)").says("1 untested");
    app.ok("spec check");
    app.rejects("spec link Summ sum").remarks("billing/Totals/Sum");
    app.run("spec link Sum absent").exits(1).remarks("no test is called");
    app.rejects("spec link Sum off").remarks("does not pass");
    app.ok("spec link Totals/Sum sum").says("billing/Totals/Sum is backed by");
    assert_eq!(app.requirement("Totals")["status"], "untested");
    app.ok("spec link tax --manual");
    app.ok("spec list").says("· Totals (manual)");
    app.ok("spec link billing/Totals/Tax tax");
    app.ok("spec list").says("✓ Totals (proved): ");
    app.ok("spec show billing").says("| The bill SHALL show its totals.").says("tax passes");
    app.rejects("spec show Tips");
    app.ok("spec check").says("✓ 1 requirement(s): 1 proved.");
    assert_eq!(app.read("openspec/specs/billing/spec.md"), format!("{HEAD}{TOTALS}"));
    app.commit();
    app.fresh_clone().ok("spec list").says("(proved)").says("no test has run in this clone");
}

#[test]
fn many_capabilities_are_listed_in_order_and_an_unreadable_one_is_named_in_the_projects_language() {
    let app = Sandbox::shop(&[]);
    let names: Vec<_> = (10..50).map(|number| format!("part{number}")).collect();
    for name in &names {
        app.write(&format!(".steprail/specs/{name}/spec.md"), format!("{HEAD}{TOTALS}"));
    }
    app.ok("spec link part33/Totals/Sum sum");
    app.ok("spec link part33/Totals/Tax tax");
    let listed =
        app.ok("spec list").says("part33\n  ✓ Totals (proved)").says("40 requirement(s): 1 proved, 39 untested");
    assert_eq!(listed.stdout.lines().filter(|line| line.starts_with("part")).collect::<Vec<_>>(), names);
    app.write(".steprail/specs/part40/spec.md", format!("<<<<<<< ours\n{HEAD}{TOTALS}"));
    app.ok("config set language zh");
    app.run("spec list").exits(3).says("part40/spec.md:1：合并在此留下了冲突标记").says("part41");
}

#[test]
fn check_names_the_scenario_whose_test_fails_is_skipped_or_is_gone() {
    let app = Sandbox::specified();
    for (script, said) in [(Some("false"), "tax fails"), (Some("exit 77"), "tax is skipped"), (None, "tax is gone")] {
        match script {
            Some(script) => app.write("tests/tax.sh", script),
            None => app.remove("tests/tax.sh"),
        }
        app.run("spec check").exits(3).says("✗ billing/Totals/Tax: ").says(said).omits("Totals/Sum");
        app.ok("spec list").says("✗ Totals (failing)");
    }
    app.expect("tax", 1);
    app.ok("spec check");
}

#[test]
fn an_edited_scenario_is_untested_and_a_renamed_or_reformatted_one_is_not() {
    let app = Sandbox::specified();
    app.edit(LIVING, "Scenario: Sum\n- **WHEN** items are", "Scenario: Adding\n\n* __WHEN__ items\n  are");
    assert_eq!(app.requirement("Totals")["status"], "proved");
    app.edit(LIVING, "is 1", "is 2");
    assert_eq!(app.requirement("Totals")["status"], "untested");
    app.ok("spec check").says("⚠ billing/Totals/Tax: edited since");
    app.ok("spec link Tax tax");
    assert_eq!(app.requirement("Totals")["status"], "proved");
}

#[test]
fn a_link_follows_a_test_to_another_file_and_never_to_an_old_namesake() {
    let app = Sandbox::shop(&[(LIVING, &format!("{HEAD}{TOTALS}"))]);
    let results = |files: &[&str]| {
        let cases = files.iter().map(|file| ["<testcase name='adds' classname='", file, "'/>"].concat());
        app.write("run.sh", format!("echo \"<testsuite>{}</testsuite>\" > report.xml", cases.collect::<String>()));
    };
    results(&["first", "other"]);
    app.ok("spec link Sum first");
    results(&["other"]);
    app.run("spec check").exits(3).says("is gone");
    results(&["other", "second"]);
    app.ok("spec check").says("has moved to second");
    assert!(app.read(".steprail/specs/billing/tests.jsonl").contains("\"tests\":[\"second"));
    app.ok("spec check").omits("moved");
}

#[test]
fn a_link_follows_a_test_that_a_change_renames() {
    let app = Sandbox::specified();
    app.ok("start tidy --flow quick");
    app.git("mv tests/tax.sh tests/vat.sh");
    app.done("").exits(0);
    app.ok("spec show Totals").says("vat passes");
    app.commit();
    app.fresh_clone().ok("audit --base origin/main");
}

#[test]
fn links_made_on_two_branches_merge_in_git() {
    let app = Sandbox::specified();
    app.ok("spec link Sum sum tax");
    app.commit();
    app.git("switch main");
    app.ok("spec link Tax --manual");
    app.commit();
    app.git("merge work");
    let scenarios = app.requirement("Totals")["scenarios"].take();
    assert_eq!((scenarios[0]["tests"].as_array().unwrap().len(), &scenarios[1]["status"]), (2, &"manual".into()));
    app.append(".steprail/specs/billing/tests.jsonl", "<<<<<<< HEAD\n");
    app.run("spec list").exits(3).says("tests.jsonl:5: this is no link");
}

#[test]
fn an_audit_names_the_scenarios_that_the_branch_affects_and_no_others() {
    let app = Sandbox::specified();
    app.remove("tests/tax.sh");
    app.commit();
    app.run("audit --base main").exits(3).says("billing/Totals/Tax: ").says("is gone");
    app.git("branch --force main");
    app.build("tip");
    app.commit();
    app.ok("audit --base main");
    app.edit(".steprail/specs/billing/tests.jsonl", "sum\"]", "made-up\"]");
    app.run("audit --base main").exits(3).says("billing/Totals/Sum: ").omits("Totals/Tax");
}
