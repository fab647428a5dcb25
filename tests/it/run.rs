//! `run`: its output, its exit codes and its ways of moving.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_first_run_needs_no_set_up_and_no_git() {
    let app = Sandbox::empty();
    let first = app.ok("run brainstorm");
    assert_eq!(first.stderr, "Started change default at brainstorm, in the flow spec.\n");
    let expected = json!({"stage": "brainstorm", "step": "1/10", "stepName": "Check the state", "project": "app", "change": "default"});
    assert_eq!(first.step().unwrap().0, expected);
    assert_eq!(app.ok("run brainstorm").stdout, first.stdout);
    assert_eq!(app.read(".steprail/.runtime/.gitignore"), "*\n");
}

#[test]
fn a_whole_stage_as_a_transcript() {
    let app = Sandbox::with_stage("one\ntwo optional = true, output_hint = 'what was found'");
    app.ok("start demo --flow work");
    let second = "✓ one done\n---\nstage: work\nstep: 2/2\nstepName: Step two\nproject: app\nchange: demo\n---\n\n\
                  ## Step 2/2: Step two\n\nDo two.\n\n### When done\n\
                  steprail run work --done --step two --output \"<what was found>\" --change demo\nsteprail run work --skip --step two --change demo\n";
    assert_eq!(app.ok("run work --done --step one --output first").stdout, second);
    assert_eq!(
        app.ok("run work --status").stdout,
        "Work [█████░░░░░] 1/2\n✓ 1  Step one  one\n→ 2  Step two  two  optional\n"
    );
    assert_eq!(
        app.ok("run work --skip --step two").stdout,
        "✓ two skipped\n✓ Change demo is finished.\nCommit .steprail/changes/demo with the work: its last events are not in git yet.\n\
         For its reviewer: `steprail report --change demo`\n"
    );
    app.ok("run work --status").says("[██████████] 2/2");
    app.run("run work").exits(2);
    app.run("run").exits(2);
    app.rejects("run work --done").remarks("no pending step");
}

#[test]
fn the_cursor_has_the_documented_shape() {
    let app = Sandbox::empty();
    app.ok("run brainstorm --done --output first");
    app.ok("run brainstorm --done");
    app.ok("run brainstorm --skip");
    let cursor = app.cursor();
    assert_eq!(
        [&cursor["version"], &cursor["project"], &cursor["currentChange"], &cursor["currentStage"]],
        [&json!(1), &json!("app"), &json!("default"), &json!("brainstorm")]
    );
    assert_eq!(
        [&cursor["stages"]["brainstorm"]["status"], &cursor["stages"]["verify"]["status"]],
        ["in_progress", "pending"]
    );
    let steps = &cursor["stages"]["brainstorm"]["steps"];
    assert_eq!([&steps[0]["status"], &steps[0]["output"], &steps[2]["status"]], ["completed", "first", "skipped"]);
    assert_eq!(steps[3], json!({"id": "mockups", "name": "Read the mock-ups", "status": "pending"}));
    for time in [&steps[0]["completedAt"], &steps[2]["skippedAt"]] {
        chrono::DateTime::parse_from_rfc3339(time.as_str().unwrap()).unwrap();
    }
}

#[test]
fn naming_a_step_makes_a_retry_safe() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    app.ok("run work");
    app.rejects("run work --done --step two").remarks("the current step is `one`");
    app.ok("run work --done --step one");
    for _ in 0..2 {
        app.ok("run work --done --step one").says("already done").says("step: 2/3");
    }
    assert_eq!(app.events("done").len(), 1);
    app.rejects("run work --skip").remarks("cannot be skipped");
}

#[test]
fn a_later_stage_can_be_looked_at_but_not_advanced() {
    let app = Sandbox::repository();
    app.ok("run brainstorm");
    app.ok("run plan").says("step: 1/7").says("finish brainstorm first").omits("--done");
    app.run("run plan --done")
        .exits(3)
        .says("stage brainstorm is unfinished")
        .says("\nsteprail run brainstorm --change default\n");
    app.run("progress complete-stage plan").exits(3);
    app.rejects("run quick").remarks("follows the flow spec").remarks("steprail start NAME --flow quick");
    app.rejects("run brainstrom").remarks("Did you mean `brainstorm`?");
}

