//! Moving from sillyspec.

use serde_json::{Value, json};

use crate::support::Sandbox;

const STATE: &str = ".sillyspec/.runtime/progress.json";

fn with_state(state: &Value) -> Sandbox {
    let app = Sandbox::repository();
    app.write(STATE, state.to_string());
    app
}

fn done(name: &str, output: &str) -> Value {
    json!({"name": name, "status": "completed", "completedAt": "2026-04-06T10:00:00.123Z", "output": output})
}

#[test]
fn first_use_imports_steps_times_and_documents_and_leaves_the_source() {
    let steps = json!([done("状态检查", "正常"), done("加载项目上下文", "a\nb"), {"name": "协作与复用检查", "status": "skipped", "skippedAt": "2026-04-06T11:00:00Z"}, done("未知步骤", "kept"), {"name": "对话式探索", "status": "pending"}]);
    let app = with_state(
        &json!({"project": "demo", "currentStage": "", "stages": {"brainstorm": {"status": "in-progress", "steps": steps}}}),
    );
    app.write(".sillyspec/changes/login/proposal.md", "Why");
    app.write(".sillyspec/specs/2026-04-06-login.md", "The design");
    let source = app.at(".sillyspec").files();
    let first = app.ok("run brainstorm").says("step: 4/10").says("change: login");
    assert_eq!(
        first.stderr,
        "Imported sillyspec's state as change login: 3 unproved step(s), 1 more kept as notes, 2 document(s).\n"
    );
    let imported = &app.cursor()["stages"]["brainstorm"]["steps"];
    assert_eq!(
        [&imported[1]["output"], &imported[1]["completedAt"], &imported[2]["skippedAt"]],
        ["a\nb", "2026-04-06T10:00:00.123Z", "2026-04-06T11:00:00Z"]
    );
    assert_eq!(app.read(".steprail/changes/login/design.md"), "The design");
    assert_eq!(app.ok("run brainstorm --status").says("imported, unproved").stderr, "");
    app.ok("log").says("未知步骤 (completed): kept");
    app.rejects("import").remarks("already is a change");
    assert_eq!(source, app.at(".sillyspec").files());
}

#[test]
fn waves_carry_over_where_the_plan_has_as_many() {
    let steps = json!([done("状态检查", ""), done("加载上下文", ""), done("确认执行范围", ""), done("Wave 1 执行", "built"), {"name": "Wave 2 执行", "status": "pending"}]);
    let state = json!({"currentStage": "execute", "stages": {"plan": {"status": "completed", "steps": []}, "execute": {"status": "in_progress", "steps": steps}}});
    for (plan, step) in
        [("## Wave 1\n- [ ] a\n## Wave 2\n- [ ] b\n", "step: 5/7"), ("## Wave 1\n- [ ] a\n- [ ] b\n", "step: 4/6")]
    {
        let old = with_state(&state);
        old.write(".sillyspec/plans/2026-04-06-login.md", plan);
        let app = old.at("../new");
        app.ok("import ../app");
        app.ok("run execute").says(step);
        app.ok("log").says("built");
        app.run("audit --through plan").exits(3).says("done with no evidence");
    }
}

#[test]
fn older_and_sparser_forms_resume_at_the_right_step() {
    let complete = json!({"status": "completed", "steps": []});
    let forms = [
        (
            json!({"currentStage": "", "stages": {"brainstorm": {"status": "pending", "steps": [], "startedAt": null}}}),
            "brainstorm/status",
        ),
        (json!({"currentStage": "plan"}), "plan/status"),
        (
            json!({"_version": 1, "currentStage": "brainstorm", "stages": {"brainstorm": {"status": "in_progress", "completedSteps": [1, 2], "inProgressStep": null, "summaries": {"1": {"conclusion": "ok"}}}}}),
            "brainstorm/reuse",
        ),
        (
            json!({"currentStage": "verify", "stages": {"brainstorm": complete, "propose": complete, "plan": complete, "execute": complete, "verify": complete}}),
            "archive/archive",
        ),
    ];
    for (state, step) in forms {
        assert_eq!(with_state(&state).current(), step);
    }
}

#[test]
fn a_damaged_source_is_named_and_blocks_nothing() {
    let app = Sandbox::repository();
    app.write(STATE, "{\"stages\": {");
    app.rejects("import").remarks("malformed");
    app.ok("run quick").remarks("was not imported");
}
