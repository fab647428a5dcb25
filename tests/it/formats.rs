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
    assert!(before == app.files());
    app.ok("init --uninstall");
    app.ok("answer 2 a --note yes");
    app.ok("run work --done").says("is finished");
}