#[test]
fn going_back_reopens_later_stages_and_keeps_history() {
    let app = Sandbox::with_stage("one\ntwo");
    app.write(".steprail/stages/after.toml", app.read(".steprail/stages/work.toml"));
    app.write(".steprail/flows.toml", "[both]\nstages = ['work', 'after']\ndefault = true");
    app.ok("start demo");
    app.ok("run work --done");
    app.ok("run work --done").says("Stage work is complete.\nNext:\nsteprail run after --change demo\n");
    app.ok("run after --done");
    app.rejects("run work --back two").remarks("needs a reason");
    app.rejects("run work --back tow --output why").remarks("Did you mean `two`?");
    app.ok("run work --back two --output 'missed a case'").says("Reopened: missed a case");
    assert_eq!(app.cursor()["stages"]["after"]["steps"][0]["status"], "pending");
    app.rejects("run after --back two --output why").remarks("has not been reached");
    app.ok("run work --reset").says("step: 1/2");
    assert_eq!(app.events("done").len(), 3);
}

#[test]
fn looking_starts_nothing() {
    let app = Sandbox::repository();
    app.ok("run brainstorm --status").says("[░░░░░░░░░░] 0/10");
    app.ok("status").says("No change is open");
    app.ok("progress show");
    app.ok("stages list");
    app.ok("doctor");
    for line in ["log", "tasks", "audit", "run", "check", "run brainstorm --reset"] {
        app.rejects(line).remarks("steprail start");
    }
    app.rejects("run brainstorm --done --step status").remarks("`steprail run brainstorm`");
    assert!(!app.has(".steprail"));
}

#[test]
fn json_is_one_document_for_every_outcome() {
    let app = Sandbox::with_stage("one checks = [{ changed = '**' }]");
    let step = app.ok("run work --json").json();
    assert_eq!(step["step"], json!({"id": "one", "index": 1, "total": 1, "name": "Step one", "optional": false}));
    assert_eq!(
        [&step["outcome"], &step["change"], &step["next"]],
        ["step", "default", "steprail run work --done --step one --output \"<summary>\" --change default"]
    );
    assert!(step["prompt"].as_str().unwrap().contains("Do one."));
    let refused = app.run("run work --done --json").exits(3).json();
    assert_eq!([&refused["outcome"], &refused["failures"][0]["code"]], ["refused", "nothing-changed"]);
    for line in ["run work --dne --json", "run nowhere --json", "--json bogus", "--json log --change nobody"] {
        let error = app.run(line).exits(1).json();
        assert!(error["outcome"] == "error" && error["failures"][0]["fix"].is_string(), "{error}");
    }
    for line in [
        "status",
        "log",
        "report",
        "brief",
        "change list",
        "change schedule",
        "stages list",
        "stages show work",
        "config get",
        "doctor",
        "env ensure",
        "note hello",
        "memory get",
        "knowledge index",
        "scenario list",
        "decide result",
        "run --status",
    ] {
        assert!(app.ok(&format!("{line} --json")).json().is_object(), "{line}");
    }
    app.write("new.txt", "");
    assert_eq!(app.ok("run work --done --json").json()["outcome"], "complete");
}

#[test]
fn a_skeleton_has_the_author_the_time_and_the_headings() {
    let app = Sandbox::with_stage("write checks = [{ document = 'notes.md', sections = ['Goal', 'Risks'] }]");
    app.git("config user.name 'No: one'");
    app.ok("run work");
    let skeleton = app.read(".steprail/changes/default/notes.md");
    let (front_matter, body) = skeleton[4..].split_once("---\n").unwrap();
    let front_matter: serde_json::Value = serde_norway::from_str(front_matter).unwrap();
    assert_eq!(front_matter["author"], "No: one");
    chrono::NaiveDateTime::parse_from_str(front_matter["created_at"].as_str().unwrap(), "%Y-%m-%dT%H:%M:%SZ").unwrap();
    assert_eq!(body, "\n## Goal\n\n## Risks\n");
}

#[test]
fn execute_serves_a_step_for_each_wave_and_never_invents_one() {
    let app = Sandbox::project();
    app.run("run execute").exits(3).says("has no plan");
    app.run("run execute --done").exits(3);
    app.write("plan.md", "## Wave 1\n- [ ] Model\n## Wave 2\n- [ ] Login\n- [ ] Logout\n");
    app.ok("start demo --flow spec --from execute --plan plan.md").says("step: 1/7").says("Wave 2 (2): Login; Logout");
    app.run("run brainstorm").exits(2).says("passed over");
}
