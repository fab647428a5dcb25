//! A task's planned files, and the edits that no task planned.

use crate::support::Sandbox;

fn planned(plan: &str) -> Sandbox {
    let app = Sandbox::shop(&[("src/pay.py", ""), ("src/old.py", "old"), (".gitignore", "report.xml\n.env\n")]);
    app.write("../plan.md", plan);
    app.ok("start demo --plan ../plan.md");
    app
}

#[test]
fn a_task_is_not_ticked_while_a_file_is_absent_or_none_changed() {
    let app =
        planned("## Wave 1\n- [ ] T1 Carts\n  - Files: `carts.py`, `lib.sh`\n- [ ] T2 Pay\n  - Files: `src/pay.py`\n");
    app.build("tip");
    app.done("").exits(3).says("T1 (no carts.py), T2 (unchanged: src/pay.py)");
    assert!(!app.read(".steprail/changes/demo/plan.md").contains("[x]"));
    app.write("carts.py", "");
    app.write("src/pay.py", "paid");
    app.done("").exits(0);
    app.ok("status").omits("⚠");
}

#[test]
fn an_earlier_waves_edit_is_not_this_ones_and_a_reason_goes_on_record() {
    let app = planned("## Wave 1\n- [ ] Tips (`lib.sh`)\n## Wave 2\n- [ ] Fees\n  - Files: `lib.sh`\n");
    app.build("tip");
    app.done("").exits(0);
    app.write("README.md", "");
    app.done("").exits(3).says("unchanged: lib.sh");
    app.done("--no-change 'Wave 1 did it'").exits(0);
    app.ok("status").says("⚠ Ticked, though the planned files do not show it: Fees (lib.sh): Wave 1 did it");
}

#[test]
fn files_as_plans_really_give_them_are_not_refused() {
    let lists =
        ["pay.py", "`src/`", "src/*.py", "`src/pay.py` (add `Cart.total`)", "`src/old.py`", "`.env`, `lib.sh`", "none"];
    let tasks: Vec<_> =
        lists.iter().enumerate().map(|(at, files)| format!("- [ ] Part {at}\n  - Files: {files}\n")).collect();
    let app = planned(&format!("## Wave 1\n{}", tasks.concat()));
    app.write("src/pay.py", "paid");
    app.write(".env", "KEY=1");
    app.remove("src/old.py");
    app.done("").exits(0);
}

#[test]
fn edits_outside_the_plan_and_stubs_are_listed_for_the_reviewer() {
    let app = planned("- [ ] Tips\n  - Files: `lib.sh`\n");
    app.build("tip");
    app.write("README.md", "TODO: more");
    app.write("src/pay.py", "raise NotImplementedError\n");
    app.done("")
        .exits(0)
        .says("Edited outside the plan: src/pay.py\n")
        .says("- src/pay.py:1: raise NotImplementedError");
    app.done("").exits(0);
    app.done("").exits(0);
    app.commit();
    for line in ["status", "report", "audit"] {
        let said = app.fresh_clone().ok(line).says("⚠ Edited outside the plan: src/pay.py\n");
        said.says("⚠ Stubs and debt markers added: src/pay.py:1: raise NotImplementedError\n");
    }
}
