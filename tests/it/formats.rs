//! What an earlier version stored must open, whole. Never edit a fixture: add one for each new format.

use std::path::Path;

use serde_json::json;

use crate::support::Sandbox;

fn restored(fixture: &str) -> Sandbox {
    let (app, source) =
        (Sandbox::repository(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(fixture));
    for (path, content) in app.at(source.to_str().unwrap()).files() {
        let inside = path.strip_prefix(&source).unwrap().to_str().unwrap();
        app.write(&format!(".steprail/{}", inside.replace("progress.json", ".runtime/progress.json")), content);
    }
    app
}

#[test]
fn format_1_opens_with_everything_in_it() {
    let app = restored("format-1");
    let before = app.files();
    let report = app.ok("report --json").json();
    assert_eq!(
        [&report["change"], &report["goal"], &report["currentStage"]],
        ["add-helpers", "Add 两个 helpers", "work"]
    );
    let steps: Vec<_> =
        report["stages"][0]["steps"].as_array().unwrap().iter().map(|step| step["status"].as_str().unwrap()).collect();
    assert_eq!(steps, ["skipped", "completed", "skipped", "completed", "completed", "completed", "pending"]);
    let exceptions: Vec<_> =
        report["exceptions"].as_array().unwrap().iter().map(|exception| exception["kind"].as_str().unwrap()).collect();
    assert_eq!(
        exceptions,
        ["adopted", "noChange", "relayed", "relayed", "settings", "waiver", "relayed", "waiver", "relayed"]
    );
    assert_eq!(
        report["questions"].as_array().unwrap().iter().map(|question| &question["title"]).collect::<Vec<_>>(),
        ["Still open?"]
    );
    assert_eq!(
        [&report["scenarios"][0]["cases"], &report["scenarios"][1]["status"]],
        [&json!(["test --all"]), &json!("waived")]
    );
    app.ok("memory get").says("Remember this");
    let kinds: std::collections::BTreeSet<_> = ["add-helpers", "dropped", "earlier"]
        .iter()
        .flat_map(|change| {
            app.ok(&format!("log --json --change {change}")).json()["events"].as_array().unwrap().clone()
        })
        .map(|event| event["event"].to_string())
        .collect();
    assert_eq!(kinds.len(), 19);
    app.ok("change list --all").says("abandoned").says("finished");
    app.ok("doctor");
    assert_eq!(before, app.files());
    app.ok("init --uninstall");
    app.ok("answer 2 a --note yes");
    app.ok("run work --done").says("is finished");
}

/// A `fix` as format 1 recorded it, up to and including that many steps.
fn fix_of_format_1(steps: usize, is_ejected: bool) -> Sandbox {
    let app = Sandbox::shop(&[]);
    if is_ejected {
        app.ok("stages eject fix");
        app.edit(".steprail/stages/fix.toml", "  { acceptance = true },\n", "");
        app.edit(".steprail/stages/fix.toml", "checks = [{ requirements = \"spec.md\", if_exists = true }]\n", "");
        app.edit(
            ".steprail/stages/fix.toml",
            "  { requirements = \"spec.md\", merge = true, if_exists = true },\n",
            "",
        );
    }
    let tree = json!({"id": "0", "head": app.git("rev-parse HEAD").trim(), "clean": true});
    let run = json!({"command": "sh run.sh", "exit": 0, "durationMs": 1, "log": "test-0.log"});
    let pins = json!({"commands.test": r#"{"run":"sh run.sh","report":"report.xml"}"#});
    let done =
        |step| json!({"event": "done", "step": step, "evidence": [{"check": "test", "result": "passed", "run": run}]});
    let events = [
        json!({"event": "started", "flow": "fix", "stages": ["fix"], "pins": pins}),
        json!({"event": "began", "step": "fix/red", "tree": tree}),
        done("fix/cause"),
        done("fix/red"),
        done("fix/green"),
        done("fix/review"),
        json!({"event": "finished", "stages": ["fix"]}),
    ];
    let line = |(id, event): (usize, &serde_json::Value)| {
        format!("{{\"v\":1,\"at\":\"2027-01-02T10:00:00Z\",\"id\":\"{id}\",{}\n", &event.to_string()[1..])
    };
    let kept = if steps == 4 { events.len() } else { steps + 2 };
    app.write(
        ".steprail/changes/old/journal.jsonl",
        events.iter().take(kept).enumerate().map(line).collect::<String>(),
    );
    app.build("tip");
    app.commit();
    app
}

#[test]
fn a_change_that_finished_in_format_1_passes_its_audit_and_says_what_it_lacks() {
    for is_ejected in [false, true] {
        let app = fix_of_format_1(4, is_ejected);
        for line in ["audit", "audit --base main", "status", "report"] {
            app.ok(line).says("has no per-test proof").omits("is proved");
        }
    }
}

#[test]
fn a_change_that_was_open_in_format_1_is_proved_against_the_commit_that_it_began_on() {
    for is_ejected in [false, true] {
        let app = fix_of_format_1(2, is_ejected);
        app.done("").exits(0);
        app.done("--verdict pass").exits(0).says("✓ old is proved");
        app.ok("audit");
    }
}

#[test]
fn an_approval_and_tasks_of_format_1_hold_while_their_plan_is_unchanged() {
    let (app, plan) = (restored("format-1-titles"), ".steprail/changes/old/plan.md");
    app.ok("run work").says("step: 4/4");
    app.ok("run work --done").says("is finished");
    app.remove(".steprail/.runtime");
    assert_eq!(app.read(plan).matches("[x]").count(), 3);
    app.ok("audit");
    app.edit(plan, "Wave 1", "Wave 2");
    app.run("audit").exits(3).says("changed after its approval").omits("unfinished");
}

#[test]
fn tasks_of_format_1_stay_finished_where_their_plan_now_reads_otherwise() {
    let app = restored("format-1-spanish");
    app.ok("tasks --change open").says("[x] 1 Contar");
    app.ok("run work --change open").says("2 Imprimir").omits("1 Contar");
    app.ok("audit --change finished");
    app.run("run --change finished").exits(2);
}

#[test]
fn format_2_opens_with_its_segments_proof_landings_and_spec() {
    let app = restored("format-2");
    let report = app.ok("report --json --change tips").json();
    assert_eq!((&report["status"], &report["proof"]["tests"]["shown"]), (&json!("finished"), &json!(["T1", "T2"])));
    assert_eq!(report["proof"]["items"][1]["tests"], json!(["T2"]));
    app.ok("log --change later").says("took in another change's edits").says("T1: ");
    app.ok("status --change later").says("is blocked");
    app.ok("spec list").says("Tips (proved, from tips)");
}
